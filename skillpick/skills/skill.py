"""What a skill is."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from skillpick.settings import Words


class Skill(BaseModel):
    """Something that an agent can do. Fields that we do not know are kept."""

    model_config = ConfigDict(frozen=True, extra="allow")

    name: str = Field(min_length=1)
    description: str = ""
    input_schema: dict[str, Any] | None = None
    output_schema: dict[str, Any] | None = None
    version: str | None = None
    core: bool = False
    examples: Words = ()
    scenarios: Words = ()
    constraints: Words = ()
    dependencies: Words = ()
    tags: Words = ()
    aliases: Words = ()
    body: str = ""
    read_only: bool = False
    idempotent: bool = False
