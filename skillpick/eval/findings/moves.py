"""Which cases a change fixed, and which it broke."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple, Self, get_args

from skillpick.eval.evaluation import Evaluation
from skillpick.eval.gate.regression import How, how_worse
from skillpick.eval.result import Result
from skillpick.eval.screening import once


class Move(NamedTuple):
    before: Result
    after: Result
    how: How | None
    """In what way it got worse, as the gate words it."""

    def to_dict(self) -> dict[str, Any]:
        case, expected = self.after.case, self.after.expected
        moved = {"before": self.before.got, "after": self.after.got}
        avoided = {"not_expected": self.after.avoided} if self.after.avoided else {}
        return {"request": case.request, "expected": expected, **avoided, **moved, "place": case.place}


class Moves(NamedTuple):
    """Of the cases that both evaluations have."""

    fixed: list[Move]
    broken: list[Move]
    """They were right and are now wrong."""
    weakened: list[Move]
    """As right or wrong as before, yet worse for a caller: no longer selected or offered, or now selected wrongly."""

    @classmethod
    def between(
        cls, before: Evaluation, after: Evaluation, is_right: Callable[[Result], bool] = attrgetter("right")
    ) -> Self:
        """In each list, the worst harm comes first."""
        old, moves = once(before.results), cls([], [], [])
        pairs = ((old[key], result) for key, result in once(after.results).items() if key in old)
        for move in sorted((Move(*pair, how_worse(*pair)) for pair in pairs), key=_harm):
            if is_right(move.before) != is_right(move.after):
                (moves.fixed if is_right(move.after) else moves.broken).append(move)
            elif move.how:
                moves.weakened.append(move)
        return moves


def _harm(move: Move) -> tuple[int, float]:
    return (*get_args(How), None).index(move.how), -move.after.confidence
