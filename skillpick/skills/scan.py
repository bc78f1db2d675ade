"""Reading sources from disk, with an account of what was broken and what was left out."""

import logging
from collections.abc import Callable, Iterable, Iterator
from os.path import realpath
from pathlib import Path

from skillpick.errors import SkillpickError
from skillpick.settings import Source
from skillpick.skills.copies import copies, is_bare
from skillpick.skills.files.document import EmptyFile
from skillpick.skills.folder import SKILL_MD, SKILL_YAML, candidate_files, is_folder, is_hidden, may_be_a_manifest
from skillpick.skills.installed import Installed
from skillpick.skills.instructions import kind_of
from skillpick.skills.plugins import has_manifest
from skillpick.skills.readers import read_file
from skillpick.skills.readers.rasa import with_intents_joined
from skillpick.skills.skill import Skill

log = logging.getLogger("skillpick")

_MAY_BE_EMPTY = ("cases", "examples", "traffic", "overlay")
"""The usual names of the other files that stand beside the skills."""


class Scan:
    def __init__(self, overlay: Path | None) -> None:
        self.problems: list[str] = []
        self.passed_over: dict[str, str] = {}
        self._overlay = overlay
        self._installed: dict[object, Skill] = {}

    def read(self, source: Source, name: str) -> list[Skill]:
        if isinstance(source, Installed):
            files = candidate_files(source.path, self.problems.append, installed=True)
            found = self._found(files if is_folder(source.path) else [source.path], source.path, name)
            return list(self._loaded(source, found))
        if is_folder(source.path):
            return self._folder(source.path, name)
        try:
            return read_file(source.path, name, named=True)
        except EmptyFile as error:
            self.problems.append(str(error))
            return []

    def _folder(self, folder: Path, name: str) -> list[Skill]:
        """Hidden folders count if there is nothing else. Otherwise they are copies, or help to develop the rest."""
        shown, hidden = list[Path](), list[Path]()
        for file in candidate_files(folder, self.problems.append):
            (hidden if any(map(is_hidden, file.parts[len(folder.parts) :])) else shown).append(file)
        known_problems = len(self.problems)
        if not (skills := self._found(shown, folder, name)) and len(self.problems) == known_problems:
            return list(self._first_of_each(self._found(sorted(hidden), folder, name), {}, lambda skill: [skill.name]))
        names = {skill.name for skill in skills}
        if others := [file for file in hidden if file.name.lower() in SKILL_MD and file.parent.name not in names]:
            first, more = min(others), f" and {len(others) - 1:,} more" if others[1:] else ""
            log.warning("Passed over %s%s in hidden folders. To read such a folder, name it as a source.", first, more)
        return skills

    def _found(self, files: Iterable[Path], folder: Path, name: str) -> list[Skill]:
        skills = [skill for file in files for skill in self._file(file, folder, name)]
        repeated = copies(skills)
        self.passed_over |= {str(file): why for file, why in repeated.items()}
        return with_intents_joined(skill for skill in skills if skill.origin.file not in repeated)

    def _file(self, file: Path, folder: Path, name: str) -> list[Skill]:
        try:
            skills = read_file(file, name, named=False)
        except SkillpickError as error:
            if not (isinstance(error, EmptyFile) and (self._may_be_empty(file) or _is_a_plugins_data(file, folder))):
                self.problems.append(str(error))
                self.passed_over[str(file)] = "it cannot be read"
                return []
            skills = []
        if len(skills) == 1 and is_bare(skills[0]) and _is_a_plugins_data(file, folder):
            self.passed_over[str(file)] = "it is a manifest or other data of a plugin"
            return []
        if not skills and file.name.lower() not in SKILL_MD:
            self.passed_over[str(file)] = "it is a manifest" if may_be_a_manifest(file) else "it describes no skill"
        return skills

    def _may_be_empty(self, file: Path) -> bool:
        return file.stem.lower() in _MAY_BE_EMPTY or bool(self._overlay and realpath(file) == realpath(self._overlay))

    def _loaded(self, source: Installed, skills: list[Skill]) -> Iterator[Skill]:
        """Those that the agent would load. A skill that is installed for several agents counts once."""
        namespace = source.name if source.is_plugin else None

        def keys(skill: Skill) -> list[object]:
            return [(namespace, skill.name, kind_of(skill) == "agent"), (skill.name, skill.description)]

        on = []
        for skill in skills:
            if source.turned_off and not _identifiers(skill).isdisjoint(source.turned_off):
                self.passed_over[skill.place] = "it is turned off in the agent's settings"
            elif source.user_only and not _identifiers(skill).isdisjoint(source.user_only):
                on.append(skill.revised(user_only=True))
            else:
                on.append(skill)
        return self._first_of_each(on, self._installed, keys)

    def _first_of_each(
        self, skills: Iterable[Skill], taken: dict[object, Skill], keys: Callable[[Skill], list[object]]
    ) -> Iterator[Skill]:
        for skill in skills:
            if first := next(filter(None, map(taken.get, keys(skill))), None):
                self.passed_over[skill.place] = f"its name is taken by {first.origin.file}"
            else:
                taken.update(dict.fromkeys(keys(skill), skill))
                yield skill


def _identifiers(skill: Skill) -> set[str]:
    file = skill.origin.file or Path()
    return {skill.name, file.parent.name, realpath(file), realpath(file.parent)}


def _is_a_plugins_data(file: Path, folder: Path) -> bool:
    """A plugin has manifests for each host, test cases and settings, and many of them have a name and a description."""
    if file.name.lower().endswith((".md", *SKILL_YAML)):
        return False
    return any(has_manifest(each) for each in file.parents if each.is_relative_to(folder))
