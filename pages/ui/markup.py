"""Our own HTML. Streamlit reads labels and alerts as Markdown, so users' text goes through here and stays text."""

from html import escape
from pathlib import Path
from typing import Literal

import streamlit as st

from engine.text import printable
from engine.views import Templates

from .session import language

FOLDER = Path(__file__).parent

_TEMPLATES = Templates(FOLDER)
fill, asset = _TEMPLATES.fill, _TEMPLATES.asset


def notice(text: str, kind: Literal["info", "warning", "error", "not-taken"] = "info") -> None:
    """Like `st.info`, `st.warning` and `st.error`, for text that may quote a user."""
    role = "alert" if kind in ("error", "not-taken") else "status"
    st.html(f'<p class="notice {kind}" role="{role}" lang="{language()}">{escape(printable(text))}</p>')


def caption(text: str) -> None:
    """Like `st.caption`, for text that may quote a user."""
    st.html(f'<p class="caption" lang="{language()}">{escape(printable(text))}</p>')


def tool_heading(name: str) -> None:
    st.html(f'<p class="tool-name">{escape(printable(name))}</p>')
