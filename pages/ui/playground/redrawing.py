"""What a slider or Run redraws: the stage, and the few elements around it that show the settings.

The whole page costs several times as much, so it is drawn only while it shows more than those.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from .. import session
from ..server import Place, app_session, rerun_fragment

STAGE = "stage"
# The marks come a moment after the stage, and in a rush they wait for the others' clicks.
Leader = Literal["stage", "marks"]


@dataclass
class _Follower:
    leader: Leader
    draw: Callable[[Place], None]
    subject: Callable[[], object]
    at_first: object
    has_changed: bool = False
    place: Place = field(default_factory=Place)


@dataclass
class _Surroundings:
    """The page outside the stage."""

    followers: list[_Follower] = field(default_factory=list)
    # While these all hold, the rest of the page is still right.
    conditions: list[Callable[[], bool]] = field(default_factory=list)


def begin_surroundings() -> None:
    st.session_state["surroundings"] = _Surroundings()


def _surroundings() -> _Surroundings:
    current: _Surroundings = st.session_state["surroundings"]
    return current


def follow(subject: Callable[[], object], draw: Callable[[Place], None], leader: Leader = "stage") -> None:
    """Draws one element here, and again with its `leader` once its `subject` has changed."""
    follower = _Follower(leader, draw, subject, subject())
    _surroundings().followers.append(follower)
    draw(follower.place)


def update_followers(leader: Leader) -> None:
    for follower in _surroundings().followers:
        if follower.leader == leader and (follower.has_changed or follower.subject() != follower.at_first):
            # Every time from now on: when clicks queue, the browser may not get what one of them drew.
            follower.has_changed = True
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
