import random

import pytest

from siteproof.core.evaluation.rates import rate, weighted_rate


@pytest.mark.parametrize(
    ("hits", "trials", "low", "high"), [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (29, 29, 0.8830, 1)]
)
def test_intervals_are_wilsons(hits, trials, low, high):
    assert rate(hits, trials) == pytest.approx((hits / trials, low, high), abs=1e-4)


def test_the_weighted_interval_holds_the_truth_when_a_rare_reason_is_mostly_wrong():
    chance, strata = random.Random(0), [(9000, 0.95), (900, 0.8), (100, 0.2)]
    truth = sum(size * precision for size, precision in strata) / 10_000
    rates = [
        weighted_rate([(size, sum(chance.random() < precision for _ in range(30)), 30) for size, precision in strata])
        for _ in range(400)
    ]
    assert sum(one.share for one in rates) / 400 == pytest.approx(truth, abs=0.01)
    assert sum(one.low <= truth <= one.high for one in rates) >= 0.93 * 400
    assert max(one.high - one.low for one in rates) < 0.35
