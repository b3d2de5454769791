import numpy as np
import pytest

from engine.lab import percent, percent_range
from engine.simulation import percentile, percentile_ceiling, share

RANDOM = np.random.default_rng(0)
SAMPLES = {
    "smooth": RANDOM.exponential(size=100_000),
    "ties": RANDOM.choice([0.3, 1.1, 2.4, 9.0], 100_000, p=[0.5, 0.45, 0.04, 0.01]),
    "all equal": np.full(100_000, 0.3),
    "one": np.array([2.0]),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_percentile_is_numpys_whatever_the_ties(name):
    levels = [0.025, 0.49, 0.5, 0.51, 0.95, 0.99]
    expected = np.quantile(SAMPLES[name], levels, method="inverted_cdf")
    assert [percentile(SAMPLES[name], level) for level in levels] == list(expected)


def test_an_interval_holds_the_truth_about_95_times_in_100():
    estimates = [share(count, 200) for count in np.random.default_rng(1).binomial(200, 0.1, 4_000)]
    assert np.mean([low <= 0.1 <= high for _, low, high in estimates]) == pytest.approx(0.95, abs=0.015)


def test_never_having_failed_does_not_prove_that_nothing_fails():
    assert share(100, 100) == pytest.approx((1, 0.963, 1), abs=0.001)


def test_a_small_sample_puts_no_ceiling_on_p95():
    assert percentile_ceiling(np.ones(50), 0.95, 3) == np.inf


@pytest.mark.parametrize(
    ("value", "written"),
    [(0, "0%"), (1, "100%"), (0.5, "50%"), (0.99996, "99.996%"), (0.00002, "0.002%"), (0.6543, "65.4%")],
)
def test_a_rare_event_never_reads_as_never(value, written):
    assert percent(value) == written


def test_the_ends_of_a_narrow_interval_differ():
    assert percent_range(0.98429, 0.98441).values == {"low": "98.43%", "high": "98.44%"}
