"""The Python of a folder skill: ours, or one of its own if it has a requirements.txt."""

import hashlib
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from skillpick.extras import require
from skillpick.index.cache import cache_dir
from skillpick.runtime.result import Failed
from skillpick.skills.code import Folder
from skillpick.skills.skill import Skill

REQUIREMENTS = "requirements.txt"
_BUILD_SECONDS = 600


def needs_uv(skill: Skill) -> bool:
    return isinstance(skill.origin.code, Folder) and (skill.origin.code.path / REQUIREMENTS).is_file()


def python_for(folder: Path, *extra: str) -> Path:
    """The skill's interpreter, whose environment is built once for each list of requirements and `extra` packages."""
    requirements = folder / REQUIREMENTS
    if not requirements.is_file():
        return Path(sys.executable)
    # The folder counts too, since a requirement may be a path in it.
    key = hashlib.sha256(repr((sys.version, folder, requirements.read_bytes(), extra)).encode()).hexdigest()[:24]
    home = cache_dir().absolute() / "environments" / key
    python, marker = home / "bin" / "python", home / ".complete"
    if not marker.exists():  # A build that was cut off leaves none, and is done again.
        home.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(home.with_suffix(".lock")):
            if not marker.exists():
                _uv(folder, "venv", "--clear", "--no-project", "--python", sys.executable, home)
                _uv(folder, "pip", "install", "--python", python, "--requirement", REQUIREMENTS)
                for package in extra:  # Apart, since the requirements may name an index of their own.
                    _uv(folder, "pip", "install", "--python", python, package)
                marker.touch()
    return python


def _uv(folder: Path, *arguments: str | Path) -> None:
    require("uv")
    from uv import find_uv_bin

    command = [find_uv_bin(), "--quiet", "--color=never", *arguments]
    try:
        subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_BUILD_SECONDS, check=True
        )
    except subprocess.SubprocessError as error:
        said = getattr(error, "stderr", None) or f"it took over {_BUILD_SECONDS} s".encode()
        cause = " ".join(said.decode(errors="replace").split())
        message = f"The skill's environment could not be built: {cause}"
        raise Failed("NOT_RUNNABLE", message, f"Fix its {REQUIREMENTS}.") from None
