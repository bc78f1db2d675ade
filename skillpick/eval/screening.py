"""Which cases are evidence: each counts once, and none that the router has already seen."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from skillpick.eval.result import Result
from skillpick.router.conversation import recent_turns
from skillpick.router.models import Tuning
from skillpick.router.router import Router
from skillpick.router.sameness import bare, digest
from skillpick.skills.case import Case, Message

Identity = tuple[str, ...]


def identity(request: str, history: Sequence[Message] = ()) -> Identity:
    """Equal for cases that differ only in case, spacing, punctuation or turns that the router does not read."""
    return (bare(request), *(bare(turn.text) for turn in recent_turns(history))) if history else (bare(request),)


def fitted_on(router: Router) -> set[Identity]:
    """Traffic counts too: its labels are not read, but the router has been drawn towards those very requests."""
    lessons = router.lessons
    unlabelled = (*lessons.traffic, *(text for skill in router.catalogue for text in skill.scenarios))
    labelled = {identity(case.request, case.history) for case in lessons.examples + lessons.calibration}
    return labelled | set(map(identity, unlabelled))


@dataclass(frozen=True)
class Screened:
    cases: list[Case]
    """A request that was given different labels is here with each; `once` then counts it once."""
    fitted: list[Case]
    distinct: int
    """The number of different requests, those in `fitted` included."""
    duplicates: int


def screen(cases: Sequence[Case], *routers: Router) -> Screened:
    seen = set[Identity]().union(*map(fitted_on, routers))
    tunings = filter(None, (Tuning.of(router.settings.model) for router in routers))
    tuned_on = {each for tuning in tunings for each in tuning.requests}
    fitted: dict[Identity, Case] = {}
    kept: dict[Identity, dict[object, Case]] = {}
    for case in cases:
        key = identity(case.request, case.history)
        if key in seen or (tuned_on and len(key) == 1 and digest(case.request) in tuned_on):
            fitted.setdefault(key, case)
            continue
        by_label, label = kept.setdefault(key, {}), (frozenset(case.expected), case.needs_all)
        by_label[label] = _merged(by_label[label], case) if label in by_label else case
    distinct = len(kept) + len(fitted)
    unseen = [case for by_label in kept.values() for case in by_label.values()]
    return Screened(unseen, list(fitted.values()), distinct, len(cases) - distinct)


def once(results: Iterable[Result]) -> dict[Identity, Result]:
    """The worst result of each request, so that listing it under every label earns nothing."""
    worst: dict[Identity, Result] = {}
    for result in results:
        key = identity(result.case.request, result.case.history)
        other = worst.setdefault(key, result)
        if (result.right, result.recalled) < (other.right, other.recalled):
            worst[key] = result
    return worst


def _merged(one: Case, other: Case) -> Case:
    """The order of the rows has no say in which wording is routed, or under which tags."""
    best = min(one, other, key=lambda case: (case.labelled_by != "person", case.labelled_by == "model", case.request))
    return best if one.tags == other.tags else best.model_copy(update={"tags": tuple({*one.tags, *other.tags})})
