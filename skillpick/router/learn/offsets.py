"""Offsets between skills with and without examples, estimated by leaving one skill out.

Examples change the scale of a skill's scores, by an amount and in a direction that depend on the catalogue. Without
its examples, a taught skill stands for the untaught ones. The offset keeps its mean margin over the other taught
skills, on its own requests, at what descriptions alone give it.

A mean does not protect a skill whose near twin is taught, so the offset also leans towards the untaught. It leans
further the more examples the taught have, since they then draw more requests and have more gain to spare.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from skillpick.index.arrays import Floats, Mask, unit
from skillpick.router.learn.kernel_ridge import KernelRidge
from skillpick.router.learn.samples import Fold, Sample, shuffled
from skillpick.router.parameters import Offsets
from skillpick.router.retrieve.hybrid import Ranker


def skill_folds(samples: Sequence[Sample], taught: Mask) -> list[Fold]:
    """The examples of some skills, a fold for each. There are none if no offset is needed, or no skill has a rival."""
    if taught.all() or taught.sum() < 2:
        return []
    by_skill = defaultdict[int, list[Sample]](list)
    for sample in samples:
        if len(sample.skills) == 1:
            by_skill[sample.skills[0]].append(sample)
    folds, room = list[Fold](), Offsets.held_out
    for fold in shuffled([by_skill[skill] for skill in sorted(by_skill)]):
        if len(fold) <= room:
            folds.append(fold)
            room -= len(fold)
    return folds


def offsets(
    before: Ranker,
    after: Ranker,
    reranker: KernelRidge,
    shift: Floats,
    taught: Mask,
    folds: Iterable[tuple[Fold, Floats]],
) -> Floats:
    """What to add to each skill's score. The mean is 0, so that the larger group keeps its scale.

    `folds` come with their held-out predictions, and `shift` is what was added to the untaught skills' vectors.
    """

    def margin_change(sample: Sample, predicted: Floats) -> float:
        (skill,), query, rivals = sample.skills, sample.query, taught.copy()
        rivals[skill] = False
        old = before.retrieve(query, rivals)
        new = reranker.blend(after.retrieve(query, rivals), predicted.__getitem__)
        description, vector = before.vectors.main[skill], query.vectors[0]
        shifted = before.rescaled(unit(description + shift) @ vector) - before.rescaled(description @ vector)
        faded = (1 - reranker.lexical_weight) * old.lexical[skill]
        return float(shifted - faded - (new.fused.max() - old.fused.max()))

    changes = [np.mean(list(map(margin_change, *fold))) for fold in folds]
    caution = Offsets.caution * reranker.blend_weights[taught].mean() ** 2 if taught.any() else 0.0
    offset = sum(changes) / (len(changes) + Offsets.smoothing) - caution
    return np.asarray(offset * (taught - taught.mean()), np.float32)
