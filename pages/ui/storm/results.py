"""Simulations, shared by all visitors: equal settings give equal results, and a class mostly uses the same."""

import streamlit as st

from engine.bad_input import InputError
from engine.locales import say
from engine.storm import Contention, Overload
from engine.storm.allowance import Allowance
from engine.storm.contention import Race, run_contention
from engine.storm.history import History
from engine.storm.overload import run_overload
from engine.storm.strategies import Arrivals, Comparison, Strategy, compare_arrivals, compare_strategies

# Lower than on the command line, because visitors share one processor and a chart draws every second.
MOST_ATTEMPTS = 1_000_000
MOST_SECONDS = 3_600
KEPT = 64


@st.cache_resource(max_entries=KEPT, show_spinner=False)
def history_of(storm: Overload) -> History:
    if storm.seconds > MOST_SECONDS:
        raise InputError(say("storm.page.too_long", most=MOST_SECONDS))
    return run_overload(storm, Allowance(MOST_ATTEMPTS))


@st.cache_resource(max_entries=KEPT, show_spinner=False)
def comparison_of(storm: Contention) -> Comparison:
    return compare_strategies(storm, Allowance(MOST_ATTEMPTS))


@st.cache_resource(max_entries=KEPT, show_spinner=False)
def race_of(storm: Contention) -> tuple[Race, dict[Strategy, Arrivals]]:
    allowance = Allowance(MOST_ATTEMPTS)
    return run_contention(storm, allowance), compare_arrivals(storm, allowance)
