"""A run, or every situation, as a file."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from engine.packs import QUESTIONS_A_DAY, report_html, situations_html
from engine.scenario import Scenario
from engine.text import Language, printable_json
from engine.trace import Trace
from engine.views import trace_as_csv, trace_as_json

from .markup import caption
from .session import language, t


def download(label: str, content: Callable[[], bytes | str], file_name: str, key: str) -> None:
    """The file is made on the click, in another thread, so `content` must not touch the session. Nothing reruns."""
    st.download_button(label, content, file_name, key=key, on_click="ignore", icon=":material/download:")


def run_downloads(key: str, trace: Trace, *, plain: bool = False) -> None:
    files: dict[str, Callable[[Trace, Language], bytes | str]] = {"html": partial(report_html, plain=plain)}
    if not plain:
        files |= {"csv": trace_as_csv, "json": _json_text}
    for kind, make in files.items():
        label = t("share.download.plain" if plain else f"share.download.{kind}")
        download(label, partial(make, trace, language()), f"run-{trace.trace_id[:8]}.{kind}", f"download-{kind}-{key}")


def pack_download(scenario: Scenario, questions_a_day: int = QUESTIONS_A_DAY) -> None:
    """For Share: every situation on the visitor's assistant, with the how-often table."""
    pack = partial(situations_html, scenario, language(), questions_a_day)
    download(t("share.download.pack"), pack, "situations.html", "download-pack")
    caption(t("share.download.pack_help"))


def _json_text(trace: Trace, language: Language) -> str:
    return printable_json(trace_as_json(trace, language))
