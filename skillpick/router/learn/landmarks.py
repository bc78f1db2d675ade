"""Choosing the kernel's landmarks. Past their number, similar samples of a skill share one (k-means Nyström)."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from skillpick.router.learn.samples import Sample, shuffled
from skillpick.router.parameters import Ridge
from skillpick.router.query.parsing import Query


def clusters(samples: Sequence[Sample]) -> list[list[Sample]]:
    """One step of k-means: each sample that is no seed joins the nearest seed with the same labels."""
    ordered = _stratified(samples)
    found = [[seed] for seed in ordered[: Ridge.landmarks]]
    by_labels = defaultdict[tuple[int, ...], list[list[Sample]]](list)
    for cluster in found:
        by_labels[cluster[0].labels].append(cluster)
    seeds = {labels: np.array([each[0].query.vectors[0] for each in its]) for labels, its in by_labels.items()}
    for sample in ordered[Ridge.landmarks :]:
        if sample.labels in seeds:
            by_labels[sample.labels][np.argmax(seeds[sample.labels] @ sample.query.vectors[0])].append(sample)
    return found


def landmark(cluster: Sequence[Sample]) -> Query:
    """The cluster's mean vectors, and the terms of its first few samples."""
    if len(cluster) == 1:
        return cluster[0].query
    terms = [term for sample in cluster[: Ridge.texts_per_landmark] for term in sample.query.terms]
    return Query(np.mean([sample.query.vectors for sample in cluster], axis=0), terms)


def _stratified(samples: Sequence[Sample]) -> list[Sample]:
    """Shuffled, then taken round-robin by label, so that any start of the list covers the labels evenly."""
    taken = Counter[tuple[int, ...]]()

    def round_of(sample: Sample) -> int:
        taken[sample.labels] += 1
        return taken[sample.labels]

    return sorted(shuffled(samples), key=round_of)
