"""What a team can configure, and skillpick.toml, where it is written down."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote

from platformdirs import user_cache_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from skillpick.errors import SkillpickError, explain, refuse_unknown_keys

SETTINGS_FILE = Path("skillpick.toml")


def cache_dir() -> Path:
    """Where converted models, embeddings and fitted routers are kept. Deleting it loses only time."""
    return Path(os.environ.get("SKILLPICK_CACHE_DIR") or user_cache_path("skillpick")).expanduser()


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = info.context or Path()
    if any("\0" in part or len(part) > 255 for part in path.parts):
        raise ValueError(f"no file can have the name {str(path)!r:.60}")
    return folder / os.path.expanduser(path)  # noqa: PTH111 (Path's own raises for a user who does not exist.)


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | os.PathLike) else value


Mode = Literal["tiered", "semantic", "full"]
Share = Annotated[float, Field(ge=0, le=1)]
Target = Annotated[float, Field(gt=0, lt=1)]
Location = Annotated[Path, AfterValidator(_beside_the_file)]
Locations = Annotated[tuple[Location, ...], BeforeValidator(_listed)]
Words = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class Section(BaseModel):
    """A table of settings. A misspelt key is an error, since it would otherwise do nothing."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        refuse_unknown_keys(values, cls.model_fields, "setting")
        return values


class Source(Section):
    """A file or folder of skills. `include` and `exclude` are glob patterns over skill names."""

    path: Location
    name: str | None = None
    include: Words = ()
    exclude: Words = ()


def _source(value: object) -> object:
    return {"path": value} if isinstance(value, str | os.PathLike) else value


def _http_url(address: str) -> str:
    try:
        HttpUrl(address)
    except ValidationError:
        raise ValueError('write an address such as "http://localhost:11434/v1"') from None
    return address


class Endpoint(Section):
    """A model behind an OpenAI-compatible API. The key stays in the environment, out of files."""

    model: str
    base_url: Annotated[str, AfterValidator(_http_url)] | None = None
    api_key_env: str | None = None
    timeout: float = Field(default=60, gt=0)


class Embeddings(Endpoint):
    batch_size: int = Field(default=256, ge=1, le=512)


class SecondOpinion(Endpoint):
    timeout: float = Field(default=10, gt=0)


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


class Token(Section):
    """Who may call the service. The secret stays in the environment variable `env`, out of files."""

    env: str
    role: Literal["route", "run", "admin"] = "route"
    only: Words | None = None


class Service(Section):
    """How `serve` listens; docs/operations.md describes each key."""

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    allowed_hosts: Words = ()
    tokens: dict[str, Token] = {}
    max_waiting: int = Field(default=128, ge=1)


class Proxy(Section):
    """Where `serve` sends chat requests on to; docs/proxy.md describes each key."""

    upstream: str | None = Field(default=None, repr=False)
    api_key_env: str | None = None
    shadow: bool = False
    add_catalogue: bool = False
    max_tools: int = Field(default=128, ge=1)


class Recording(Section):
    enabled: bool = False
    max_days: float = Field(default=30, gt=0, le=36_500)
    max_requests: int = Field(default=100_000, ge=1)


class SkillRunning(Section):
    timeout: float | None = Field(default=None, gt=0, le=86_400)
    env: dict[str, str] = {}


class Api(Section):
    """Where the operations of an OpenAPI `file` are sent. ${NAME} stands for an environment variable."""

    file: Location
    base_url: str
    headers: dict[str, str] = {}
    slashes: Words = ()


class Running(Section):
    """How skills run; docs/running.md describes each key."""

    timeout: float = Field(default=10, gt=0, le=86_400)
    record: Location | None = None
    skills: dict[str, SkillRunning] = {}
    apis: tuple[Api, ...] = ()


class Tasks(Section):
    """How tasks are planned, kept and gated; docs/tasks.md describes each key."""

    allow: Words = ()
    examples: Locations = ()
    transforms: dict[str, str] = {}
    keep_hours: float = Field(default=24, gt=0, le=876_000)
    wait_days: float = Field(default=90, gt=0, le=36_500)
    cases: Locations = ()
    min_completion: Share = 1


class Mcp(Section):
    """The MCP servers behind the gateway; docs/mcp.md describes each key."""

    servers: Locations = ()
    snapshot: Location | None = None
    timeout: float = Field(default=60, gt=0, le=86_400)
    start_wait: float = Field(default=5, ge=0, le=86_400)

    def saved(self) -> list[Source]:
        """The snapshot's files, each a source that is named after its server."""
        files = sorted(self.snapshot.glob("*.json")) if self.snapshot else []
        return [Source(path=file, name=unquote(file.stem)) for file in files]


def _url_or_file(address: str, info: ValidationInfo) -> str:
    return address if "://" in address else str(_beside_the_file(Path(address), info))


class Settings(Section):
    """Everything in skillpick.toml; docs/settings.md describes each key."""

    sources: Annotated[tuple[Annotated[Source, BeforeValidator(_source)], ...], BeforeValidator(_listed)] = ()
    overlay: Location | None = None
    core: Words = ()

    examples: Locations = ()
    traffic: Locations = ()
    calibrate: Locations = ()

    model: str | None = None
    embeddings: Embeddings | None = None
    multilingual: bool = False

    mode: Mode = "tiered"
    top_k: int = Field(default=5, ge=1)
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
            merged = cls.model_validate(dict(stored) | given)
            # So that a top_k of 5 that someone wrote can be told from the default.
            merged.model_fields_set.intersection_update(stored.model_fields_set | given.keys())
            return merged
        except ValidationError as error:
            raise SkillpickError(explain(error)) from None

    @classmethod
    def read(cls, file: Path, folder: Path) -> Self:
        """The settings in `file`, whose paths start from `folder`."""
        try:
            settings = cls.model_validate(tomllib.loads(file.read_text("utf-8-sig")), context=folder)
        except FileNotFoundError:
            raise SkillpickError(f"{file}: no such file. Name a source of skills (-c), or write this file.") from None
        except ValidationError as error:
            raise SkillpickError(f"{file}: {explain(error)}") from None
        except (OSError, RecursionError, ValueError) as error:
            raise SkillpickError(f"{file}: {error}") from None
        if settings.model and (folder / settings.model).is_dir():
            return settings.model_copy(update={"model": str(folder / settings.model)})
        return settings
