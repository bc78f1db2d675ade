"""Adding examples to a ranker, and finding out how it does on examples that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, Mask, unit
from skillpick.router.evidence import Evidence, Schooling
from skillpick.router.learner import Learner, Row, learn
from skillpick.router.ranker import Ranker
from skillpick.router.reading import Query
from skillpick.router.traffic import sharpened

_DESCRIPTION_WEIGHT = 2.0
"""In examples."""
_ENOUGH_EXAMPLES = 3
_SHARED_MOVE = 0.5
_MOST_UNTAUGHT = 500
_MOST_HELD_OUT = 500


class HeldOut(NamedTuple):
    """An example as the ranker would see it, had it been taught all the others."""

    row: Row
    evidence: Evidence


@dataclass(frozen=True)
class Teacher:
    described: Sequence[Query]
    """Each skill's description, as if it were a request."""
    unrelated: Sequence[Query]
    examples: Sequence[Row]

    def teach(self, ranker: Ranker) -> tuple[Ranker, list[HeldOut]]:
        if not self.examples:
            return ranker, []
        sums = _DESCRIPTION_WEIGHT * ranker.vectors.main
        for row in self.examples:
            sums[row.skills] += row.query.vectors[0]
        sample = self._sample()
        learner, predictions = self._learn(self.examples, sample)
        counts = self._counts(self.examples)
        vectors = _levelled(ranker.vectors.main, unit(sums), taught=counts > 0)
        schooling = np.where(counts >= _ENOUGH_EXAMPLES, Schooling.EXAMPLES, ranker.schooling)
        ranker = replace(ranker, vectors=replace(ranker.vectors, main=vectors), learner=learner, schooling=schooling)

        def held_out(row: Row, predicted: Floats) -> HeldOut:
            evidence, vector, own = ranker.retrieve(row.query), row.query.vectors[0], row.skills
            evidence.similarity[own] = ranker.similarity(unit(sums[own] - vector) @ vector)
            evidence.scores[own] = evidence.similarity[own] + evidence.keywords[own]
            return HeldOut(row, learner.blend(evidence, lambda rows: predicted[rows]))

        return ranker, list(map(held_out, (self.examples[index] for index in sample), predictions))

    def sharpen(self, ranker: Ranker, traffic: Sequence[Query]) -> Ranker:
        counts = self._counts(self.examples)
        ranker, guesses = sharpened(ranker, traffic, counts)
        # A guess may stand in for examples that a skill lacks, but never dilutes those that it has.
        guesses = [row for row in guesses if not counts[row.skills].any()]
        return replace(ranker, learner=self._learn([*self.examples, *guesses], [])[0]) if guesses else ranker

    def _sample(self) -> list[int]:
        """Examples that expect nothing are rare, and each tells much about scope, so they get a share of their own."""
        shuffled: list[int] = np.random.default_rng(0).permutation(len(self.examples)).tolist()
        inside = [index for index in shuffled if self.examples[index].skills]
        outside = [index for index in shuffled if not self.examples[index].skills]
        return inside[:_MOST_HELD_OUT] + outside[: _MOST_HELD_OUT // 5]

    def _learn(self, rows: Sequence[Row], held_out: list[int]) -> tuple[Learner, Floats]:
        counts = self._counts(rows)
        untaught = np.flatnonzero(counts == 0)
        others = [self.described[position] for position in untaught[:: 1 + len(untaught) // _MOST_UNTAUGHT]]
        descriptions = [Row(self.described[position], (position,)) for position in np.flatnonzero(counts).tolist()]
        return learn([*rows, *descriptions, *(Row(each, ()) for each in (*others, *self.unrelated))], counts, held_out)

    def _counts(self, rows: Sequence[Row]) -> Floats:
        labels = np.array([label for row in rows for label in row.skills], int)
        return np.bincount(labels, minlength=len(self.described)).astype(np.float32)


def _levelled(before: Floats, after: Floats, taught: Mask) -> Floats:
    """Examples also lend a skill the sound of a request, even its language. The other skills get some of that too."""
    # Among few skills, the average move is their subject rather than that sound.
    usual_move = (after - before)[taught].sum(axis=0) / (int(taught.sum()) + 10)
    return np.where(taught[:, None], after, unit(before + _SHARED_MOVE * usual_move))
