"""Telling apart skills that share a name, and finding a skill by any of its names."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import islice, pairwise
from pathlib import Path
from typing import Self
from unicodedata import normalize

from skillpick.errors import SkillpickError, did_you_mean
from skillpick.skills.skill import Origin, Skill

_SHORTLIST = 200
_LONGEST_GUESS = 300
_MOST_NAMED = 10

_WITH_SERVER = re.compile(r"(?:mcp__)?(?P<server>.+(?=/)|.+?)(?:__|/)(?P<tool>.+)")
_NO_SERVERS_NAME = re.compile(r"mcp|servers?|tools?|skills?|functions?|list|catalog(ue)?|python|published")
"""Words that say nothing of which server is meant: mcp-server-git is git, and tools.json could be any."""


class UnknownName(SkillpickError):
    """A name that finds no skill, or several."""

    def __init__(self, place: str, problem: str, fix: str) -> None:
        super().__init__(f"{place and f'{place}: '}{problem} {fix}".rstrip())
        self.problem, self.fix = problem, fix


class Names:
    """Positions by name. A full name outranks a bare one, which outranks an alias, which outranks a host's spelling."""

    def __init__(self, skills: Sequence[Skill], hidden: Collection[str] = ()) -> None:
        """`hidden` are the names of skills that were taken out. None of them is another skill's spelling."""
        self._skills, self._hidden = skills, hidden
        self._bare = _positions([skill.bare_name for skill in skills])

    def all_called(self, name: str) -> Sequence[int]:
        return self.called_exactly(name) or (() if name in self._hidden else self._spellings.find(name))

    def called_exactly(self, name: str) -> Sequence[int]:
        found = self._spelt(name)
        if found or name.isascii():
            return found
        # macOS writes the é of a folder's name as two characters, and a keyboard as one.
        return self._spelt(normalize("NFC", name)) or self._spelt(normalize("NFD", name))

    def _spelt(self, name: str) -> Sequence[int]:
        return ("/" in name and self._full.get(name)) or self._bare.get(name) or self._aliases.get(name, ())

    @cached_property
    def _spellings(self) -> "_Spellings":
        return _Spellings(self._skills)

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


class _Spellings:
    """MCP hosts put the server's name before the tool's, each in its own way. A skill's source stands for its server.

    For git/git_add, Claude Code and Codex write mcp__git__git_add, Gemini CLI mcp_git_git_add, OpenCode and pydantic-ai
    git_git_add, and our own export git__git_add. The server must agree, or GitLab's create_issue would be GitHub's.
    """

    def __init__(self, skills: Sequence[Skill]) -> None:
        self._skills = skills
        self._plain = defaultdict[str, list[int]](list)
        self._prefixed = defaultdict[str, list[tuple[int, str]]](list)
        for position, skill in enumerate(skills):
            name = skill.bare_name[:_LONGEST_GUESS]
            if "/" in name or "__" in name or name.startswith("mcp_"):
                for server, tool in islice(_readings(name), 1):
                    self._prefixed[_sanitised(tool)].append((position, server))
            self._plain[_sanitised(skill.bare_name)].append(position)

    def find(self, name: str) -> list[int]:
        if len(name) > _LONGEST_GUESS:
            return []
        readings = [(server, _sanitised(tool)) for server, tool in _readings(name)]
        found = [position for server, tool in readings for position in self._of_server(server, tool, name)]
        if not found and ("/" in name or "__" in name):
            joined = (f"{start}{server}_{tool}" for server, tool in readings for start in ("mcp_", ""))
            found = [position for each in joined for position in self._plain.get(_sanitised(each), ())]
        if not found and readings and name.startswith("mcp_"):
            found = [each for each in self._plain.get(readings[0][1], ()) if not _servers(self._skills[each])]
        return sorted(set(found)) or [position for position, _ in self._prefixed.get(_sanitised(name), ())]

    def _of_server(self, server: str, tool: str, name: str) -> Iterator[int]:
        yield from (position for position, its in self._prefixed.get(tool, ()) if _is_same_server(server, its))
        if "/" not in name:  # Two sources are never one.
            for position in self._plain.get(tool, ()):
                if any(_is_same_server(server, its) for its in _servers(self._skills[position])):
                    yield position


class Hidden(frozenset[str]):
    """The names of the skills that were taken out. A host's spelling of one is in it too, unless a skill has it."""

    _shown: Names

    @classmethod
    def beside(cls, shown: Names, names: Iterable[str]) -> Self:
        hidden = cls(name for name in names if not shown.called_exactly(name))
        hidden._shown = shown
        return hidden

    def __contains__(self, name: object) -> bool:
        if super().__contains__(name):
            return True
        if not (self and isinstance(name, str) and self._names.all_called(name)):
            return False
        return not self._shown.all_called(name)

    @cached_property
    def _names(self) -> Names:
        full = [name.split("/", 1) for name in self if "/" in name]
        skills = [Skill(name="_").revised(Origin(source), name=name) for source, name in full]
        return Names(skills + [Skill(name=name) for name in self - {name for _, name in full} if "/" not in name])


def _readings(name: str) -> Iterator[tuple[str, str]]:
    """Each way to read the name as a server's and a tool's."""
    if parts := _WITH_SERVER.fullmatch(name):
        yield parts["server"], parts["tool"]
    else:
        joined = name.removeprefix("mcp_")
        yield from ((joined[:cut], joined[cut + 1 :]) for cut, letter in enumerate(joined) if letter == "_")


def _sanitised(tool: str) -> str:
    return re.sub(r"\W", "_", tool)


def _words(server: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", server.casefold()) if not _NO_SERVERS_NAME.fullmatch(word)]


def _servers(skill: Skill) -> list[str]:
    """Its source and its file, where these could be named after a server."""
    file = skill.origin.file
    homes = [skill.origin.source, *([file.stem] if file and file.stem != skill.bare_name else [])]
    return [home for home in homes if _words(home)]


def _is_same_server(one: str, other: str) -> bool:
    """Claude Code calls the server of a plugin plugin_<plugin>_<server>."""
    short, long = sorted((_words(one), _words(other)), key=len)
    if not short:
        return _sanitised(one) == _sanitised(other)
    return short == long or (long[0] == "plugin" and long[-len(short) :] == short)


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
