"""What a release must reach."""

from pydantic import Field

from skillpick.settings.section import Location, Section, Share


class Floors(Section):
    """The least that the gate accepts of each metric."""

    accuracy: Share | None = None
    top1: Share | None = None
    recall_at_k: Share | None = None
    select_precision: Share | None = None
    coverage: Share | None = None
    none_recall: Share | None = None
    tokens_saved: Share | None = None


class Gate(Section):
    """What a release must reach; docs/gate.md describes each key."""

    min_accuracy: Share = 0.85
    floors: Floors = Floors()
    skills: dict[str, Floors] = {}
    tags: dict[str, Floors] = {}
    max_ece: Share | None = None
    max_latency_ms: float | None = Field(default=None, gt=0)
    baseline: Location | None = None
    allow_model_labels: bool = False
    require_descriptions: bool = True

    @property
    def accuracy_floor(self) -> float:
        return max(self.min_accuracy, self.floors.accuracy or 0)
