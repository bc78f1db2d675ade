"""Finding the files of a folder that may hold skills."""

import logging
import re
from collections.abc import Callable, Iterator
from fnmatch import translate
from pathlib import Path

from skillpick.skills.files import SUFFIXES

log = logging.getLogger("skillpick")

_SKILL_FILES = ("skill.yaml", "skill.yml", "skill.md")
_OTHER_FOLDERS = ("node_modules", "__pycache__", "site-packages")
# These have a name and a description too, or are written in a dialect that would be reported as broken.
_OTHER_FILES = (
    "package.json package-lock.json composer.json manifest.json plugin.json marketplace.json server.json "
    "*-extension.json [tj]sconfig*.json action.y*ml chart.y*ml pubspec.y*ml pnpm-lock.yaml"
)
_is_other_file = re.compile("|".join(map(translate, _OTHER_FILES.split()))).match


def candidate_files(folder: Path, report: Callable[[str], None]) -> Iterator[Path]:
    """Files in a fixed order. Links are followed, but no folder is entered twice, which ends any loop."""
    waiting, entered = [folder], set()
    while waiting:
        current = waiting.pop()
        try:
            status = current.stat()
            if (status.st_dev, status.st_ino) not in entered:
                entered.add((status.st_dev, status.st_ino))
                files, folders = _contents(current)
                yield from files
                waiting += reversed(folders)
        except OSError as error:
            report(f"{current}: cannot be read: {error.strerror}.")


def _contents(folder: Path) -> tuple[list[Path], list[Path]]:
    paths = sorted((path for path in folder.iterdir() if not path.name.startswith(".")), key=lambda path: path.name)
    by_name = {path.name.lower(): path for path in paths}
    for name in _SKILL_FILES:
        if name in by_name:
            # Everything else in a skill's folder is that skill's scripts, references and fixtures.
            return [by_name[name]], []
    folders = [path for path in paths if path.name not in _OTHER_FOLDERS and path.is_dir() and not _leads_up(path)]
    return list(filter(_may_hold_skills, paths)), folders


def _leads_up(folder: Path) -> bool:
    if leads_up := folder.is_symlink() and folder.parent.resolve().is_relative_to(folder.resolve()):
        log.warning("%s: not followed, because it links to a folder that it is in.", folder)
    return leads_up


def _may_hold_skills(path: Path) -> bool:
    name = path.name.lower()
    # A broken link is kept so that it is reported. A pipe is not, because reading it would wait for ever.
    return name.endswith(SUFFIXES) and not _is_other_file(name) and (path.is_file() or not path.exists())
