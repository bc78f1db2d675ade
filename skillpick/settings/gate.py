"""What a release must reach."""

from pydantic import Field, field_validator

from skillpick.settings.section import Location, Section, Share

_OF_RUNS = {"call_recall", "run_recall"}


class Floors(Section):
    """The least that the gate accepts of each metric."""

    accuracy: Share | None = None
    top1: Share | None = None
    recall_at_k: Share | None = None
    select_precision: Share | None = None
    coverage: Share | None = None
    none_recall: Share | None = None
    tokens_saved: Share | None = None
    call_recall: Share | None = None
    run_recall: Share | None = None

    @property
    def of_cases(self) -> dict[str, float]:
        return self.model_dump(exclude_none=True, exclude=_OF_RUNS)

    @property
    def of_runs(self) -> dict[str, float]:
        return self.model_dump(exclude_none=True, include=_OF_RUNS)


class Gate(Section):
    """What a release must reach; docs/gate.md describes each key."""

    min_accuracy: Share = 0.85
    floors: Floors = Floors()
    skills: dict[str, Floors] = {}
    tags: dict[str, Floors] = {}
    max_ece: Share | None = None
    max_latency_ms: float | None = Field(default=None, gt=0)
    max_tools_offered: float | None = Field(default=None, gt=0)
    baseline: Location | None = None
    allow_model_labels: bool = False
    require_descriptions: bool = True

    @field_validator("skills", "tags")
    @classmethod
    def _runs_have_no_groups(cls, groups: dict[str, Floors]) -> dict[str, Floors]:
        for name, floors in groups.items():
            for metric in floors.of_runs:
                raise ValueError(f'{metric} is measured over all runs, not for "{name}". Put it among the floors')
        return groups

    @property
    def limits_cases(self) -> bool:
        """Whether it asks more of cases than the default does."""
        on_cases = (self.floors.of_cases, self.skills, self.tags, self.max_ece, self.max_latency_ms)
        is_default = self.min_accuracy in (0, type(self).model_fields["min_accuracy"].default)
        return any(on_cases) or not is_default

    @property
    def accuracy_floor(self) -> float:
        return max(self.min_accuracy, self.floors.accuracy or 0)
