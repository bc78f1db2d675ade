"""Finding the files of a folder that may hold skills."""

import os
import re
from collections.abc import Callable, Iterator
from fnmatch import translate
from pathlib import Path

from skillpick.skills.files import SUFFIXES

_SKILL_FILES = ("skill.yaml", "skill.yml", "skill.md")
_OTHER_FOLDERS = ("node_modules", "__pycache__", "site-packages")
# These have a name and a description too, or are written in a dialect that would be reported as broken.
_OTHER_FILES = (
    "package.json package-lock.json composer.json manifest.json plugin.json marketplace.json server.json "
    "*-extension.json [tj]sconfig*.json action.y*ml chart.y*ml pubspec.y*ml mkdocs.y*ml pnpm-lock.yaml"
)
_is_other_file = re.compile("|".join(map(translate, _OTHER_FILES.split()))).match


def candidate_files(folder: Path, report: Callable[[str], None]) -> Iterator[Path]:
    """Files in a fixed order. Links are followed, but no folder is entered twice, which ends any loop."""
    waiting, entered = [str(folder)], set()
    while waiting:
        current = waiting.pop()
        try:
            status = os.stat(current)  # noqa: PTH116
            if (status.st_dev, status.st_ino) in entered:
                continue
            entered.add((status.st_dev, status.st_ino))
            with os.scandir(current) as listing:
                entries = sorted((each for each in listing if not each.name.startswith(".")), key=lambda e: e.name)
        except OSError as error:
            report(f"{current}: cannot be read: {error.strerror}.")
            continue

        by_name = {entry.name.lower(): entry for entry in entries}
        if own := next((by_name[name] for name in _SKILL_FILES if name in by_name), None):
            # Everything else in a skill's folder is that skill's scripts, references and fixtures.
            yield Path(own.path)
            continue
        folders = []
        for entry in entries:
            if os.path.isdir(entry):  # noqa: PTH112
                folders.append(entry)
            elif _may_hold_skills(entry):
                yield Path(entry.path)
        waiting += (entry.path for entry in reversed(folders) if entry.name not in _OTHER_FOLDERS)


def _may_hold_skills(entry: os.DirEntry[str]) -> bool:
    name = entry.name.lower()
    # A broken link is kept so that it is reported. A pipe is not, because reading it would wait for ever.
    return name.endswith(SUFFIXES) and not _is_other_file(name) and (entry.is_symlink() or entry.is_file())
