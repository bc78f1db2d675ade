"""Learning from examples: kernel ridge regression, in closed form.

The kernel compares a request with at most `LANDMARKS` texts by meaning, wording and shared terms. With more
examples than that, all of them still shape the fit (Nyström's method), so a route costs the same, and fitting
takes time and memory in proportion to their number.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from skillpick.index.arrays import Floats, Integers, highest, unit
from skillpick.index.keywords import Counts, KeywordIndex
from skillpick.router.evidence import EXCLUDED, Evidence
from skillpick.router.reading import Query

LANDMARKS = 2304
_AXES = 192
_DEPTH_WEIGHTS = (1.0, 0.4)
_TERM_WEIGHT = 0.2
_RIDGE = 0.015
_SHORTLIST = 24
_OUTSIDE_BIAS = 0.15
_CHUNK = 2048

# How much of a skill's score the learner decides: nothing without examples, up to _FULL_SAY with many.
# Its predictions, lifted a little, span what cosines do, so skills with and without examples compete on one scale.
_FULL_SAY = 0.9
_EXAMPLES_FOR_HALF_SAY = 4.0
_LIFT = 0.05
_LANDMARKS_A_SKILL = 4

OUTSIDE = -1
"""The label of an example that expects nothing, and its row among the weights."""


class Row(NamedTuple):
    query: Query
    labels: tuple[int, ...]
    """Positions of skills, or OUTSIDE. With none, the text only shows what the taught skills are not."""

    @property
    def skills(self) -> list[int]:
        return [label for label in self.labels if label != OUTSIDE]


@dataclass(frozen=True)
class Kernel:
    centre: Floats
    axes: Floats
    landmarks: Floats
    terms: KeywordIndex

    @classmethod
    def around(cls, landmarks: Sequence[Query]) -> Self:
        vectors = np.array([query.vectors for query in landmarks])
        centre = vectors.mean(axis=0)
        weights = np.array(_DEPTH_WEIGHTS[: len(centre)], np.float32)
        scale = np.sqrt(weights / (weights.sum() + _TERM_WEIGHT)).repeat(centre.shape[1])
        flat = unit(vectors - centre).reshape(len(vectors), -1) * scale
        axes = np.ascontiguousarray(np.linalg.eigh(flat.T @ flat)[1].T[-_AXES:])
        terms = KeywordIndex.tf_idf(Counts.of(query.terms for query in landmarks))
        return cls(centre, axes * scale, flat @ axes.T, terms)

    def row(self, query: Query) -> Floats:
        # vecdot, not @: the threads of BLAS would fight those of the encoder.
        point = np.vecdot(self.axes, unit(query.vectors - self.centre).ravel())
        return self._finished(np.vecdot(self.landmarks, point), self.terms.cosine(query.terms))

    def rows(self, queries: Sequence[Query]) -> Floats:
        flat = unit(np.array([query.vectors for query in queries]) - self.centre).reshape(len(queries), -1)
        shared = np.array([self.terms.cosine(query.terms) for query in queries])
        return self._finished(flat @ self.axes.T @ self.landmarks.T, shared).astype(np.float64)

    def _finished(self, products: Floats, shared_terms: Floats) -> Floats:
        total = sum(_DEPTH_WEIGHTS[: len(self.centre)]) + _TERM_WEIGHT
        products += shared_terms * (_TERM_WEIGHT / total)
        products -= 1
        return np.exp(products, out=products)


@dataclass(frozen=True)
class Learner:
    kernel: Kernel
    weights: Floats
    """A row for each taught skill, then one for OUTSIDE."""
    row_of: Integers
    """For each skill, and then for OUTSIDE."""
    say: Floats
    """For each skill."""
    outside_bias: float
    """Where few skills have examples, any request looks somewhat like the only requests seen: those out of scope."""

    def revise(self, evidence: Evidence, query: Query) -> Evidence:
        likeness = self.kernel.row(query)
        return self.blend(evidence, lambda rows: np.vecdot(self.weights[rows], likeness))

    def blend(self, evidence: Evidence, predict: Callable[[Integers], Floats]) -> Evidence:
        shortlist = highest(evidence.scores, _SHORTLIST)
        predicted = predict(self.row_of[np.concatenate([shortlist, _ONLY_OUTSIDE])])
        # The learner weighs the terms itself, so the description's keywords fade faster than its meaning.
        rest = 1 - self.say
        scores = rest * (evidence.similarity + rest * evidence.keywords)
        scores[shortlist] += self.say[shortlist] * (predicted[:-1] + _LIFT)
        scores[evidence.scores == EXCLUDED] = EXCLUDED
        return Evidence(scores, evidence.similarity, evidence.keywords, float(predicted[-1]) - self.outside_bias)


_ONLY_OUTSIDE = np.array([OUTSIDE])


def learn(rows: Sequence[Row], examples: Floats, held_out: Sequence[int]) -> tuple[Learner, Floats]:
    """The learner, and what it would predict for each row in `held_out` had it never seen that row.

    `examples` counts them for each skill.
    """
    taught = np.flatnonzero(examples)
    row_of = np.full(len(examples) + 1, len(taught))
    row_of[taught] = np.arange(len(taught))
    landmarks = [row.query for row in _spread(rows)[:LANDMARKS]]
    kernel = Kernel.around(landmarks)

    between = kernel.rows(landmarks)
    system = _RIDGE * (between + between.T) / 2 + 1e-6 * np.eye(len(landmarks))
    sums = np.zeros((len(taught) + 1, len(landmarks)))
    for start in range(0, len(rows), _CHUNK):
        chunk = rows[start : start + _CHUNK]
        likeness = kernel.rows([row.query for row in chunk])
        system += likeness.T @ likeness
        for row, each in zip(chunk, likeness, strict=True):
            for label in row.labels:
                sums[row_of[label]] += each

    left_out = kernel.rows([rows[index].query for index in held_out]) if held_out else between[:0]
    weights, pulls = np.split(np.linalg.solve(system, np.concatenate([sums, left_out]).T).T, [len(sums)])
    leverage = np.vecdot(left_out, pulls).clip(max=0.999)
    predictions = left_out @ weights.T
    for prediction, index, own in zip(predictions, held_out, leverage, strict=True):
        prediction[row_of[list(rows[index].labels)]] -= own
        prediction /= 1 - own

    # With too few landmarks for each skill, the kernel cannot tell the skills apart.
    capacity = min(1, LANDMARKS / (_LANDMARKS_A_SKILL * max(1, len(taught))))
    say = capacity * _FULL_SAY * examples / (examples + _EXAMPLES_FOR_HALF_SAY)
    bias = _OUTSIDE_BIAS * (1 - len(taught) / len(examples)) if sums[OUTSIDE].any() else 0.0
    return Learner(kernel, np.ascontiguousarray(weights, np.float32), row_of, say.astype(np.float32), bias), predictions


def _spread(rows: Sequence[Row]) -> list[Row]:
    """Shuffled, then dealt out in rounds, so that any start of the list covers the labels evenly."""
    dealt = Counter[tuple[int, ...]]()

    def round_of(row: Row) -> int:
        dealt[row.labels] += 1
        return dealt[row.labels]

    return sorted((rows[index] for index in np.random.default_rng(0).permutation(len(rows))), key=round_of)
