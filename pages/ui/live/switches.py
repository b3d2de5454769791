"""The switches for live search and the live model. They stay out of the scenario, so no link or file can set them."""

import json
import os
from functools import partial

import streamlit as st

from engine.inputs import InputError
from engine.live import (
    CACHE_SECONDS,
    MOST_SEARCHES,
    OPTIONS_VARIABLE,
    SEARCH_TOOL,
    WINDOW_SECONDS,
    can_search,
    check_connection,
    model_server,
    planner_prompt,
    synthesizer_prompt,
    worker_prompt,
)
from engine.presets import presets
from engine.scenario import Scenario
from engine.stories import story_of

from .. import session
from ..markup import asset, caption, fill, notice
from ..persistence import persist
from ..session import language, t, words
from ..widgets import expander, mirror

EXAMPLE_COMMAND = "llama-server -hf ibm-granite/granite-4.0-350m-GGUF:Q8_0 --jinja --host 127.0.0.1 --port 8080"
EXAMPLE_SECRETS = """\
OPENAI_BASE_URL = "http://127.0.0.1:8080/v1"
OPENAI_API_KEY = "none"
RESILIENCE_MODEL = "granite"
"""


def live_choice() -> frozenset[str]:
    """Which of "search" and "model" the next run uses."""
    switched_on = frozenset(part for part, is_on in _switches().items() if is_on)
    return switched_on if "search" not in switched_on or can_search(session.scenario()) else switched_on - {"search"}


def live_settings() -> None:
    section = expander(t("live.page.section"), "section-live", icon=":material/public:")
    if section.open:
        with section:
            _search_switch(session.scenario())
            _model_switch()
            caption(t("live.page.clock", preset=presets()["all-well"].title))
            _prompts(session.scenario())
    elif chosen := live_choice():
        caption(t("live.page.switched_on", parts=tuple(t(f"live.page.{part}") for part in sorted(chosen))))


def _switches() -> dict[str, bool]:
    switches: dict[str, bool] = st.session_state.setdefault("live-switches", {})
    return switches


def _switch(part: str, *, usable: bool) -> None:
    is_on = part in live_choice()
    bound = mirror(f"live-{part}", is_on, partial(_switches().__setitem__, part))
    st.toggle(t(f"live.page.{part}"), disabled=not (usable or is_on), **bound)


def _search_switch(scenario: Scenario) -> None:
    _switch("search", usable=can_search(scenario))
    if can_search(scenario):
        limits = {"most": MOST_SEARCHES, "seconds": WINDOW_SECONDS}
        caption(t("live.page.search_about", minutes=CACHE_SECONDS // 60, **limits))
    else:
        caption(t("live.setup.no_search"))
    if "search" in live_choice():
        _samples_switch(scenario)


def _samples_switch(scenario: Scenario) -> None:
    """The search's backup, which is never live. It is a setting like any other, so it is in the scenario."""
    has_backup = scenario.tool(SEARCH_TOOL).backup is not None
    bound = mirror(
        "live-samples", has_backup, lambda on: session.change({("tools", SEARCH_TOOL, "backup"): {} if on else None})
    )
    st.toggle(t("live.page.samples"), help=t("live.page.samples_about"), **bound)


def _export_options_table() -> None:
    """Streamlit copies only plain secrets into the environment, so options written as a table would be ignored."""
    options = st.secrets.to_dict().get(OPTIONS_VARIABLE) if st.secrets.load_if_toml_exists() else None
    if isinstance(options, dict):
        os.environ[OPTIONS_VARIABLE] = json.dumps(options, default=str)


def _model_switch() -> None:
    _export_options_table()
    try:
        name = model_server().model
    except InputError as error:
        _switch("model", usable=False)
        caption(words(error.message))
        caption(t("live.page.how_to_serve"))
        st.code(EXAMPLE_COMMAND, language=None, wrap_lines=True)
        caption(t("live.page.how_to_connect"))
        st.code(EXAMPLE_SECRETS, language="toml", wrap_lines=True)
    else:
        _switch("model", usable=True)
        caption(t("live.page.model_about", model=name))
        _connection_test()


def _connection_test() -> None:
    label, about = t("live.connection.button"), t("live.connection.about")
    if not st.button(label, key="live-test", icon=":material/network_check:", help=about):
        return
    try:
        with st.spinner(t("live.connection.waiting")):
            works, text = check_connection()
    except InputError as error:
        works, text = False, error.message
    notice(words(text), "info" if works else "error")


def _prompts(scenario: Scenario) -> None:
    section = expander(t("live.page.prompts"), "live-prompts", type="compact")
    if section.open:
        prompts = {
            "planner": planner_prompt(story_of(scenario)),
            "worker": worker_prompt(honest=scenario.defences.report_failures),
            "synthesizer": synthesizer_prompt(marks_unconfirmed=scenario.defences.mark_unconfirmed),
        }
        st.html(f"<style>{asset('live/prompts.css')}</style>")
        section.html(fill("live/prompts.html", language(), prompts=prompts))


persist(
    "live",
    lambda: " ".join(part for part, is_on in _switches().items() if is_on),
    lambda text: _switches().update({part: part in text.split() for part in ("search", "model")}),
)
