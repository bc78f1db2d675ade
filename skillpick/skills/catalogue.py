"""The skills that a router chooses from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from skillpick.errors import SkillpickError
from skillpick.skills.names import Hidden, Names, some, with_identifying_names
from skillpick.skills.skill import Skill


class Catalogue:
    """Skills in a fixed order, each under a name that identifies it. `load_catalogue` makes one."""

    def __init__(
        self,
        skills: Sequence[Skill],
        *,
        core: Iterable[str] = (),
        problems: Iterable[str] = (),
        stale_overlay: Iterable[str] = (),
        hidden: Iterable[str] = (),
        passed_over: Mapping[str, str] | None = None,
    ) -> None:
        self.passed_over = passed_over or {}
        """Why each file or skill that the scan met is left out, by its place."""
        hidden = frozenset(hidden)
        self._names = Names(skills, hidden)
        self.problems = tuple(problems)
        self.stale_overlay = tuple(stale_overlay)
        self.hidden = Hidden.beside(self._names, hidden)

        named = with_identifying_names(skills, self._names)
        for position in {self.position(name, "core") for name in core}:
            named[position] = named[position].revised(core=True)
        self.skills = tuple(named)
        self.core = tuple(position for position, skill in enumerate(self.skills) if skill.core)
        self._by_home: dict[str, dict[object, list[int]]] = {}
        self._needs = {
            position: [self._dependency(skill, name) for name in skill.dependencies]
            for position, skill in enumerate(self.skills)
            if skill.dependencies
        }
        self._refuse_cycles()

    def revised(
        self, skills: Sequence[Skill] | None = None, *, core: Iterable[str] = (), hidden: Iterable[str] = ()
    ) -> "Catalogue":
        """A copy with other skills, or more core or hidden names. It keeps what went wrong in reading this one."""
        return Catalogue(
            self.skills if skills is None else skills,
            core=core,
            problems=self.problems,
            stale_overlay=self.stale_overlay,
            hidden=[*self.hidden, *hidden],
        )

    @property
    def complete(self) -> bool:
        """Whether every file could be read."""
        return not self.problems

    def position(self, name: str, place: str = "") -> int:
        """Where the skill with this bare name, full name or alias is. `place` begins the error if there is none."""
        return self._names.position(name, place)

    def knows(self, name: str) -> bool:
        """Whether the name means one skill, or a hidden one."""
        return name in self.hidden or len(self._names.all_called(name)) == 1

    def with_dependencies(self, positions: Iterable[int]) -> list[int]:
        """The positions, then all that they need, nearest first, without repeats."""
        return _reached(positions, self._needs)

    def dependencies(self, name: str) -> list[Skill]:
        """The skills that must run just before this one."""
        return [self.skills[needed] for needed in self._needs.get(self.position(name), ())]

    def dependants(self, name: str) -> list[str]:
        """The names of the skills that need this one, directly or not."""
        needed_by = defaultdict[int, list[int]](list)
        for position, needs in self._needs.items():
            for needed in needs:
                needed_by[needed].append(position)
        return [self.skills[each].name for each in sorted(_reached([self.position(name)], needed_by)[1:])]

    def get(self, name: str, *, exactly: bool = False) -> Skill | None:
        """`exactly` leaves out the names that MCP hosts make of a skill's own."""
        return self[name] if (self._names.called_exactly if exactly else self._names.all_called)(name) else None

    def __getitem__(self, name: str) -> Skill:
        return self.skills[self.position(name)]

    def __contains__(self, name: str) -> bool:
        """Whether any skill goes by this name, even if several do."""
        return bool(self._names.all_called(name))

    def __iter__(self) -> Iterator[Skill]:
        return iter(self.skills)

    def __len__(self) -> int:
        return len(self.skills)

    def _dependency(self, skill: Skill, name: str) -> int:
        found = self._names.all_called(name)
        if not found:
            cause = "is hidden or excluded." if name in self.hidden else "is not in the catalogue."
            hint = "" if name in self.hidden else self._names.suggestion(name)
            raise SkillpickError(f'{skill.place}: skill "{skill.name}" depends on "{name}", which {cause}{hint}')
        # A name means the skill's own neighbour first, so that adding a source breaks no dependency.
        if name not in self._by_home:
            self._by_home[name] = homes = defaultdict[object, list[int]](list)
            for each in found:
                homes[self.skills[each].origin.file].append(each)
                homes[self.skills[each].origin.source].append(each)
        for home in (skill.origin.file, skill.origin.source):
            if len(near := self._by_home[name].get(home, [])) == 1:
                return near[0]
        return self.position(name, skill.place)

    def _refuse_cycles(self) -> None:
        try:
            TopologicalSorter(self._needs).prepare()
        except CycleError as error:
            cycle = [self.skills[position] for position in reversed(error.args[1])]
            chain = " -> ".join(some([skill.name for skill in cycle]))
            raise SkillpickError(f"{cycle[0].place}: dependency cycle: {chain}. Remove one of these.") from None


def _reached(positions: Iterable[int], links: Mapping[int, Sequence[int]]) -> list[int]:
    seen = dict.fromkeys(positions)
    found = list(seen)
    for position in found:
        for linked in links.get(position, ()):
            if linked not in seen:
                seen[linked] = None
                found.append(linked)
    return found
