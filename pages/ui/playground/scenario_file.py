"""Saves and loads the settings as TOML."""

import streamlit as st

from engine.inputs import InputError
from engine.scenario import Scenario, dump_scenario, parse_scenario
from engine.text import say

from .. import session
from ..downloads import download
from ..file_box import toml_box
from ..markup import notice
from ..session import t, words

UPLOAD_KEY = "scenario-upload"


def scenario_file_form(scenario: Scenario) -> None:
    download(t("share.save"), lambda: dump_scenario(scenario), "scenario.toml", "save-scenario")
    toml_box(t("share.load"), UPLOAD_KEY, _load)
    if report := st.session_state.pop("scenario-upload-report", None):
        notice(words(report[0]), report[1])


def _load() -> None:
    if upload := st.session_state[UPLOAD_KEY]:
        try:
            session.start_from(parse_scenario(upload.getvalue()))
            report = say("share.loaded"), "info"
        except InputError as error:
            report = say("share.not_loaded", problem=error.message), "error"
        st.session_state["scenario-upload-report"] = report
