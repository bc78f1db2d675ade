"""Skills that cases expect and the catalogue lacks."""

from collections.abc import Iterable
from dataclasses import dataclass

from skillpick.skills.case import Case
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.names import suggestion


@dataclass(frozen=True)
class Unknown:
    """Worded only when it is shown: a file with the wrong column has thousands, and finding a near name is slow."""

    name: str
    place: str
    catalogue: Catalogue

    def __str__(self) -> str:
        if self.name in self.catalogue.hidden:
            fix = "Bring it back, or relabel the case."
            return f'{self.place}: the skill "{self.name}" is hidden, excluded or retired. {fix}'
        hint = suggestion(self.name, [skill.name for skill in self.catalogue])
        return f'{self.place}: there is no skill "{self.name}" in the catalogue.{hint}'


def unknown_skills(catalogue: Catalogue, cases: Iterable[Case]) -> dict[str, Unknown]:
    """Each at the first case that has it. A name that could be several skills is an error."""
    places: dict[str, str] = {}
    for case in cases:
        for name in case.expected:
            places.setdefault(name, case.place or f'the case "{case.request:.60}"')
    unknown = {}
    for name, place in places.items():
        if name in catalogue:
            catalogue.position(name, place)
        else:
            unknown[name] = Unknown(name, place, catalogue)
    return unknown
