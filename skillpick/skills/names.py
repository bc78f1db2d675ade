"""Telling apart skills that share a name, and finding a skill by any of its names."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import pairwise
from pathlib import Path
from unicodedata import normalize

from skillpick.errors import SkillpickError, did_you_mean
from skillpick.skills.skill import Skill

_SHORTLIST = 200
_LONGEST_GUESS = 300
_MOST_NAMED = 10


class UnknownName(SkillpickError):
    """A name that finds no skill, or several."""

    def __init__(self, place: str, problem: str, fix: str) -> None:
        super().__init__(f"{place and f'{place}: '}{problem} {fix}".rstrip())
        self.problem, self.fix = problem, fix


class Names:
    """Positions by name. A full name outranks a bare one, which outranks an alias."""

    def __init__(self, skills: Sequence[Skill]) -> None:
        self._skills = skills
        self._bare = _positions([skill.bare_name for skill in skills])

    def all_called(self, name: str) -> Sequence[int]:
        found = self._spelt(name)
        if found or name.isascii():
            return found
        # macOS writes the é of a folder's name as two characters, and a keyboard as one.
        return self._spelt(normalize("NFC", name)) or self._spelt(normalize("NFD", name))

    def _spelt(self, name: str) -> Sequence[int]:
        return ("/" in name and self._full.get(name)) or self._bare.get(name) or self._aliases.get(name, ())

    @cached_property
    def _full(self) -> dict[str, tuple[int, ...]]:
        return _positions([skill.full_name for skill in self._skills])

    @cached_property
    def _aliases(self) -> dict[str, list[int]]:
        aliases = defaultdict[str, list[int]](list)
        for position, skill in enumerate(self._skills):
            for alias in set(skill.aliases):
                aliases[alias].append(position)
            if skill.origin.full_name:
                aliases[f"{skill.origin.source}/{skill.bare_name}"].append(position)
        return aliases

    def position(self, name: str, place: str = "") -> int:
        found = self.all_called(name)
        if len(found) == 1:
            return found[0]
        if not found:
            hint = self.suggestion(name).strip()
            raise UnknownName(place, f'there is no skill "{name:.300}" in the catalogue.', hint)
        choices = " or ".join(some([f'"{self._skills[position].full_name}"' for position in found]))
        raise UnknownName(place, f'"{name}" could be several skills.', f"Write {choices}.")

    def suggestion(self, name: str) -> str:
        return suggestion(name, [skill.full_name if "/" in name else skill.name for skill in self._skills])


def suggestion(name: str, known: Collection[str]) -> str:
    """`did_you_mean` among the names that share most pairs of letters, since it takes seconds among 100,000."""
    if len(name) > _LONGEST_GUESS:
        return ""
    if len(known) > _SHORTLIST:
        pairs = set(pairwise(name.casefold()))
        known = nlargest(
            _SHORTLIST,
            known,
            key=lambda each: len(pairs.intersection(pairwise(each.casefold()))) / (len(each) + len(name)),
        )
    return did_you_mean(name, known)


def some(names: list[str]) -> list[str]:
    """Few enough for a message."""
    return names if len(names) <= _MOST_NAMED else [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED:,} more"]


def with_distinct_full_names(skills: Sequence[Skill]) -> list[Skill]:
    """Where `source/name` is not enough, as for two files in one folder, the path to each file stands in."""
    distinct = list(skills)
    clashes = _repeated([skill.full_name for skill in skills])
    for positions in clashes.values():
        for position, name in zip(positions, _by_path([skills[each] for each in positions]), strict=True):
            distinct[position] = skills[position].revised(skills[position].origin._replace(full_name=name))
    if clashes:
        refuse_repeats(distinct)
    return distinct


def refuse_repeats(skills: Sequence[Skill]) -> None:
    for positions in _repeated([skill.full_name for skill in skills]).values():
        first, again = skills[positions[0]], skills[positions[1]]
        raise SkillpickError(
            f'{again.place}: skill "{again.bare_name}" is defined twice, first at {first.place}. Rename one.'
        )


def with_identifying_names(skills: Sequence[Skill], names: Names) -> list[Skill]:
    """Each skill under its bare name if that finds it alone, and otherwise under its full name."""
    return [
        skill
        if len(found := names.all_called(skill.name)) == 1 and found[0] == position
        else skill.revised(skill.origin._replace(bare_name=skill.bare_name), name=skill.full_name)
        for position, skill in enumerate(skills)
    ]


def _positions(names: Sequence[str]) -> dict[str, tuple[int, ...]]:
    positions: dict[str, tuple[int, ...]] = {name: (position,) for position, name in enumerate(names)}
    return positions if len(positions) == len(names) else positions | _repeated(names)


def _repeated(names: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """The positions of each name that stands more than once."""
    if len(counts := Counter(names)) == len(names):
        return {}
    repeated = defaultdict[str, list[int]](list)
    for position, name in enumerate(names):
        if counts[name] > 1:
            repeated[name].append(position)
    return {name: tuple(positions) for name, positions in repeated.items()}


def _by_path(namesakes: Sequence[Skill]) -> list[str]:
    files = [Path(os.path.normpath(Path.cwd() / (skill.origin.file or ""))) for skill in namesakes]
    homes = [_home(file, namesakes[0].bare_name) for file in files]
    if len(set(homes)) < len(homes):
        homes = files
    common = os.path.commonpath([home.parent for home in homes])
    return [f"{home.relative_to(common).as_posix()}/{namesakes[0].bare_name}" for home in homes]


def _home(file: Path, name: str) -> Path:
    """The path without the parts that say nothing: a suffix, SKILL.md, a folder named after its skill."""
    if file.stem.lower() != "skill":
        return file.with_suffix("")
    return file.parent.parent if file.parent.name == name else file.parent
