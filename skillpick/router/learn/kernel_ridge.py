"""A reranker learnt from examples: kernel ridge regression in closed form, with the Nyström approximation.

The kernel compares a request with a bounded number of landmark texts, by meaning, wording and shared terms. Further
examples still shape the fit, so a route costs the same, and fitting takes time and memory in step with their number.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from skillpick.index.arrays import Floats, Integers, highest, unit
from skillpick.index.keywords import Counts, KeywordIndex
from skillpick.router.parameters import Ridge
from skillpick.router.query.parsing import Query
from skillpick.router.retrieve.scores import EXCLUDED, Scores

OUT_OF_SCOPE = -1
"""The label of an example that expects nothing, and its row among the weights."""
_OUT_OF_SCOPE_ARRAY = np.array([OUT_OF_SCOPE])
_CHUNK = 2048


class Sample(NamedTuple):
    query: Query
    labels: tuple[int, ...]
    """Positions of skills, or OUT_OF_SCOPE. With none, the sample is a negative for all of them."""

    @property
    def skills(self) -> list[int]:
        return [label for label in self.labels if label != OUT_OF_SCOPE]


@dataclass(frozen=True)
class Kernel:
    """exp(similarity - 1), where the similarity mixes the cosines of centred embeddings, after PCA, and of TF-IDF."""

    centre: Floats
    components: Floats
    landmarks: Floats
    terms: KeywordIndex

    @classmethod
    def around(cls, landmarks: Sequence[Query]) -> Self:
        vectors = np.array([query.vectors for query in landmarks])
        centre = vectors.mean(axis=0)
        weights = np.array(Ridge.layer_weights[: len(centre)], np.float32)
        scale = np.sqrt(weights / (weights.sum() + Ridge.term_weight)).repeat(centre.shape[1])
        flat = unit(vectors - centre).reshape(len(vectors), -1) * scale
        components = np.ascontiguousarray(np.linalg.eigh(flat.T @ flat)[1].T[-Ridge.components :])
        terms = KeywordIndex.tf_idf(Counts.of(query.terms for query in landmarks))
        return cls(centre, components * scale, flat @ components.T, terms)

    def row(self, query: Query) -> Floats:
        # vecdot, not @: the threads of BLAS would compete with those of the encoder.
        point = np.vecdot(self.components, unit(query.vectors - self.centre).ravel())
        return self._values(np.vecdot(self.landmarks, point), self.terms.cosine(query.terms))

    def rows(self, queries: Sequence[Query]) -> Floats:
        flat = unit(np.array([query.vectors for query in queries]) - self.centre).reshape(len(queries), -1)
        lexical = np.array([self.terms.cosine(query.terms) for query in queries])
        return self._values(flat @ self.components.T @ self.landmarks.T, lexical).astype(np.float64)

    def _values(self, dense: Floats, lexical: Floats) -> Floats:
        total = sum(Ridge.layer_weights[: len(self.centre)]) + Ridge.term_weight
        dense += lexical * (Ridge.term_weight / total)
        dense -= 1
        return np.exp(dense, out=dense)


@dataclass(frozen=True)
class KernelRidge:
    kernel: Kernel
    weights: Floats
    """A row for each skill with examples, then one for OUT_OF_SCOPE."""
    row_of: Integers
    """For each skill, and then for OUT_OF_SCOPE."""
    blend_weights: Floats
    """For each skill, the share of its score that the regression decides."""
    out_of_scope_bias: float

    def rerank(self, scores: Scores, query: Query) -> Scores:
        kernel_row = self.kernel.row(query)
        return self.blend(scores, lambda rows: np.vecdot(self.weights[rows], kernel_row))

    def blend(self, scores: Scores, predict: Callable[[Integers], Floats]) -> Scores:
        """Mixes the first-stage scores with the predictions for the best few skills."""
        shortlist = highest(scores.fused, Ridge.rerank_depth)
        predicted = predict(self.row_of[np.concatenate([shortlist, _OUT_OF_SCOPE_ARRAY])])
        # The kernel weighs terms itself, so the description's lexical score fades faster than its dense one.
        rest = 1 - self.blend_weights
        fused = rest * (scores.dense + rest * scores.lexical)
        fused[shortlist] += self.blend_weights[shortlist] * (predicted[:-1] + Ridge.offset)
        fused[scores.fused == EXCLUDED] = EXCLUDED
        return Scores(fused, scores.dense, scores.lexical, float(predicted[-1]) - self.out_of_scope_bias)


def fit_ridge(samples: Sequence[Sample], counts: Floats, held_out: Sequence[int]) -> tuple[KernelRidge, Floats]:
    """The regression, and its leave-one-out predictions for the samples in `held_out`.

    `counts` has the number of examples of each skill.
    """
    classes = np.flatnonzero(counts)
    row_of = np.full(len(counts) + 1, len(classes))
    row_of[classes] = np.arange(len(classes))
    landmarks = [sample.query for sample in _stratified(samples)[: Ridge.landmarks]]
    kernel = Kernel.around(landmarks)

    gram = kernel.rows(landmarks)
    system = Ridge.l2 * (gram + gram.T) / 2 + 1e-6 * np.eye(len(landmarks))
    sums = np.zeros((len(classes) + 1, len(landmarks)))
    for start in range(0, len(samples), _CHUNK):
        chunk = samples[start : start + _CHUNK]
        rows = kernel.rows([sample.query for sample in chunk])
        system += rows.T @ rows
        for sample, row in zip(chunk, rows, strict=True):
            for label in sample.labels:
                sums[row_of[label]] += row

    left_out = kernel.rows([samples[index].query for index in held_out]) if held_out else gram[:0]
    weights, solved = np.split(np.linalg.solve(system, np.concatenate([sums, left_out]).T).T, [len(sums)])
    leverages = np.vecdot(left_out, solved).clip(max=0.999)
    predictions = left_out @ weights.T
    for prediction, index, leverage in zip(predictions, held_out, leverages, strict=True):
        prediction[row_of[list(samples[index].labels)]] -= leverage
        prediction /= 1 - leverage

    capacity = min(1, Ridge.landmarks / (Ridge.landmarks_per_skill * max(1, len(classes))))
    blend = (capacity * Ridge.max_blend * counts / (counts + Ridge.examples_at_half_blend)).astype(np.float32)
    bias = Ridge.out_of_scope_bias * (1 - len(classes) / len(counts)) if sums[OUT_OF_SCOPE].any() else 0.0
    return KernelRidge(kernel, np.ascontiguousarray(weights, np.float32), row_of, blend, bias), predictions


def _stratified(samples: Sequence[Sample]) -> list[Sample]:
    """Shuffled, then taken round-robin by label, so that any start of the list covers the labels evenly."""
    taken = Counter[tuple[int, ...]]()

    def round_of(sample: Sample) -> int:
        taken[sample.labels] += 1
        return taken[sample.labels]

    return sorted((samples[index] for index in np.random.default_rng(0).permutation(len(samples))), key=round_of)
