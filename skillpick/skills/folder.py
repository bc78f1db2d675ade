"""Finding the files of a folder that may hold skills."""

import logging
import re
from collections.abc import Callable, Iterator
from fnmatch import translate
from math import inf
from os import DirEntry, listdir, scandir
from os.path import isdir
from pathlib import Path
from typing import NamedTuple

from skillpick.skills.files import SUFFIXES
from skillpick.skills.files.document import reading, stamp
from skillpick.skills.plugins import KINDS, MANIFEST_FOLDERS, is_plugin

log = logging.getLogger("skillpick")

SKILL_YAML = ("skill.yaml", "skill.yml")
SKILL_MD = ("skill.md",)
CODEX_POLICY = "agents/openai.yaml"
OTHER_FOLDERS = ("node_modules", "__pycache__", "site-packages", ".git", ".venv")
A_SKILLS_OWN_FOLDERS = ("assets", "examples", "fixtures", "references", "scripts", "templates", "test", "tests")
_UNREAD_SUFFIXES = (".xls", ".xlsm", ".xlsb", ".ods")
_NOT_HIDDEN = (".curated", ".experimental", ".system")
"""Codex sorts skills into these."""
_DEPTH_IF_HIDDEN, _DEPTH_IF_INSTALLED = 4, 6


def _any_of(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns.split())), re.IGNORECASE)


# These are large, or written in a dialect that would be reported as broken. Excel's lock files start with ~$.
_OTHER_FILES = _any_of("package.json package-lock.json composer.json [tj]sconfig*.json pnpm-lock.yaml ~$*")
_MANIFESTS = _any_of(
    "manifest.json plugin.json *.plugin.json plugin.y*ml marketplace.json server.json *-extension.json *hooks*.json "
    "metadata.json _meta.json openai.y*ml action.y*ml chart.y*ml pubspec.y*ml"
)


def may_be_a_manifest(file: Path) -> bool:
    return bool(_MANIFESTS.match(file.name))


def skill_file(folder: Path, names: tuple[str, ...]) -> Path | None:
    """The folder's file of one of these names, in any letter case."""
    with reading(folder):
        return min((folder / name for name in listdir(folder) if name.lower() in names), default=None)  # noqa: PTH208


def is_folder(path: Path) -> bool:
    return isdir(path)  # noqa: PTH112 (Path's own raises where it may not look. Reading will say so.)


def is_hidden(name: str) -> bool:
    return name[0] == "." and name not in _NOT_HIDDEN


class _Visit(NamedTuple):
    folder: Path
    reads_data: bool
    """Not in and below a skill's folder, whose other files are its scripts, references and fixtures."""
    reads_markdown: bool
    depth_left: float


def candidate_files(folder: Path, report: Callable[[str], None], *, installed: bool = False) -> Iterator[Path]:
    """Files in a fixed order, with the instructions in hidden folders last. A coding agent loads only instructions.

    Links are followed, but no folder is entered twice, which ends any loop.
    """
    start = _Visit(folder, not installed, folder.absolute().name in KINDS, _DEPTH_IF_INSTALLED if installed else inf)
    shown, hidden, entered = [start], list[_Visit](), set()
    while waiting := shown or hidden:
        visit = waiting.pop()
        try:
            status = visit.folder.stat()
            if (status.st_dev, status.st_ino) in entered:
                continue
            entered.add((status.st_dev, status.st_ino))
            with scandir(visit.folder) as listing:
                entries = {each.name: each for each in sorted(listing, key=lambda each: each.name)}
            own = [visit.folder / name for name in entries if name.lower() in SKILL_YAML + SKILL_MD]
            yield from own or (visit.folder / name for name, each in entries.items() if _may_hold_skills(each, visit))
            for below in reversed(list(_below(visit, entries, is_a_skill=bool(own)))):
                if not is_hidden(below.folder.name):
                    waiting.append(below)
                elif not installed:
                    hidden.append(_Visit(below.folder, False, False, min(below.depth_left, _DEPTH_IF_HIDDEN)))
        except OSError as error:
            if waiting is shown:
                report(f"{visit.folder}: cannot be read: {error.strerror}.")


def stamps(source: Path, *, installed: bool = False) -> list[object]:
    """They change when a file that is read for this source does."""
    seen: list[object] = []
    for file in candidate_files(source, seen.append, installed=installed) if is_folder(source) else [source]:
        seen.append(stamp(file))
        if file.name.lower() in SKILL_MD:
            seen.append(stamp(file.parent / CODEX_POLICY))
    return seen


def _below(visit: _Visit, entries: dict[str, DirEntry[str]], *, is_a_skill: bool) -> Iterator[_Visit]:
    others = OTHER_FOLDERS + A_SKILLS_OWN_FOLDERS if is_a_skill else OTHER_FOLDERS
    for name, entry in entries.items() if visit.depth_left else ():
        if name not in others and name not in MANIFEST_FOLDERS and _is_a_folder_to_enter(entry):
            is_component = name in KINDS and is_plugin(visit.folder.absolute().name, entries)
            reads_markdown = is_component or (visit.reads_markdown and not is_a_skill)
            yield _Visit(visit.folder / name, visit.reads_data and not is_a_skill, reads_markdown, visit.depth_left - 1)


def _is_a_folder_to_enter(entry: DirEntry[str]) -> bool:
    if not entry.is_symlink():
        return entry.is_dir()
    return is_folder(Path(entry)) and not _leads_up(Path(entry))


def _leads_up(link: Path) -> bool:
    if leads_up := link.parent.resolve().is_relative_to(link.resolve()):
        log.warning("%s: not followed, because it links to a folder that it is in.", link)
    return leads_up


def _is_data(name: str) -> bool:
    return name.lower().endswith((*SUFFIXES, ".txt", *_UNREAD_SUFFIXES)) and not _OTHER_FILES.match(name)


def _may_hold_skills(entry: DirEntry[str], visit: _Visit) -> bool:
    name = entry.name
    is_read = visit.reads_markdown if name.lower().endswith(".md") else visit.reads_data and _is_data(name)
    # A broken link is kept so that it is reported. A pipe is not, because reading it would wait for ever.
    return is_read and name[0] != "." and ((path := Path(entry)).is_file() or not path.exists())
