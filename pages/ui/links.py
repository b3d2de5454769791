"""Links into the app: `?s=` holds a scenario, `?lang=` a language and `?view=` plain or detailed.

For the plain view, `?situation=` is staged on the scenario's own systems, and `?questions=` are those of one day.
"""

import json
from typing import get_args
from urllib.parse import urlencode, urljoin

import streamlit as st

from engine.inputs import InputError, pack
from engine.lab import MOST_QUESTIONS
from engine.packs import QUESTIONS_A_DAY
from engine.presets import presets
from engine.scenario import Scenario, make_scenario, scenario_from_token, scenario_token
from engine.text import LANGUAGES, say

from . import session
from .persistence import Page, persist

SCENARIO_PARAMETER = "s"
LANGUAGE_PARAMETER = "lang"
VIEW_PARAMETER = "view"
SITUATION_PARAMETER = "situation"
QUESTIONS_PARAMETER = "questions"

EVERY_PAGE = get_args(Page)


def page_url(page: str = "", **parameters: str) -> str:
    """The address of a page ("" is the Playground) as this visitor reaches it, in their language and view."""
    here = (st.context.url or "http://localhost:8501").rstrip("/")
    root, _, last = here.rpartition("/")
    base = root if last in EVERY_PAGE and last != "playground" and "//" in root else here
    view = {VIEW_PARAMETER: "plain"} if session.visit().plain else {}
    return f"{urljoin(base + '/', page)}?{urlencode(parameters | view | {LANGUAGE_PARAMETER: session.language()})}"


def scenario_url() -> str:
    """A link to the visitor's settings. Raises InputError if they are too much for one."""
    parameters = {
        SCENARIO_PARAMETER: scenario_token(session.scenario()),
        SITUATION_PARAMETER: session.staged_situation(),
        QUESTIONS_PARAMETER: _questions_text(),
    }
    return page_url(**{name: text for name, text in parameters.items() if text})


def _questions_text() -> str:
    questions = session.visit().questions_a_day
    return "" if questions == QUESTIONS_A_DAY else str(questions)


def _load_questions(text: str) -> None:
    questions = int(text or QUESTIONS_A_DAY)
    if not 1 <= questions <= MOST_QUESTIONS:
        raise InputError(say("odds.table.questions_range", most=MOST_QUESTIONS))
    session.visit().questions_a_day = questions


def _as_text(scenario: Scenario) -> str:
    """A link's token or, for settings that are too much for one, JSON."""
    settings = scenario.to_dict()
    try:
        # The session's settings are masked already, and this runs after every click.
        return pack(settings)
    except InputError:
        return json.dumps(settings)


def _from_text(text: str) -> Scenario:
    return make_scenario(json.loads(text)) if text.startswith("{") else scenario_from_token(text)


def _load_scenario(text: str) -> None:
    linked = _from_text(text) if text else session.opening_scenario()
    if text:
        session.set_language(linked.language)
    session.return_to(linked)


def _load_language(text: str) -> None:
    wanted = text.lower() or session.browser_language()
    session.set_language(next((each for each in LANGUAGES if each == wanted), session.language()))


persist(
    SCENARIO_PARAMETER,
    lambda: "" if session.are_current(session.opening_scenario()) else _as_text(session.scenario()),
    _load_scenario,
    address=("playground", "lab"),
)
persist(
    LANGUAGE_PARAMETER,
    lambda: "" if session.language() == session.browser_language() else session.language(),
    _load_language,
    address=EVERY_PAGE,
)
persist(
    VIEW_PARAMETER,
    lambda: "plain" if session.visit().plain else "",
    lambda text: session.set_plain(text.lower() == "plain"),
    address=EVERY_PAGE,
)
persist(SITUATION_PARAMETER, session.staged_situation, session.stage_situation, address=("playground",))
persist(QUESTIONS_PARAMETER, _questions_text, _load_questions, address=("playground",))
persist(
    "preset",
    lambda: session.visit().preset or "",
    lambda name: setattr(session.visit(), "preset", name if name in presets() else None),
)
persist(
    "replaced",
    lambda: _as_text(replaced) if (replaced := session.visit().replaced) else "",
    lambda text: setattr(session.visit(), "replaced", _from_text(text) if text else None),
)
