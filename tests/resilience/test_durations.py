import math

import pytest

from engine.resilience import LogNormal, PercentileCurve, varies

# The share of a normal distribution below one standard deviation above its mean.
ONE_SIGMA = 0.8413447


def test_a_log_normals_percentiles_and_tail_are_those_of_its_formula():
    latency, slow = LogNormal(median=0.2, spread=0.5), 0.2 * math.exp(0.5)
    assert (latency.at(ONE_SIGMA), latency.share_reaching(slow)) == pytest.approx((slow, 1 - ONE_SIGMA))
    assert (latency.share_reaching(0), latency.share_reaching(1e6)) == (1, 0)


@pytest.mark.parametrize("latency", [LogNormal(0.3), PercentileCurve.through({0.5: 0.3})])
def test_a_fixed_latency_reaches_a_timeout_of_exactly_its_length(latency):
    assert [latency.share_reaching(seconds) for seconds in (0.2, 0.1 + 0.2, 0.31)] == [1, 1, 0]
    assert not varies(latency)


def test_a_curve_is_straight_between_its_percentiles():
    curve = PercentileCurve.through({0: 1, 0.5: 2, 1: 10})
    assert (curve.at(0.25), curve.at(0.75), curve.at(1), curve.share_reaching(4)) == (1.5, 6, 10, 0.375)
    assert varies(curve) and varies(LogNormal(1, 0.1))
