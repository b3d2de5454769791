"""Mounts the engine's player on a page. Playing costs the server nothing."""

from collections.abc import Collection, Sequence
from typing import Any

import streamlit as st
from pydantic_core import to_json
from streamlit.delta_generator import DeltaGenerator

from engine.agent import run
from engine.scenario import Scenario, ScenarioTrace
from engine.text import Language, say
from engine.trace import Row, Trace
from engine.views import TraceView
from engine.views.player import PLAYER_CSS, PLAYER_HTML, PLAYER_JS, answer_card, player_data

from .markup import asset
from .session import language

EXAMPLES_KEPT = 64


def play_trace(
    key: str,
    trace: Trace,
    *,
    plain: bool = False,
    link: str | None = None,
    is_example: bool = False,
    growing: bool = False,
    horizon: float = 0,
    autoplay: bool = True,
    scroll_to_answer: bool = False,
    point_at: Collection[int] = (),
) -> DeltaGenerator:
    """Draw a player, and return a container that stays hidden until it has played to the end.

    Playback starts when the player is in sight, and again only for another trace. A `growing` trace is shown as it
    stands. `plain` leads with the picture, and narrates in place of the table. `point_at` holds the ids of rows to
    highlight. `horizon` stretches the time axis, for two players to share one. A trace of somebody's own code has no
    asker and no answer card. `is_example` is for an `example_run`, whose id could not be looked up and is not shown.
    """
    options = {
        "key": key,
        # A live run was watched as it happened.
        "autoplay": autoplay and not trace.live and not growing,
        "scroll": scroll_to_answer,
        "pointAt": list(point_at),
    }
    make = _example_payload if is_example else _payload
    payload = make(trace, language(), options, plain, growing, horizon, link, show_id=not is_example)
    with st.container(key=f"player-{key}", gap="xxsmall"):
        _component()(key=f"transport-{key}", data=payload)
        return st.container(key=f"after-{key}")


def play(key: str, rows: Sequence[Row], *, run_id: str, **options: Any) -> DeltaGenerator:
    """`play_trace` for calls that belong to no trace."""
    duration = max((row.end for row in rows), default=0.0)
    return play_trace(key, Trace(say("text.nothing"), run_id, duration=duration, rows=list(rows)), **options)


@st.cache_resource(max_entries=EXAMPLES_KEPT, show_spinner=False, hash_funcs={Scenario: Scenario.model_dump_json})
def example_run(scenario: Scenario) -> ScenarioTrace:
    """One run for all the visitors who have these settings. It is never stored."""
    return run(scenario, listener=None)


def _payload(
    trace: Trace,
    language: Language,
    options: dict[str, object],
    plain: bool,
    growing: bool,
    horizon: float,
    link: str | None,
    show_id: bool,
) -> bytes:
    """Streamlit passes bytes on as they are. It would search a dict or a text for data frames first."""
    view = TraceView(trace, language, plain=plain, growing=growing)
    answer = answer_card(trace, language, plain=plain, link=link, show_id=show_id) if view.story and not growing else ""
    return to_json(options | {"answer": answer} | player_data(view, horizon))


_example_payload = st.cache_resource(
    max_entries=EXAMPLES_KEPT, show_spinner=False, hash_funcs={ScenarioTrace: lambda trace: trace.trace_id}
)(_payload)


@st.cache_resource(show_spinner=False)
def _component() -> Any:
    return st.components.v2.component(
        "trace_player", html=PLAYER_HTML, css=PLAYER_CSS, js=PLAYER_JS + asset("player.js")
    )
