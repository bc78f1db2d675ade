"""Rocchio centroids: a skill's vector becomes the mean of its description and its examples."""

from collections.abc import Iterable

from skillpick.index.arrays import Floats, Mask, unit
from skillpick.router.learn.samples import Sample
from skillpick.router.parameters import Rocchio


def class_sums(descriptions: Floats, examples: Iterable[Sample]) -> Floats:
    """For each skill, the weighted vector of its description plus those of its examples."""
    sums = Rocchio.description_weight * descriptions
    for example in examples:
        sums[example.skills] += example.weight * example.query.vectors[0]
    return sums


def shared_shift(descriptions: Floats, sums: Floats, has_examples: Mask) -> Floats:
    """What is added to the vector of a skill without examples: a part of the others' mean shift.

    Examples move a vector towards the style and language of all requests, which would put the others at a disadvantage.
    """
    moved = unit(sums[has_examples])
    shift = moved.sum(axis=0) - descriptions.sum(axis=0, where=has_examples[:, None])
    shared: Floats = Rocchio.shared_shift * shift / (len(moved) + Rocchio.shift_smoothing)
    return shared


def centroids(descriptions: Floats, sums: Floats, has_examples: Mask, shift: Floats) -> Floats:
    vectors = unit(descriptions + shift)
    vectors[has_examples] = unit(sums[has_examples])
    return vectors
