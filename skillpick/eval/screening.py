"""Which cases are evidence: each counts once, and none that the router has already seen."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from skillpick.errors import SkillpickError
from skillpick.eval.copies import Originals, Words, is_distinctive, wording
from skillpick.eval.result import Result
from skillpick.router.models import Tuning
from skillpick.router.query.identity import Identity, bare, digest, identity
from skillpick.router.router import Router
from skillpick.skills.case import Case, Message

Finder = Callable[[str], tuple[Case, ...]]

_TEXTS_REMEMBERED = 200_000


class Leak(NamedTuple):
    """A case that the router has seen."""

    case: Case
    copy: str
    """The text in which it saw it."""

    @property
    def verbatim(self) -> bool:
        return bare(self.case.request) in bare(self.copy)

    def to_dict(self) -> dict[str, str]:
        return {"request": self.case.request, "place": self.case.place, "copy": self.copy}


@dataclass(frozen=True)
class Screened:
    cases: list[Case]
    """A request that was given different labels is here with each; `once` then counts it once."""
    fitted: list[Leak]
    distinct: int
    """The number of different requests, those in `fitted` included."""
    duplicates: int
    copies: frozenset[str]
    """Every text that gave a case away."""


def screen(cases: Sequence[Case], *routers: Router) -> Screened:
    groups: dict[Identity, dict[object, Case]] = {}
    for case in cases:
        by_label = groups.setdefault(identity(case.request, case.history), {})
        label = frozenset(case.expected), case.needs_all
        by_label[label] = _merged(by_label[label], case) if label in by_label else case
    requests = {key: next(iter(by_label.values())) for key, by_label in groups.items()}
    copies = _copies(requests, routers)
    unseen = [case for key, by_label in groups.items() if key not in copies for case in by_label.values()]
    fitted = [_closest(case, copies[key]) for key, case in requests.items() if key in copies]
    return Screened(unseen, fitted, len(groups), len(cases) - len(groups), frozenset(chain(*copies.values())))


def without(router: Router, copies: frozenset[str]) -> Router:
    """The router as it would be if it had never seen these texts."""
    training, settings, seen = router.training, router.settings, set(map(bare, copies))

    def is_new(text: str) -> bool:
        return bare(text) not in seen

    training = replace(
        training,
        examples=tuple(case for case in training.examples if is_new(case.request)),
        calibration=tuple(case for case in training.calibration if is_new(case.request)),
        traffic=tuple(filter(is_new, training.traffic)),
    )
    skills = [
        skill.revised(
            description=skill.description if is_new(skill.description) else "",
            scenarios=tuple(filter(is_new, skill.scenarios)),
        )
        for skill in router.catalogue
    ]
    catalogue = router.catalogue.revised(skills)
    if (tuning := Tuning.of(settings.model)) and not set(tuning.requests).isdisjoint(map(digest, copies)):
        settings = settings.model_copy(update={"model": tuning.original if tuning.alone else None})
    try:
        return Router(catalogue, settings, training)
    except SkillpickError:  # Too few calibration cases are left to reach a target.
        return Router(
            catalogue, settings.model_copy(update={"target_precision": None, "target_recall": None}), training
        )


def _closest(case: Case, copies: Iterable[str]) -> Leak:
    return max((Leak(case, copy) for copy in copies), key=lambda leak: leak.verbatim)


def _copies(cases: Mapping[Identity, Case], routers: Sequence[Router]) -> dict[Identity, list[str]]:
    """For each case that a router has seen, the texts that gave it away."""
    learnt = {identity(request, history): request for router in routers for request, history in _learnt(router)}
    found = {key: [request] for key, request in learnt.items() if key in cases}
    for tuning in filter(None, (Tuning.of(router.settings.model) for router in routers)):
        found |= {key: [it.request] for key, it in cases.items() if tuning.saw(it.request, it.history)}

    conversations = defaultdict[Words, dict[Identity, Identity]](dict)
    for key, case in cases.items():
        conversations[wording(case.request)][key[1:]] = key
    inexact = {key: request for key, request in learnt.items() if key not in cases}
    for original, copy, history in _near_copies(tuple(case.request for case in cases.values()), inexact, routers):
        keys = conversations[wording(original.request)]
        # In another conversation, "yes please" is another request.
        histories = ((history, ()) if history else keys) if is_distinctive(original.request) else (history,)
        for key in filter(None, map(keys.get, histories)):
            found.setdefault(key, []).append(copy)
    return found


def _near_copies(
    cases: tuple[str, ...], requests: Mapping[Identity, str], routers: Sequence[Router]
) -> Iterator[tuple[Case, str, Identity]]:
    """Each case with a text that copies it, and the history of that text."""
    copied_by, quoted_in = _finders(cases)
    for key, request in requests.items():
        yield from ((original, request, key[1:]) for original in copied_by(request))
    for description in dict.fromkeys(skill.description for router in routers for skill in router.catalogue):
        yield from ((original, description, ()) for original in quoted_in(description))


@lru_cache(2)
def _finders(cases: tuple[str, ...]) -> tuple[Finder, Finder]:
    """Of the cases that a text copies, and of those that it quotes.

    They remember their answers, since a service screens the same cases against nearly the same texts at each change:
    all the cases for its gate, and the unseen ones for its baseline.
    """
    originals = Originals(Case.model_construct(request=request, expected=()) for request in cases)
    remembered = lru_cache(_TEXTS_REMEMBERED)
    return (
        remembered(lambda text: tuple(filter(None, [originals.copied_by(text), *originals.quoted_in(text)]))),
        remembered(lambda text: tuple(originals.quoted_in(text))),
    )


def _learnt(router: Router) -> Iterator[tuple[str, Sequence[Message]]]:
    """Traffic counts too: its labels are not read, but the router has been drawn towards those very requests."""
    training = router.training
    yield from ((case.request, case.history) for case in training.examples + training.calibration)
    yield from ((request, ()) for request in training.traffic)
    yield from ((scenario, ()) for skill in router.catalogue for scenario in skill.scenarios)


def once(results: Iterable[Result]) -> dict[Identity, Result]:
    """The worst result of each request, so that listing it under every label earns nothing."""
    worst: dict[Identity, Result] = {}
    for result in results:
        key = identity(result.case.request, result.case.history)
        other = worst.setdefault(key, result)
        if (result.right, result.recalled, result.top1) < (other.right, other.recalled, other.top1):
            worst[key] = result
    return worst


def _merged(one: Case, other: Case) -> Case:
    """The order of the rows has no say in which wording is routed, or under which tags."""
    best = min(one, other, key=lambda case: (case.labelled_by != "person", case.labelled_by == "model", case.request))
    return best if one.tags == other.tags else best.model_copy(update={"tags": tuple({*one.tags, *other.tags})})
