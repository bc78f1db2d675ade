"""Finding the files of a folder that may hold skills."""

import logging
import re
from collections.abc import Callable, Iterator
from fnmatch import translate
from os import listdir
from pathlib import Path

from skillpick.skills.files import SUFFIXES
from skillpick.skills.files.document import reading

log = logging.getLogger("skillpick")

SKILL_YAML = ("skill.yaml", "skill.yml")
SKILL_MD = ("skill.md",)
_OTHER_FOLDERS = ("node_modules", "__pycache__", "site-packages")
_A_SKILLS_OWN_FOLDERS = ("assets", "examples", "fixtures", "references", "scripts", "templates", "test", "tests")
_UNREAD_SUFFIXES = (".xls", ".xlsm", ".xlsb", ".ods")


def _any_of(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns.split())), re.IGNORECASE)


# These are large, or written in a dialect that would be reported as broken. Excel's lock files start with ~$.
_OTHER_FILES = _any_of("package.json package-lock.json composer.json [tj]sconfig*.json pnpm-lock.yaml ~$*")
_MANIFESTS = _any_of(
    "manifest.json plugin.json marketplace.json server.json *-extension.json action.y*ml chart.y*ml pubspec.y*ml"
)


def may_be_a_manifest(file: Path) -> bool:
    return bool(_MANIFESTS.match(file.name))


def skill_file(folder: Path, names: tuple[str, ...]) -> Path | None:
    """The folder's file of one of these names, in any letter case."""
    with reading(folder):
        return min((folder / name for name in listdir(folder) if name.lower() in names), default=None)  # noqa: PTH208


def candidate_files(folder: Path, report: Callable[[str], None]) -> Iterator[Path]:
    """Files in a fixed order. Links are followed, but no folder is entered twice, which ends any loop."""
    waiting, entered = [(folder, False)], set()
    while waiting:
        current, is_in_a_skill = waiting.pop()
        try:
            status = current.stat()
            if (status.st_dev, status.st_ino) in entered:
                continue
            entered.add((status.st_dev, status.st_ino))
            paths = sorted((each for each in current.iterdir() if each.name[0] != "."), key=lambda each: each.name)
            own = [path for path in paths if path.name.lower() in SKILL_YAML + SKILL_MD]
            # The other files in and below a skill's folder are its scripts, references and fixtures.
            is_in_a_skill = is_in_a_skill or bool(own)
            yield from own if is_in_a_skill else filter(_may_hold_skills, paths)
            others = _OTHER_FOLDERS + _A_SKILLS_OWN_FOLDERS if own else _OTHER_FOLDERS
            folders = [path for path in paths if path not in own and path.name not in others and path.is_dir()]
            waiting += [(path, is_in_a_skill) for path in reversed(folders) if not _leads_up(path)]
        except OSError as error:
            report(f"{current}: cannot be read: {error.strerror}.")


def _leads_up(folder: Path) -> bool:
    if leads_up := folder.is_symlink() and folder.parent.resolve().is_relative_to(folder.resolve()):
        log.warning("%s: not followed, because it links to a folder that it is in.", folder)
    return leads_up


def _may_hold_skills(path: Path) -> bool:
    is_data = path.name.lower().endswith((*SUFFIXES, ".txt", *_UNREAD_SUFFIXES)) and not _OTHER_FILES.match(path.name)
    # A broken link is kept so that it is reported. A pipe is not, because reading it would wait for ever.
    return is_data and (path.is_file() or not path.exists())
