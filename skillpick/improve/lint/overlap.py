"""Skills that a request could not tell apart."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean

from skillpick.eval.content_words import content_words
from skillpick.improve.lint.finding import Finding, listed
from skillpick.index.pieces import passages
from skillpick.index.terms import spaced, terms
from skillpick.router.retrieve.scope import scoped
from skillpick.router.router import Router
from skillpick.skills.skill import Skill

LEAST_SIMILARITY = 0.65
"""Chosen with `scripts/bench lint SETS --on val`."""
_OPENING_BYTES = 400


def duplicates(skills: Iterable[Skill]) -> Iterator[Finding]:
    alike = defaultdict[tuple[str, ...], list[Skill]](list)
    for skill in skills:
        if wording := _wording(skill):
            alike[wording].append(skill)
    for first, *others in alike.values():
        if not others:
            continue
        merge = f'Merge them, or keep "{first.name}" and give {listed([each.name for each in others])} "hidden: true"'
        fix = f"{merge} in the overlay. If they do differ, say how in each description."
        problem = f'They have one description: "{first.description[:80]}"'
        yield Finding("duplicate", (first, *others), problem, fix, len(others))


def overlaps(
    router: Router, least: float = LEAST_SIMILARITY, among: Iterable[Skill] | None = None
) -> Iterator[Finding]:
    """Similar pairs in which each description, routed as a request, finds the other skill before any third."""
    catalogue = router.catalogue
    openings = {skill.name: _opening(skill) for skill in scoped(list(among or catalogue))}
    # Ranks and cosines, not confidences: those move with a team's calibration, and its skills are no more alike for it.
    rivals = {
        name: next((match.name for match in route.matches if match.name != name), name)
        for name, route in zip(openings, router.route_many(openings.values(), 2, cache=True, literal=True), strict=True)
    }
    for name, rival in rivals.items():
        if name < rival and rivals.get(rival) == name and not _is_settled(catalogue[name], catalogue[rival]):
            reasons = router.explain(openings[name], [rival]) + router.explain(openings[rival], [name])
            if (similarity := fmean(reason.similarity for reason in reasons)) >= least:
                yield _overlap(catalogue[name], catalogue[rival], similarity)


def neighbours(router: Router, skill: Skill, count: int = 5) -> list[Skill]:
    """The other skills that its description finds when it is routed as a request, the closest first."""
    (route,) = router.route_many([_opening(skill)], count + 1, cache=True, literal=True)
    return [match.skill for match in route.matches if match.name != skill.name][:count]


def _is_settled(one: Skill, other: Skill) -> bool:
    """Whether they are reported as duplicates, or told apart already."""
    return _wording(one) == _wording(other) != () or _points_to(one, other) or _points_to(other, one)


def _opening(skill: Skill) -> str:
    (skill,) = scoped([skill])
    return (passages(skill.description[: 4 * _OPENING_BYTES], _OPENING_BYTES) or [spaced(skill.bare_name)])[0]


def _wording(skill: Skill) -> tuple[str, ...]:
    return tuple(terms(" ".join([skill.description, *skill.scenarios, *skill.constraints])))


def _points_to(skill: Skill, other: Skill) -> bool:
    """Whether its author has already told a model when to take the other."""
    # A name such as "search" turns up in descriptions by chance.
    is_identifier = re.search(r"[_./-]|[a-z][A-Z]", other.bare_name) and other.bare_name != skill.bare_name
    said = " ".join([skill.description if is_identifier else "", *skill.constraints])
    return bool(re.search(rf"(?<![\w-]){re.escape(other.bare_name)}(?![\w-])", said, re.ASCII))


def _overlap(one: Skill, other: Skill, similarity: float) -> Finding:
    first, second = (content_words(f"{skill.bare_name} {_opening(skill)}") for skill in (one, other))
    problem = f"Each is the other's closest rival (similarity {similarity:.2f})."
    for which, mine, theirs in (("first", first, second), ("second", second, first)):
        if 0 < len(own := [word for stem, word in mine.items() if stem not in theirs]) <= 3:
            problem += f" Only the {which} says {listed(own)}."
    fix = (
        f'Open each description with what only it does, and give "{one.name}" the constraint '
        f'"For ..., use {other.name}." If they do one job, merge them.'
    )
    return Finding("overlap", (one, other), problem, fix, similarity)
