"""Routing labelled requests, and measuring how it went."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from time import perf_counter
from typing import Any

import numpy as np

from skillpick.errors import SkillpickError
from skillpick.eval import metrics
from skillpick.eval.offers import Offers, Tokens
from skillpick.eval.result import Result
from skillpick.eval.stats import Rate
from skillpick.eval.unknown import unknown_skills
from skillpick.router.query.language import detect_language
from skillpick.router.route import Route
from skillpick.router.router import Router, checked
from skillpick.skills.case import Case
from skillpick.skills.catalogue import Catalogue

DEEPEST_K = 20
_CHUNK = 8000
_TIMED_SHARE, _FEWEST_TIMED, _MOST_TIMED = 0.02, 30, 500
_TIMING_SECONDS = 2


class Evaluation:
    """Each figure is worked out when it is first asked for."""

    def __init__(self, router: Router, results: list[Result]) -> None:
        self.router = router
        self.results = results
        self.tokens = Tokens(router)

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """As at the top of `skillpick eval --json`."""
        return self.shares | {
            "ece": metrics.ece(self.results),
            "tokens_saved": self.tokens_saved(self.results),
            "cases": len(self.results),
            "latency_ms": self.latency_ms,
        }

    @cached_property
    def rates(self) -> dict[str, Rate]:
        return metrics.rates(self.results)

    @property
    def shares(self) -> dict[str, float | None]:
        """The value of each rate."""
        return {name: rate.value for name, rate in self.rates.items()}

    @cached_property
    def failures(self) -> list[Result]:
        return [result for result in self.results if not result.right]

    @cached_property
    def by_skill(self) -> dict[str, list[Result]]:
        return metrics.by_skill(self.results)

    @cached_property
    def by_tag(self) -> dict[str, list[Result]]:
        return metrics.by_tag(self.results)

    @cached_property
    def uncovered(self) -> list[str]:
        """The skills that no case expects."""
        return [skill.name for skill in self.router.catalogue if skill.name not in self.by_skill]

    @property
    def tools_offered(self) -> float:
        """The mean number."""
        return sum(len(result.offered) for result in self.results) / len(self.results)

    def tokens_saved(self, results: Sequence[Result]) -> float:
        return self.tokens.saved(self.tokens.mean([result.offered for result in results]))

    @cached_property
    def latency_ms(self) -> dict[str, float]:
        """Of single, uncached calls on a sample of the cases. No second opinion is bought for them."""
        router = _with(self.router, second_opinion=None)
        times: list[float] = []
        count = min(max(int(_TIMED_SHARE * len(self.results)), _FEWEST_TIMED), _MOST_TIMED)
        for index in np.random.default_rng(0).permutation(len(self.results))[: count + 1]:
            case, start = self.results[index].case, perf_counter()
            router.route(case.request, history=case.history)
            times.append(perf_counter() - start)
            if sum(times[1:]) > _TIMING_SECONDS:
                break
        # The first call pays for starting the model.
        p50, p99 = np.percentile(times[1:] or times, [50, 99]) * 1000
        return {"p50": float(p50), "p99": float(p99)}


def evaluate(router: Router, cases: Sequence[Case], *, allow_unknown: bool = False) -> Evaluation:
    """A case that expects a skill which the catalogue lacks is an error; with `allow_unknown`, a failure."""
    if not cases:
        raise SkillpickError("there are no cases to measure.")
    for case in cases:
        try:
            checked(case.request, None)
        except SkillpickError as error:
            raise SkillpickError(f"{case.place}: {error}") from None
    if (unknown := unknown_skills(router.catalogue, cases)) and not allow_unknown:
        raise SkillpickError(str(next(iter(unknown.values()))))
    if any(detect_language(case.request, case.history) != "english" for case in cases):
        router.prepare(multilingual=True)  # Fails without the model, where routing would go on provisionally.
    return Evaluation(router, list(_results(router, cases)))


def _results(router: Router, cases: Sequence[Case]) -> Iterator[Result]:
    catalogue, settings = router.catalogue, router.settings
    offers = Offers(catalogue, settings.mode)
    positions = {skill.name: position for position, skill in enumerate(catalogue)}
    expected = {names: _as_named(catalogue, names) for names in {case.expected for case in cases}}

    # The order of matches depends on neither k nor the mode, so one deep pass serves every table.
    prober = _with(router, second_opinion=None, mode="tiered" if settings.mode == "tiered" else "semantic")
    deep = _routes(prober, cases, max(DEEPEST_K, settings.top_k or 0) + len(catalogue.core))
    # What these two settings do cannot be read off a ranking.
    real = _routes(router, cases, None) if settings.second_opinion or settings.target_recall else None
    for case, route in zip(cases, deep, strict=True):
        ranked = tuple([positions[match.name] for match in route.matches])
        k = router.policy.count(ranked, (match.confidence for match in route.matches), route.intents)
        offered = offers(ranked, k)
        if real:
            route = next(real)
            offered = offered if settings.mode == "full" else [skill.name for skill in route.offered]
        # There is no match if every skill is for the user alone.
        first, confidence = next(((each.name, each.confidence) for each in route.matches), ("", 0.0))
        yield Result(case, expected[case.expected], route.decision, first, confidence, offered, ranked, k)


def _routes(router: Router, cases: Sequence[Case], top_k: int | None) -> Iterator[Route]:
    for start in range(0, len(cases), _CHUNK):
        chunk = cases[start : start + _CHUNK]
        yield from router.route_many([c.request for c in chunk], top_k, [c.history for c in chunk], cache=True)


def _with(router: Router, **changes: object) -> Router:
    settings = router.settings.model_copy(update=changes)
    return router if settings == router.settings else Router(router.catalogue, settings, router.training)


def _as_named(catalogue: Catalogue, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(catalogue[name].name if name in catalogue else name for name in names))
