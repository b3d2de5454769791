"""A lesson's own words on the page. They stay as typed, but for `code` and blank lines."""

import re
import zlib

import streamlit as st
from markupsafe import Markup, escape

from engine.lessons import Words
from engine.text import Message

from ..markup import asset, fill
from ..session import language, words


def show(template: str, **values: object) -> None:
    """A template in this folder. In it, `prose(text)` gives a lesson's text in the visitor's language."""
    st.html(fill(f"lessons/{template}.html", language(), prose=prose, **values))


def run_script(name: str, *, again_for: str) -> None:
    """A script in this folder. The browser runs it again whenever `again_for` changes."""
    script = f"{asset(f'lessons/{name}')} // {zlib.crc32(again_for.encode())}"
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def prose(text: Words | Message) -> Markup:
    html = str(escape(words(text.message if isinstance(text, Words) else text)))
    return Markup(re.sub(r"\n\s*\n", "<br><br>", re.sub(r"`([^`]+)`", r"<code>\1</code>", html)))
