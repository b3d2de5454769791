"""Our own HTML. Streamlit reads labels and alerts as Markdown, so users' text goes through here and stays text."""

from functools import cache
from html import escape
from pathlib import Path
from typing import Literal

import jinja2
import streamlit as st

from engine.text import Language, Message, printable, render, say

from .session import language

FOLDER = Path(__file__).parent

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(FOLDER),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)


@cache
def asset(*names: str) -> str:
    """The text of files under pages/ui, joined."""
    return "\n".join((FOLDER / name).read_text("utf-8") for name in names)


def fill(template: str, language: Language, **values: object) -> str:
    """A template under pages/ui or, as `file.html#block`, one block of it.

    In it, `t(key, …)` and `words(message)` speak `language`, and all is escaped.
    """

    def words(message: Message | None) -> str:
        return render(message, language)

    speech = {"language": language, "words": words, "t": lambda key, **gaps: words(say(key, **gaps))}
    file, _, block = template.partition("#")
    whole = _TEMPLATES.get_template(file)
    draw = whole.blocks[block] if block else whole.root_render_func
    return printable("".join(draw(whole.new_context(speech | values))))


def notice(text: str, kind: Literal["info", "warning", "error", "not-taken"] = "info") -> None:
    """Like `st.info`, `st.warning` and `st.error`, for text that may quote a user."""
    role = "alert" if kind in ("error", "not-taken") else "status"
    st.html(f'<p class="notice {kind}" role="{role}" lang="{language()}">{escape(printable(text))}</p>')


def caption(text: str) -> None:
    """Like `st.caption`, for text that may quote a user."""
    st.html(f'<p class="caption" lang="{language()}">{escape(printable(text))}</p>')


def tool_heading(name: str) -> None:
    st.html(f'<p class="tool-name">{escape(printable(name))}</p>')
