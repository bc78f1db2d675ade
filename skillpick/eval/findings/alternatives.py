"""What other thresholds, values of k, modes and core skills would do on the same cases."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple, get_args

import numpy as np

from skillpick.eval.evaluation import DEEPEST_K, Evaluation
from skillpick.eval.offers import Offers
from skillpick.eval.stats import Rate, at_least
from skillpick.settings import Mode

PRECISION = 0.95
"""What a recommended threshold must show, unless the settings have a target."""
_THRESHOLDS = (0.0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98)
_KS = (1, 2, 3, 5, 10, DEEPEST_K)
_CORE_FROM_CASES, _CORE_FROM_SHARE = 3, 0.01


class Threshold(NamedTuple):
    threshold: float
    select_precision: float | None
    coverage: float
    current: bool
    recommended: bool


class Offering(NamedTuple):
    mode: Mode
    k: int | None
    """None where the router chooses it for each request."""
    recall_at_k: float | None
    tokens: float
    """For a request, on average."""
    tokens_saved: float


class CoreSkill(NamedTuple):
    name: str
    core: bool
    deserved: bool
    cases: int
    rescued: int
    """The cases that get the skill only if it is core."""
    tokens: int


def thresholds(evaluation: Evaluation) -> list[Threshold]:
    """The lowest that reaches the precision with 95% certainty is recommended. A skill's own threshold stays."""
    router = evaluation.router
    own = {router.catalogue[name].name: value for name, value in router.settings.thresholds.items()}
    answered = [result for result in evaluation.results if result.decision != "none" and not result.avoided]
    confidence = np.array([result.confidence for result in answered])
    fixed = np.array([own.get(result.first, np.nan) for result in answered])
    right = np.array([result.top1 for result in answered], bool)

    current = router.threshold("")
    rates = {}
    for threshold in sorted({*_THRESHOLDS, current}):
        selected = confidence >= np.where(np.isnan(fixed), threshold, fixed)
        rates[threshold] = Rate(int(right[selected].sum()), int(selected.sum()))
    target = router.settings.target_precision or PRECISION
    best = next((threshold for threshold, rate in rates.items() if at_least(*rate) >= target), None)
    cases = evaluation.rates["coverage"].total or 1
    return [
        Threshold(each, rate.value, rate.total / cases, each == current, each == best) for each, rate in rates.items()
    ]


class Offerings:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._settings = evaluation.router.settings
        self._offering = cache(self._measured)

    def by_k(self) -> list[Offering]:
        mode: Mode = "semantic" if self._settings.mode == "semantic" else "tiered"
        return [self._offering(mode, k) for k in sorted({*_KS, self._settings.top_k or DEEPEST_K})]

    def by_mode(self) -> list[Offering]:
        # Without core skills, two of the modes are one.
        twin: dict[Mode, Mode] = {} if self._evaluation.router.catalogue.core else {"semantic": "tiered"}
        k = self._settings.top_k
        return [self._offering(twin.get(mode, mode), k)._replace(mode=mode) for mode in get_args(Mode)]

    def core_skills(self) -> list[CoreSkill]:
        """Those that are core, and those that deserve it: often needed, yet often missed by the ranking alone."""
        evaluation, catalogue = self._evaluation, self._evaluation.router.catalogue
        offers, rescued = Offers(catalogue, "semantic"), Counter[str]()
        # A case whose first match serves it needs no rescue, and those are most.
        for result in (each for each in evaluation.results if not each.served_by((each.first,))):
            if not result.served_by(offered := offers(result.ranked, result.k)):
                rescued.update(name for name in result.expected if result.served_by([*offered, name]))
        least = max(_CORE_FROM_CASES, _CORE_FROM_SHARE * evaluation.rates["top1"].total)
        found = [
            CoreSkill(
                skill.name,
                skill.core,
                deserved=rescued[skill.name] >= least,
                cases=len(evaluation.by_skill.get(skill.name, ())),
                rescued=rescued[skill.name],
                tokens=evaluation.tokens.each[skill.name],
            )
            for skill in catalogue
            if skill.core or rescued[skill.name] >= least
        ]
        return sorted(found, key=lambda each: -each.rescued)

    def _measured(self, mode: Mode, k: int | None) -> Offering:
        """Without a k, each case has as many as the router offered it."""
        evaluation = self._evaluation
        offers = Offers(evaluation.router.catalogue, mode)
        offered: Sequence[Collection[str]] = [offers(result.ranked, k or result.k) for result in evaluation.results]
        hits = sum(result.served_by(names) for result, names in zip(evaluation.results, offered, strict=True))
        tokens = evaluation.tokens.mean(offered)
        return Offering(
            mode, k, Rate(hits, evaluation.rates["top1"].total).value, tokens, evaluation.tokens.saved(tokens)
        )
