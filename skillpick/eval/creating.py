"""Writing a file that must not take the place of another."""

import os
from pathlib import Path

from skillpick.errors import SkillpickError


def check_new(file: Path, fix: str) -> None:
    """For before the work that the file will hold."""
    if os.path.lexists(file):
        raise SkillpickError(f"{file}: it exists already, and is left as it is. {fix}")
    if not os.access(file.parent, os.W_OK):
        raise SkillpickError(f"{file}: cannot be written: its folder is missing or read-only.")


def create(file: Path, text: str) -> None:
    try:
        with file.open("x", encoding="utf-8", errors="replace") as stream:
            stream.write(text)
    except OSError as error:
        raise SkillpickError(f"{file}: cannot be written: {error.strerror}.") from None
