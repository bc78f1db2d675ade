"""How skills and tasks run."""

from pydantic import Field

from skillpick.settings.section import Location, Locations, Section, Share, Words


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
