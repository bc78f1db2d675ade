import numpy as np
import pytest

from skillpick.index.arrays import unit
from skillpick.index.vectors import VectorIndex


@pytest.mark.parametrize("far", [False, True])
@pytest.mark.parametrize("count", [1, 40, 3000, 10_000, 19_000])
def test_a_search_among_some_finds_their_nearest_even_if_all_others_are_nearer(count, far):
    chance = np.random.default_rng(0)
    points = unit(chance.normal(size=(20_000, 64)).astype(np.float32))
    index = VectorIndex.of(points, np.arange(len(points)))
    for query in points[:5]:
        exact = points @ query
        among = np.zeros(len(points), bool)
        among[(exact.argsort() if far else chance.permutation(len(points)))[:count]] = True
        found = np.where(among, index.similarities(query, 256, among), -1)
        best = found.argmax()
        assert found[best] == pytest.approx(exact[best], abs=1e-6)
        assert found[best] == pytest.approx(exact[among].max(), abs=0.005)  # PQ codes cannot order near ties.
