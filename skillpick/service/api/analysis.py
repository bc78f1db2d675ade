"""What to fix first in the live revision, by the settings' cases."""

from typing import Annotated, Self

from fastapi import Query, Request

from skillpick.eval.findings.analysis import Analysis, Standing
from skillpick.live.effect import Documented, RoutedCase
from skillpick.live.gate import measured, scores
from skillpick.live.release import Release
from skillpick.service.api.common import ADMIN, Answer, Limit, Offset, Page, SkillName, endpoints
from skillpick.service.api.evaluations import Scores
from skillpick.service.state import release_of

api = endpoints("analysis")

_MOST_RIVALS = 5


class Overview(Answer, Scores):
    floor: float
    """The least accuracy that the gate accepts."""
    misses: int
    """How many cases go wrong."""


class Rival(Documented):
    skill: str | None
    """Null stands for no skill."""
    misses: int
    """How many cases went that way."""


class RankedSkill(Documented):
    name: str
    """As the catalogue or, if the skill is missing, the cases name it."""
    description: str | None
    """Null if the catalogue has no such skill."""
    cases: int
    """How many cases expect it."""
    lost: int
    """How many of those go wrong."""
    taken: int
    """How many other cases go to it."""
    loses_to: list[Rival]
    """Where the lost cases go: the five commonest."""
    takes_from: list[Rival]
    """Where the taken cases should go: the five commonest."""

    @classmethod
    def of(cls, standing: Standing, release: Release) -> Self:
        def rivals(counts: list[tuple[str | None, int]]) -> list[Rival]:
            return [Rival(skill=name, misses=count) for name, count in counts[:_MOST_RIVALS]]

        skill = release.find(standing.skill)
        return cls(
            name=standing.skill,
            description=skill and skill.description,
            cases=standing.cases,
            lost=len(standing.lost),
            taken=len(standing.taken),
            loses_to=rivals(standing.loses_to),
            takes_from=rivals(standing.takes_from),
        )


class RankedSkills(Page):
    skills: list[RankedSkill]
    """Those with a part in the most misses first."""


class RankedSkillAnswer(Answer):
    skill: RankedSkill
    """Its counts are 0 if it has no part in a miss."""


class Pair(Documented):
    one: str
    """The skill that loses more."""
    other: str
    """The skill that it is confused with."""
    one_loses: int
    """How many cases of `one` go to `other`."""
    other_loses: int
    """How many cases of `other` go to `one`."""


class Pairs(Page):
    pairs: list[Pair]
    """Those with the most misses between them first."""


class Misses(Page):
    misses: list[RoutedCase]
    """The surest mistakes first."""


@api.get("/analysis", summary="Read how the live revision does at the gate", dependencies=ADMIN)
def read_overview(request: Request) -> Overview:
    """The first of these calls after a change routes all the cases. The others reuse that."""
    release = release_of(request)
    verdict, floor = measured(release).verdict, release.settings.gate.accuracy_floor
    return Overview(**scores(verdict), floor=floor, misses=len(verdict.evaluation.failures))


@api.get("/analysis/skills", summary="Rank the skills by the cases that they lose and take", dependencies=ADMIN)
def rank_skills(request: Request, offset: Offset = 0, limit: Limit = 100) -> RankedSkills:
    release, ranked = release_of(request), _analysis(request).skills
    page = [RankedSkill.of(each, release) for each in ranked[offset : offset + limit]]
    return RankedSkills(revision=release.revision, total=len(ranked), skills=page)


@api.get("/analysis/skills/{name:path}", summary="Read what one skill loses and takes", dependencies=ADMIN)
def read_standing(name: SkillName, request: Request) -> RankedSkillAnswer:
    release, standing = release_of(request), _standing(request, name)
    return RankedSkillAnswer(revision=release.revision, skill=RankedSkill.of(standing, release))


@api.get("/analysis/pairs", summary="List the skills that are confused with each other", dependencies=ADMIN)
def list_pairs(request: Request, offset: Offset = 0, limit: Limit = 100) -> Pairs:
    pairs = _analysis(request).pairs
    page = [
        Pair(one=one, other=other, one_loses=len(one_loses), other_loses=len(other_loses))
        for one, other, one_loses, other_loses in pairs[offset : offset + limit]
    ]
    return Pairs(revision=release_of(request).revision, total=len(pairs), pairs=page)


@api.get("/analysis/misses", summary="List the cases that go wrong", dependencies=ADMIN)
def list_misses(
    request: Request,
    lost_by: Annotated[str | None, Query(description="Only those that should have gone to this skill.")] = None,
    taken_by: Annotated[str | None, Query(description="Only those that went to this skill.")] = None,
    offset: Offset = 0,
    limit: Limit = 100,
) -> Misses:
    misses = _analysis(request).misses if lost_by is None else _standing(request, lost_by).lost
    if taken_by is not None:
        taken = set(map(id, _standing(request, taken_by).taken))
        misses = [miss for miss in misses if id(miss) in taken]
    page = list(map(RoutedCase.of, misses[offset : offset + limit]))
    return Misses(revision=release_of(request).revision, total=len(misses), misses=page)


def _analysis(request: Request) -> Analysis:
    return measured(release_of(request)).analysis


def _standing(request: Request, name: str) -> Standing:
    """A case may expect a skill that the catalogue lacks."""
    skill = release_of(request).find(name)
    return _analysis(request).standing(skill.name if skill else name)
