"""The thresholds at which the calibration cases meet a target of precision or recall."""

from dataclasses import dataclass
from math import ceil, floor
from typing import Self

import numpy as np

from skillpick.errors import SkillpickError
from skillpick.index.arrays import Floats, Mask
from skillpick.router.parameters import Calibration

_Z = 1.645
"""One-sided 95%."""


@dataclass(frozen=True)
class CalibrationResults:
    """How the router did on each calibration case."""

    confidence: Floats
    right: Mask
    needed: Floats
    """For each case in scope, the softmax probability down to which skills had to be offered; 0 if out of reach."""

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        columns = ((part.confidence, part.right, part.needed) for part in parts)
        return cls(*map(np.concatenate, zip(*columns, strict=True)))

    def select_threshold(self, precision: float) -> float:
        """The lowest confidence at which selects are that precise, by the Wilson lower bound at 95%."""
        fewest = ceil(_Z**2 * precision / (1 - precision))
        _require(len(self.right), fewest, f"target_precision = {precision:g}")
        order = np.argsort(-self.confidence, kind="stable")
        selects = np.arange(1, len(order) + 1)
        rate = np.cumsum(self.right[order]) / selects
        margin = _Z * np.sqrt(rate * (1 - rate) / selects + _Z**2 / (4 * selects**2))
        at_least = (rate + _Z**2 / (2 * selects) - margin) / (1 + _Z**2 / selects)
        if not (reached := np.flatnonzero(at_least >= precision)).size:
            raise SkillpickError(
                f"no threshold reaches target_precision = {precision:g} on these {len(order)} calibration cases: the "
                f"most they show is {floor(at_least.max() * 100) / 100}. Add cases or examples, or lower the target."
            )
        return float(self.confidence[order[reached[-1]]])

    def offer_threshold(self, recall: float) -> float:
        """The softmax probability from which to offer skills for that recall, by split conformal prediction."""
        _require(len(self.needed), ceil(round(recall / (1 - recall), 6)), f"target_recall = {recall:g}")
        misses = floor(round((len(self.needed) + 1) * (1 - recall), 6)) - 1
        if not (least := float(np.sort(self.needed)[misses])):
            raise SkillpickError(
                f"target_recall = {recall:g} is out of reach: the best {Calibration.max_offered} skills hold the right "
                f"one for {np.mean(self.needed > 0):.1%} of the calibration cases. Add examples, or lower the target."
            )
        return least


def _require(cases: int, fewest: int, target: str) -> None:
    if cases < fewest:
        raise SkillpickError(
            f"{target} needs at least {fewest} calibration cases, and there are {cases} (repeats and examples do not "
            "count). Label more and pass them with --calibrate, or lower the target."
        )
