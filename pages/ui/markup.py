"""Our own HTML. Streamlit reads labels and alerts as Markdown, so users' text goes through here and stays text."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import Literal

import streamlit as st

from engine.text import Message, figure, printable
from engine.views import Templates

from .session import language, words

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


Cell = Message | str | float | None

# A column with a longer cell holds sentences, which are set to the left.
LONGEST_FIGURE = 26


def text_table(headings: Sequence[str], rows: Iterable[Sequence[Cell]], title: str = "") -> None:
    """Each row is named by its first cell. On a phone, a row of many cells becomes a block of lines."""
    texts = [[cell_text(cell) for cell in row] for row in rows]
    wordy = [any(len(row[column]) > LONGEST_FIGURE for row in texts) for column in range(len(headings))]
    st.html(f"<style>{asset('tables.css')}</style>")
    st.html(fill("table.html", language(), title=title, headings=headings, rows=texts, wordy=wordy))


def cell_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else figure(cell) if isinstance(cell, int | float) else words(cell)
