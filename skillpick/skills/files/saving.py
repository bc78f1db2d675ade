"""Writing files without losing what was there."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from skillpick.errors import SkillpickError
from skillpick.settings import Settings
from skillpick.skills.catalogue import Catalogue


def save(file: Path, text: str) -> None:
    """Replaces the file whole or not at all."""
    data = text.encode(errors="replace")
    with writing(file):
        if file.exists() and not file.is_file():
            file.write_bytes(data)  # Such as /dev/stdout, which must not be replaced.
            return
        (target := file.resolve()).parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            (draft := Path(folder, target.name)).write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def protect_inputs(
    outputs: Iterable[Path | None], files: list[Path] | None, settings: Settings, catalogue: Catalogue
) -> None:
    """`eval --html cases.jsonl` is an easy slip, and would cost a file of labels."""
    inputs = [*(files or ()), *settings.cases, *settings.examples, *settings.traffic, *settings.calibrate]
    inputs += [source.path for source in settings.sources]
    inputs += filter(None, {skill.origin.file for skill in catalogue})
    for file in filter(None, outputs):
        is_read = file.exists() and any(each.exists() and each.samefile(file) for each in inputs)
        if is_read or file.suffix.lower() in (".jsonl", ".yaml", ".yml", ".toml"):
            raise SkillpickError(f"{file}: this names cases, skills or settings. Give the report a file of its own.")


def check_new(file: Path, fix: str) -> None:
    """For before the work that the file will hold."""
    if os.path.lexists(file):
        raise SkillpickError(f"{file}: it exists already, and is left as it is. {fix}")
    if not os.access(file.parent, os.W_OK):
        raise SkillpickError(f"{file}: cannot be written: its folder is missing or read-only.")


def create(file: Path, text: str) -> None:
    """Never takes the place of another file."""
    with writing(file), file.open("x", encoding="utf-8", errors="replace") as stream:
        stream.write(text)


@contextmanager
def writing(file: Path) -> Iterator[None]:
    """Turns the system's refusal into a message."""
    try:
        yield
    except OSError as error:
        raise SkillpickError(f"{file}: cannot be written: {error.strerror}.") from None
