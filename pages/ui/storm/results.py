"""Simulations, shared by all visitors: equal settings give equal results, and a class mostly uses the same."""

from collections.abc import Callable
from concurrent.futures import wait
from functools import partial
from typing import TypeVar

import streamlit as st

from engine.lab import Job
from engine.storm import (
    PAGE_ATTEMPTS,
    Arrivals,
    Comparison,
    Contention,
    History,
    Overload,
    Race,
    Strategy,
    WorkLimit,
    compare_strategies,
    history_to_draw,
    race_to_draw,
)

KEPT = 64
LOOK_UP_EVERY = 0.1

T = TypeVar("T")


@st.cache_resource(max_entries=KEPT, show_spinner=False)
def history_of(storm: Overload) -> History:
    return in_turns(partial(history_to_draw, storm))


@st.cache_resource(max_entries=KEPT, show_spinner=False)
def comparison_of(storm: Contention) -> Comparison:
    return in_turns(partial(compare_strategies, storm))


@st.cache_resource(max_entries=KEPT, show_spinner=False)
def race_of(storm: Contention) -> tuple[Race, dict[Strategy, Arrivals]]:
    return in_turns(partial(race_to_draw, storm))


def in_turns(simulate: Callable[[WorkLimit], T]) -> T:
    """Simulate without holding up other visitors, and only for as long as this one still wants the result."""
    job = Job(lambda progress: simulate(WorkLimit(PAGE_ATTEMPTS, progress)))
    try:
        while not wait([job.future], LOOK_UP_EVERY).done:
            # Any look at the session lets Streamlit end this script, if a setting or the page has changed.
            st.session_state.get("storm_visit")
    finally:
        job.stop()
    return job.future.result()
