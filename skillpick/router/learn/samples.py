"""Samples: the embedded and labelled texts that the ranker is fitted on."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from skillpick.router.parameters import Ridge
from skillpick.router.query.parsing import Query

OUT_OF_SCOPE = -1
"""The label of an example that expects nothing, and its row among the regression's weights."""
T = TypeVar("T")


class Sample(NamedTuple):
    query: Query
    labels: tuple[int, ...]
    """Positions of skills, or OUT_OF_SCOPE. With none, the sample is a negative for all of them."""
    by_model: bool = False
    weight: float = 1.0

    @property
    def skills(self) -> list[int]:
        return [label for label in self.labels if label != OUT_OF_SCOPE]


Fold = Sequence[Sample]
"""Samples with the same labels, which cross-validation leaves out together."""


def weighted(samples: Iterable[Sample]) -> list[Sample]:
    """A person's example outweighs a model's. The mean weight is 1, so that either kind alone is learnt alike."""
    pairs = [(sample, 1.0 if sample.by_model else Ridge.real_weight) for sample in samples]
    total = sum(weight for _, weight in pairs)
    return [sample._replace(weight=weight * len(pairs) / total) for sample, weight in pairs]


def shuffled(items: Sequence[T]) -> list[T]:
    return [items[index] for index in np.random.default_rng(0).permutation(len(items))]
