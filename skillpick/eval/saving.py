"""Writing a file whole or not at all."""

import tempfile
from pathlib import Path

from skillpick.errors import SkillpickError


def save(file: Path, text: str) -> None:
    data = text.encode(errors="replace")
    try:
        if file.exists() and not file.is_file():
            file.write_bytes(data)  # Such as /dev/stdout, which must not be replaced.
            return
        (target := file.resolve()).parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            (draft := Path(folder, target.name)).write_bytes(data)
            draft.replace(target)
    except OSError as error:
        raise SkillpickError(f"{file}: cannot be written: {error.strerror}.") from None
