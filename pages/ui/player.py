"""Mounts the engine's player on a page. Playing costs the server nothing."""

import json
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import streamlit as st

from engine.agent import run
from engine.scenario import Scenario, ScenarioTrace
from engine.text import say
from engine.trace import Row, Trace
from engine.views.player import PLAYER_CSS, PLAYER_HTML, PLAYER_JS, player_data

from .markup import asset
from .server import one_way_component
from .session import language

EXAMPLES_KEPT = 64


def play_trace(
    key: str,
    trace: Trace,
    *,
    plain: bool = False,
    link: str | None = None,
    is_example: bool = False,
    note: str = "",
    growing: bool = False,
    horizon: float = 0,
    autoplay: bool = True,
    scroll_to_answer: bool = False,
    point_at: Collection[int] = (),
    drawing: bytes | None = None,
) -> None:
    """Whatever follows it in its container stays hidden until it has played to the end.

    `is_example` is for an `example_run`, whose id could not be looked up. `player_data` explains the other options.
    """
    payload = (_example_data if is_example and drawing is None else player_data)(
        trace,
        language(),
        key=key,
        plain=plain,
        link=link,
        show_id=not is_example,
        note=note,
        growing=growing,
        horizon=horizon,
        # A live run was watched as it happened.
        autoplay=autoplay and not trace.live,
        scroll_to_answer=scroll_to_answer,
        point_at=tuple(point_at),
        drawing=drawing,
    )
    one_way_component(f"player-{key}", asset("player.js"), payload)


def play(key: str, rows: Sequence[Row], *, run_id: str, **options: Any) -> None:
    """`play_trace` for calls that belong to no trace."""
    duration = max((row.end for row in rows), default=0.0)
    play_trace(key, Trace(say("text.nothing"), run_id, duration=duration, rows=list(rows)), **options)


@st.cache_resource(max_entries=EXAMPLES_KEPT, show_spinner=False, hash_funcs={Scenario: Scenario.model_dump_json})
def example_run(scenario: Scenario) -> ScenarioTrace:
    """One run for all the visitors who have these settings. It is never stored."""
    return run(scenario, listener=None)


_example_data = st.cache_resource(
    max_entries=EXAMPLES_KEPT, show_spinner=False, hash_funcs={ScenarioTrace: lambda trace: trace.trace_id}
)(player_data)


def send_player_code() -> None:
    """Apart from any player, or each move of a slider would send it all again: it is twice the size of a run."""
    one_way_component("player_code", _code())


@cache
def _code() -> str:
    looks = f"const PLAYER_HTML = {json.dumps(PLAYER_HTML)}, PLAYER_CSS = {json.dumps(PLAYER_CSS)};"
    return "\n".join([looks, PLAYER_JS, asset("player_code.js")])
