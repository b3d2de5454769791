"""One side of a lesson about storms."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from engine.storm import Contention, make_storm, outcome_of, race_sentence, strategy_of

from ..markup import notice
from ..session import words
from .contention import draw_arrivals
from .overload import draw_measure, show_verdict
from .state import history_of, race_of


def storm_lesson_side(settings: Mapping[str, Any], key: str) -> None:
    """Draw the storm of a storm file's `settings`, in half a page's width."""
    storm = make_storm(settings)
    # The sentence comes first: a chart's toolbar would cover the lesson's button above it.
    with st.container(key=f"storm-side-{key}", gap="xsmall"):
        if isinstance(storm, Contention):
            race, arrivals = race_of(storm)
            notice(words(race_sentence(storm.clients, race)))
            draw_arrivals(arrivals, [strategy_of(storm)])
        else:
            outcome = outcome_of(storm, history_of(storm))
            show_verdict(storm, outcome)
            draw_measure("attempts", storm, outcome, None)
            draw_measure("goodput", storm, outcome, None)
