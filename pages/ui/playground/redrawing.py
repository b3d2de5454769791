"""What a slider or Run redraws: the stage, and the few elements around it that show the settings.

The whole page costs several times as much, so it is drawn only while it shows more than those.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from engine.scenario import Scenario

from .. import session
from ..server import Place, app_session, rerun_fragment

STAGE = "stage"


@dataclass
class _Follower:
    draw: Callable[[Place], None]
    subject: Callable[[], object]
    shown: object
    place: Place = field(default_factory=Place)


@dataclass
class _Surroundings:
    """The page outside the stage. `scenario` is the one that its followers show."""

    scenario: Scenario
    followers: list[_Follower] = field(default_factory=list)
    # While these all hold, the rest of the page is still right.
    conditions: list[Callable[[], bool]] = field(default_factory=list)


def begin_surroundings() -> None:
    st.session_state["surroundings"] = _Surroundings(session.scenario())


def _surroundings() -> _Surroundings:
    current: _Surroundings = st.session_state["surroundings"]
    return current


def follow(subject: Callable[[], object], draw: Callable[[Place], None]) -> None:
    """Draws one element here, and again with the stage whenever its `subject` has changed."""
    follower = _Follower(draw, subject, subject())
    _surroundings().followers.append(follower)
    draw(follower.place)


def update_followers() -> None:
    around, scenario = _surroundings(), session.scenario()
    if around.scenario is scenario:
        return
    around.scenario = scenario
    for follower in around.followers:
        if (subject := follower.subject()) != follower.shown:
            follower.shown = subject
            follower.draw(follower.place)


def depend_on(subject: Callable[[], object]) -> None:
    """The whole page is drawn once this has changed."""
    shown = subject()
    _surroundings().conditions.append(lambda: subject() == shown)


def need_whole_drawings() -> None:
    """For a part that any click may outdate, such as one that is unfolded."""
    _surroundings().conditions.append(lambda: False)


def redraw_stage() -> None:
    """For the callback of a widget in a fragment. The marks see for themselves that they are out of date."""
    if is_partial_run():
        is_right = all(holds() for holds in _surroundings().conditions)
        # Without a server there is no browser to keep the rest of the page.
        if not is_right or session.visit().refusals or app_session() is None:
            st.rerun()
        rerun_fragment(STAGE)


def is_partial_run() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.fragment_ids_this_run)
