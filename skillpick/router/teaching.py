"""Adding examples to a ranker, and finding out how it does on examples that it has not seen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, Mask, highest, unit
from skillpick.router.evidence import Evidence, Schooling
from skillpick.router.learner import LANDMARKS, Learner, Row, learn
from skillpick.router.ranker import Ranker
from skillpick.router.reading import Query
from skillpick.router.traffic import sharpened
from skillpick.skills.skill import Skill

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
    skills: Sequence[Skill]
    described: Callable[[Sequence[Skill]], list[Query]]
    """Gives their descriptions, as if these were requests."""
    unrelated: Sequence[Query]
    examples: Sequence[Row]

    def teach(self, ranker: Ranker) -> tuple[Ranker, Iterable[HeldOut]]:
        """The held-out examples are scored only as they are read."""
        if not self.examples:
            return ranker, []
        sums = _DESCRIPTION_WEIGHT * ranker.vectors.main
        for row in self.examples:
            sums[row.skills] += row.query.vectors[0]
        rows = self._learnable(self.examples)
        sample = _sample(rows)
        learner, predictions = self._learn(rows, sample)
        counts = self._counts(self.examples)
        vectors = _levelled(ranker.vectors.main, sums, taught=counts > 0)
        schooling = np.where(counts >= _ENOUGH_EXAMPLES, Schooling.EXAMPLES, ranker.schooling)
        ranker = replace(ranker, vectors=ranker.vectors.with_main(vectors), learner=learner, schooling=schooling)

        def held_out(row: Row, predicted: Floats) -> HeldOut:
            evidence, vector, own = ranker.retrieve(row.query), row.query.vectors[0], row.skills
            evidence.similarity[own] = ranker.similarity(unit(sums[own] - vector) @ vector)
            evidence.scores[own] = evidence.similarity[own] + evidence.keywords[own]
            return HeldOut(row, learner.blend(evidence, lambda rows: predicted[rows]))

        return ranker, map(held_out, (rows[index] for index in sample), predictions)

    def sharpen(self, ranker: Ranker, traffic: Sequence[Query]) -> Ranker:
        counts = self._counts(self.examples)
        ranker, guesses = sharpened(ranker, traffic, counts)
        # A guess may stand in for examples that a skill lacks, but never dilutes those that it has.
        guesses = [row for row in guesses if not counts[row.skills].any()]
        if not guesses:
            return ranker
        return replace(ranker, learner=self._learn(self._learnable([*self.examples, *guesses]), [])[0])

    def _learnable(self, rows: Sequence[Row]) -> list[Row]:
        """The learner has a weight for each skill and landmark, so it takes only the skills with the most examples."""
        kept = set(highest(self._counts(rows), LANDMARKS).tolist())
        return [row for row in rows if kept.issuperset(row.skills)]

    def _learn(self, rows: Sequence[Row], held_out: list[int]) -> tuple[Learner, Floats]:
        counts = self._counts(rows)
        positions = worth_describing(counts > 0)
        queries = self.described([self.skills[position] for position in positions])
        descriptions = [Row(each, (at,) if counts[at] else ()) for at, each in zip(positions, queries, strict=True)]
        return learn([*rows, *descriptions, *(Row(each, ()) for each in self.unrelated)], counts, held_out)

    def _counts(self, rows: Sequence[Row]) -> Floats:
        labels = np.array([label for row in rows for label in row.skills], int)
        return np.bincount(labels, minlength=len(self.skills)).astype(np.float32)


def worth_describing(taught: Mask) -> list[int]:
    """The skills whose descriptions are learnt from: those with examples, then a sample of the others."""
    untaught = np.flatnonzero(~taught).tolist()
    return [*np.flatnonzero(taught).tolist(), *untaught[:: 1 + len(untaught) // _MOST_UNTAUGHT]]


def _sample(rows: Sequence[Row]) -> list[int]:
    """Examples that expect nothing are rare, and each tells much about scope, so they get a share of their own."""
    shuffled: list[int] = np.random.default_rng(0).permutation(len(rows)).tolist()
    inside = [index for index in shuffled if rows[index].skills]
    outside = [index for index in shuffled if not rows[index].skills]
    return inside[:_MOST_HELD_OUT] + outside[: _MOST_HELD_OUT // 5]


def _levelled(before: Floats, sums: Floats, taught: Mask) -> Floats:
    """Examples also lend a skill the sound of a request, even its language. The other skills get some of that too."""
    moved = unit(sums[taught])
    # Among few skills, the average move is their subject rather than that sound.
    usual_move = (moved.sum(axis=0) - before.sum(axis=0, where=taught[:, None])) / (len(moved) + 10)
    after = unit(before + _SHARED_MOVE * usual_move)
    after[taught] = moved
    return after
