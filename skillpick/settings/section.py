"""What every table of settings is made of."""

import os
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from skillpick.errors import refuse_unknown_keys


def beside_the_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = info.context or Path()
    if any("\0" in part or len(part) > 255 for part in path.parts):
        raise ValueError(f"no file can have the name {str(path)!r:.60}")
    return folder / os.path.expanduser(path)  # noqa: PTH111 (Path's own raises for a user who does not exist.)


def listed(value: object) -> object:
    return [value] if isinstance(value, str | os.PathLike) else value


Share = Annotated[float, Field(ge=0, le=1)]
Location = Annotated[Path, AfterValidator(beside_the_file)]
Locations = Annotated[tuple[Location, ...], BeforeValidator(listed)]
Words = Annotated[tuple[str, ...], BeforeValidator(listed)]


class Section(BaseModel):
    """A table of settings. A misspelt key is an error, since it would otherwise do nothing."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        refuse_unknown_keys(values, cls.model_fields, "setting")
        return values

    def under(self, **typed: Any) -> Self:
        """A copy in which options beat the file. None was not typed, and a dict goes into the table of its name."""
        changes = {
            key: getattr(self, key).under(**value) if isinstance(value, dict) else value
            for key, value in typed.items()
            if value is not None
        }
        return self.model_copy(update=changes)
