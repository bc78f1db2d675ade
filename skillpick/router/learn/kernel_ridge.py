"""A reranker learnt from examples: kernel ridge regression in closed form, with the Nyström approximation.

The kernel compares a request with a bounded number of landmarks, by meaning, wording and shared terms. So a route costs
the same with any number of examples, and fitting takes time and memory in step with that number.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Self

import numpy as np

from skillpick.index.arrays import Floats, Integers, highest, unit
from skillpick.index.keywords import Counts, KeywordIndex
from skillpick.router.learn.landmarks import clusters, landmark
from skillpick.router.learn.samples import OUT_OF_SCOPE, Fold, Sample
from skillpick.router.parameters import Ridge
from skillpick.router.query.parsing import Query
from skillpick.router.retrieve.scores import EXCLUDED, Scores

_OUT_OF_SCOPE_ARRAY = np.array([OUT_OF_SCOPE])
_CHUNK = 2048
_FACTORISING = threading.Lock()


@contextmanager
def _one_thread() -> Iterator[None]:
    """The threads of a factorisation wait for each other at every step, which on busy cores takes ten times as long."""
    with _FACTORISING, _blas().limit(limits=1):
        yield


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController  # Only a fit needs it, and a start from the cache makes none.

    return ThreadpoolController().select(user_api="blas")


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
        covariance = flat.T @ flat
        with _one_thread():
            components = np.ascontiguousarray(np.linalg.eigh(covariance)[1].T[-Ridge.components :])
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
    offsets: Floats
    """For each skill, so that those with and without examples compete on equal terms."""

    @cached_property
    def lexical_weight(self) -> float:
        """The kernel weighs terms itself, so the descriptions' keywords fade faster than their vectors.

        They fade alike for all skills, or a request in the words of the descriptions would go to the untaught ones.
        """
        return float(np.mean((1 - self.blend_weights) ** 2))

    def rerank(self, scores: Scores, query: Query) -> Scores:
        kernel_row = self.kernel.row(query)
        return self.blend(scores, lambda rows: np.vecdot(self.weights[rows], kernel_row))

    def blend(self, scores: Scores, predict: Callable[[Integers], Floats]) -> Scores:
        """Mixes the first-stage scores with the predictions for the best few skills."""
        shortlist = highest(scores.fused, Ridge.rerank_depth)
        predicted = predict(self.row_of[np.concatenate([shortlist, _OUT_OF_SCOPE_ARRAY])])
        fused = (1 - self.blend_weights) * scores.dense + self.lexical_weight * scores.lexical + self.offsets
        fused[shortlist] += self.blend_weights[shortlist] * (predicted[:-1] + Ridge.lift)
        fused[scores.fused == EXCLUDED] = EXCLUDED
        return Scores(fused, scores.dense, scores.lexical, float(predicted[-1]) - self.out_of_scope_bias)


def fit_ridge(samples: Sequence[Sample], counts: Floats, folds: Sequence[Fold]) -> tuple[KernelRidge, list[Floats]]:
    """The regression, and for each fold what it would predict for those samples if it were fitted without them.

    `counts` has the number of examples of each skill.
    """
    classes = np.flatnonzero(counts)
    row_of = np.full(len(counts) + 1, len(classes))
    row_of[classes] = np.arange(len(classes))
    clustered = clusters(samples)
    landmarks = list(map(landmark, clustered))
    kernel = Kernel.around(landmarks)

    gram = kernel.rows(landmarks)
    column_of = {id(sample): column for column, cluster in enumerate(clustered) for sample in cluster}

    def rows_of(some: Sequence[Sample]) -> Floats:
        if len(landmarks) == len(samples):  # Each sample is a landmark, so its row is known.
            return gram[[column_of[id(sample)] for sample in some]]
        return kernel.rows([sample.query for sample in some]) if some else gram[:0]

    system = gram + gram.T
    system *= Ridge.l2 / 2
    system[np.diag_indices(len(system))] += 1e-6
    sums = np.zeros((len(classes) + 1, len(landmarks)))
    for start in range(0, len(samples), _CHUNK):
        chunk = samples[start : start + _CHUNK]
        rows = rows_of(chunk)
        for sample, row in zip(chunk, rows, strict=True):
            sums[row_of[list(sample.labels)]] += sample.weight * row
            row *= sample.weight**0.5
        system += rows.T @ rows
    # Only cross-validation needs the whole inverse, which takes four times as long.
    with _one_thread():
        inverse = np.linalg.inv(system) if folds else system[:, :0]
        weights = sums @ inverse if folds else np.linalg.solve(system, sums.T).T

    left_out = rows_of([sample for fold in folds for sample in fold])
    ends = np.cumsum([len(fold) for fold in folds], dtype=int)
    parts = (np.split(each, ends)[:-1] for each in (left_out, left_out @ inverse, left_out @ weights.T))
    predictions = []
    for fold, rows, solved, fitted in zip(folds, *parts, strict=True):
        # Woodbury's identity takes out the fold's rows, and the landmarks that were made from them.
        own = sorted({column_of[id(sample)] for sample in fold if id(sample) in column_of})
        hat = np.hstack([rows @ solved.T, solved[:, own]])
        update = np.block([[hat], [solved[:, own].T, inverse[np.ix_(own, own)]]])
        update[np.diag_indices(len(fold))] -= [1 / sample.weight for sample in fold]
        errors = np.vstack([fitted, weights[:, own].T])
        errors[: len(fold), row_of[list(fold[0].labels)]] -= 1
        predictions.append(fitted - hat @ np.linalg.solve(update, errors))

    capacity = min(1, Ridge.landmarks / (Ridge.landmarks_per_skill * max(1, len(classes)))) ** 2
    blend = (capacity * Ridge.max_blend * counts / (counts + Ridge.examples_at_half_blend)).astype(np.float32)
    bias = Ridge.out_of_scope_bias * (1 - len(classes) / len(counts)) if sums[OUT_OF_SCOPE].any() else 0.0
    ridge = KernelRidge(kernel, np.ascontiguousarray(weights, np.float32), row_of, blend, bias, np.zeros_like(blend))
    return ridge, predictions
