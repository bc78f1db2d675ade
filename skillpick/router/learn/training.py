"""Training a ranker: on examples, with leave-one-out cross-validation, and then on unlabelled traffic."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from skillpick.index.arrays import Floats, Mask, highest, unit
from skillpick.index.cache import fingerprint
from skillpick.router.learn.data import Labelled
from skillpick.router.learn.kernel_ridge import KernelRidge, fit_ridge
from skillpick.router.learn.offsets import offsets, skill_folds
from skillpick.router.learn.rocchio import centroids, class_sums, shared_shift
from skillpick.router.learn.samples import OUT_OF_SCOPE, Fold, Sample, shuffled, weighted
from skillpick.router.learn.self_training import self_train
from skillpick.router.parameters import Calibration, Indexing, Ridge, SelfTraining
from skillpick.router.query.parsing import as_queries
from skillpick.router.retrieve.follow_ups import stands_alone
from skillpick.router.retrieve.hybrid import Ranker
from skillpick.router.retrieve.indexing import Indexer
from skillpick.router.retrieve.ranking import Ranking
from skillpick.router.retrieve.scores import Supervision
from skillpick.skills.skill import Skill


class Trainer:
    def __init__(self, skills: Sequence[Skill], indexer: Indexer, ranker: Ranker, examples: Sequence[Labelled]) -> None:
        self._skills, self._indexer, self.ranker = skills, indexer, ranker
        queries = as_queries(indexer.encoder, [example.request for example in examples])
        self._examples = weighted(
            Sample(query, example.expected or (OUT_OF_SCOPE,), example.by_model)
            for query, example in zip(queries, examples, strict=True)
            # "Yes, please" is no example of the skill that its conversation was about.
            if not example.history or stands_alone(ranker, query, ranker.retrieve(query)) > 0.5
        )
        self.counts = self._counts(self._examples)

    def fit_examples(self) -> Iterable[tuple[Ranking, list[int]]]:
        """Gives the ranker centroids and a reranker. Returns leave-one-out rankings of examples, with their skills."""
        if not self._examples:
            return []
        untrained, has_examples, descriptions = self.ranker, self.counts > 0, self.ranker.vectors.main
        sums = class_sums(descriptions, self._examples)
        shift = shared_shift(descriptions, sums, has_examples)
        vectors = untrained.vectors.with_main(centroids(descriptions, sums, has_examples, shift))
        supervision = np.where(self.counts >= Calibration.min_examples, Supervision.EXAMPLES, untrained.supervision)
        ranker = replace(untrained, vectors=vectors, supervision=supervision)

        samples = self._learnable(self._examples)
        held_out, skills = _held_out(samples), skill_folds(samples, has_examples)
        reranker, predictions = self._fit_ridge(samples, [*([sample] for sample in held_out), *skills])
        folds = zip(skills, predictions[len(held_out) :], strict=True)
        reranker = replace(reranker, offsets=offsets(untrained, ranker, reranker, shift, has_examples, folds))
        self.ranker = replace(ranker, reranker=reranker)

        def left_out(sample: Sample, predicted: Floats) -> tuple[Ranking, list[int]]:
            scores, vector, own = ranker.retrieve(sample.query), sample.query.vectors[0], sample.skills
            scores.dense[own] = ranker.rescaled(unit(sums[own] - sample.weight * vector) @ vector)
            scores.fused[own] = scores.dense[own] + scores.lexical[own]
            scores = reranker.blend(scores, lambda rows: predicted[0, rows])
            best = highest(scores.fused, Calibration.depth)
            return Ranking(best.tolist(), scores.fused[best].tolist(), sample.query, scores), own

        return map(left_out, held_out, predictions)

    def fit_traffic(self, requests: Sequence[str]) -> None:
        """Moves the ranker's centroids, and refits its reranker with pseudo-labels for skills without examples."""
        if not (requests := sorted(requests, key=fingerprint)[: SelfTraining.max_requests]):
            return
        self.ranker, labelled = self_train(self.ranker, as_queries(self._indexer.encoder, requests), self.counts)
        # A pseudo-label may stand in for examples that a skill lacks, but never dilutes those that it has.
        if labelled := [sample for sample in labelled if not self.counts[sample.skills].any()]:
            reranker, _ = self._fit_ridge(self._learnable([*self._examples, *labelled]), [])
            self.ranker = replace(self.ranker, reranker=reranker)

    def _learnable(self, samples: Sequence[Sample]) -> list[Sample]:
        """The samples of the skills that have the most, since each skill takes a weight for each landmark."""
        kept = set(highest(self._counts(samples), Ridge.landmarks).tolist())
        return [sample for sample in samples if kept.issuperset(sample.skills)]

    def _fit_ridge(self, samples: Sequence[Sample], folds: Sequence[Fold]) -> tuple[KernelRidge, list[Floats]]:
        """A description counts as an example. Those of skills without examples, and unrelated texts, are negatives."""
        counts = self._counts(samples)
        positions = described_skills(counts > 0)
        queries = self._indexer.descriptions([self._skills[position] for position in positions])
        descriptions = [Sample(each, (at,) if counts[at] else ()) for at, each in zip(positions, queries, strict=True)]
        unrelated = [Sample(query, ()) for query in as_queries(self._indexer.encoder, Indexing.unrelated)]
        return fit_ridge([*samples, *descriptions, *unrelated], counts, folds)

    def _counts(self, samples: Sequence[Sample]) -> Floats:
        labels = np.array([label for sample in samples for label in sample.skills], int)
        return np.bincount(labels, minlength=len(self._skills)).astype(np.float32)


def described_skills(has_examples: Mask) -> list[int]:
    """The skills whose descriptions are learnt from: those with examples, then a sample of the others."""
    others = np.flatnonzero(~has_examples).tolist()
    return [*np.flatnonzero(has_examples).tolist(), *others[:: 1 + len(others) // Ridge.max_negatives]]


def _held_out(samples: Sequence[Sample]) -> list[Sample]:
    """Only people's examples show how sure to be, since a model's may be far harder or easier than real requests."""
    real = shuffled([sample for sample in samples if not sample.by_model])
    inside, outside = [each for each in real if each.skills], [each for each in real if not each.skills]
    return inside[: Calibration.held_out] + outside[: Calibration.held_out_of_scope]
