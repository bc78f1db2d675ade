"""All of a team's settings, and skillpick.toml, where they are written down."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from skillpick.errors import SkillpickError, explain
from skillpick.settings.endpoints import Embeddings, Endpoint, SecondOpinion
from skillpick.settings.gate import Gate
from skillpick.settings.running import Running, Tasks
from skillpick.settings.section import Location, Locations, Section, Share, Words, beside_the_file
from skillpick.settings.service import Proxy, Recording, Service
from skillpick.settings.sources import Mcp, Sources

SETTINGS_FILE = Path("skillpick.toml")

Mode = Literal["tiered", "semantic", "full"]
Target = Annotated[float, Field(gt=0, lt=1)]


def _url_or_file(address: str, info: ValidationInfo) -> str:
    return address if "://" in address else str(beside_the_file(Path(address), info))


class Settings(Section):
    """Everything in skillpick.toml; docs/settings.md describes each key."""

    sources: Sources = ()
    overlay: Location | None = None
    core: Words = ()

    examples: Locations = ()
    traffic: Locations = ()
    calibrate: Locations = ()

    model: str | None = None
    embeddings: Embeddings | None = None
    multilingual: bool = False

    mode: Mode = "tiered"
    top_k: int | None = Field(default=None, ge=1)
    target_recall: Target | None = None

    threshold: Share = 0.8
    thresholds: dict[str, Share] = {}
    target_precision: Target | None = None

    chat: Endpoint | None = None
    second_opinion: SecondOpinion | None = None

    cases: Locations = ()
    gate: Gate = Gate()

    store: Annotated[str, AfterValidator(_url_or_file)] = Field("skillpick.db", validate_default=True, repr=False)
    service: Service = Service()
    recording: Recording = Recording()
    mcp: Mcp = Mcp()

    run: Running = Running()
    tasks: Tasks = Tasks()
    proxy: Proxy = Proxy()

    @model_validator(mode="after")
    def _snapshot_is_a_source(self) -> Self:
        vars(self)["sources"] = tuple(dict.fromkeys([*self.sources, *self.mcp.saved()]))
        return self

    @classmethod
    def load(cls, file: Path | None = None, /, **overrides: Any) -> Self:
        """The settings in `file`, if there is one, under the `overrides` that are not None."""
        given = {key: value for key, value in overrides.items() if value is not None}
        try:
            stored = cls.read(file, file.parent) if file else cls()
            return cls.model_validate(dict(stored) | given)
        except ValidationError as error:
            raise SkillpickError(explain(error)) from None

    @classmethod
    def read(cls, file: Path, folder: Path) -> Self:
        """The settings in `file`, whose paths start from `folder`."""
        try:
            settings = cls.model_validate(tomllib.loads(file.read_text("utf-8-sig")), context=folder)
        except FileNotFoundError:
            raise SkillpickError(
                f"{file}: no such file. Name your skills with -c SOURCE, or run skillpick init SOURCE."
            ) from None
        except ValidationError as error:
            raise SkillpickError(f"{file}: {explain(error)}") from None
        except (OSError, RecursionError, ValueError) as error:
            raise SkillpickError(f"{file}: {error}") from None
        if settings.model and (folder / settings.model).is_dir():
            return settings.model_copy(update={"model": str(folder / settings.model)})
        return settings
