"""The engine takes short cuts; the SimPy models take none."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.storm_simpy import SimpyOverload, simpy_contention
from engine.storm import make_storm, run_contention, run_overload

JITTERS = ["none", "full", "equal", "decorrelated"]

# No time here is a sum of others, because the two models may order simultaneous events differently.
overloads = st.fixed_dictionaries(
    {
        "model": st.just("overload"),
        "seconds": st.just(14),
        "capacity": st.just(31.7),
        "rate": st.sampled_from([5, 28, 45]),
        "seed": st.integers(0, 1000),
        "failure_probability": st.sampled_from([0, 0.3]),
        "outage": st.sampled_from([None, [0, 2.13], [3.07, 5.91], [11.3, 99]]),
        "queue_limit": st.sampled_from([None, 0, 8]),
        "budget": st.sampled_from([None, {"ratio": 0.2, "tokens": 3}]),
        "breaker": st.sampled_from([None, {"window": 2, "min_attempts": 5, "open_for": 1.371}]),
        "retry": st.fixed_dictionaries(
            {
                "attempts": st.integers(1, 4),
                "base_delay": st.sampled_from([0.0513, 0.4171]),
                "jitter": st.sampled_from(JITTERS),
                "timeout": st.sampled_from([0.2939, 1.1317]),
                "deadline": st.sampled_from([None, 1.7093]),
            }
        ),
    }
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(overloads)
def test_overload_gives_the_very_same_series(data):
    storm = make_storm(data)
    assert run_overload(storm).series == SimpyOverload(storm).run()


@pytest.mark.parametrize("jitter", JITTERS)
def test_contention_gives_the_same_means(jitter):
    retry = {"jitter": jitter, "base_delay": 0.01, "max_delay": 0.2}
    storm = make_storm({"model": "contention", "clients": 12, "trials": 200, "retry": retry})
    ours, theirs = run_contention(storm), simpy_contention(storm)
    assert ours.calls == pytest.approx(theirs.calls, rel=0.03)
    assert ours.duration == pytest.approx(theirs.duration, rel=0.08)
