import numpy as np
import pytest

from skillpick.eval.stats import Paired, Rate, at_least, holm, paired_test


@pytest.mark.parametrize(
    ("hits", "total", "low", "high", "one_sided"),
    [
        (0, 10, 0, 0.30849711, 0),
        (10, 10, 0.69150289, 1, 0.74113445),
        (17, 20, 0.62107317, 0.96792906, 0.65633620),
        (2677, 3079, 0.85702355, 0.88114600, 0.85902790),
        (1, 100_000, 2.5317805e-7, 5.5715160e-5, 5.1293281e-7),
    ],
)
def test_bounds_are_the_exact_ones(hits, total, low, high, one_sided):
    assert (*Rate(hits, total).interval, at_least(hits, total)) == pytest.approx((low, high, one_sided))


def test_only_cases_that_moved_are_evidence():
    test = paired_test([True] * 100 + [False] * 9 + [True], [True] * 109 + [False])
    assert test == (110, 9, 1)
    assert test.p_value == pytest.approx(22 / 1024)
    assert test.better and not test.worse
    assert not Paired(1000, fixed=5, broken=0).better


def outcomes(random, cases, shift=0.0):
    """Two routers that find the same cases hard, each with luck of its own."""
    ease = random.beta(4, 1, cases) * 0.95
    return (random.random(cases) < ease).tolist(), (random.random(cases) < ease + shift).tolist()


@pytest.mark.parametrize(("cases", "at_least_this"), [(30, 0.005), (300, 0.025), (2000, 0.035)])
def test_equally_good_catalogues_differ_at_most_one_time_in_twenty(cases, at_least_this):
    random = np.random.default_rng(0)
    tests = [paired_test(*outcomes(random, cases)) for _ in range(4000)]
    sampling_error = 2 * (0.05 * 0.95 / len(tests)) ** 0.5
    assert at_least_this <= np.mean([test.better or test.worse for test in tests]) <= 0.05 + sampling_error


def test_a_real_gain_is_found_and_lies_in_the_interval():
    random = np.random.default_rng(0)
    tests = [paired_test(*outcomes(random, 2000, shift=0.05)) for _ in range(500)]
    assert np.mean([test.better for test in tests]) > 0.9
    assert np.mean([test.interval[0] <= 0.05 <= test.interval[1] for test in tests]) >= 0.93


def test_holm_keeps_the_risk_of_any_false_claim_among_many_skills():
    assert holm([0.01, 0.04, 0.03, 0.5]) == pytest.approx([0.04, 0.09, 0.09, 0.5])
    random = np.random.default_rng(0)
    runs = [[paired_test(*outcomes(random, 100)).p_value for _ in range(30)] for _ in range(300)]
    assert np.mean([min(holm(run)) < 0.05 for run in runs]) <= 0.05 < np.mean([min(run) < 0.05 for run in runs])
