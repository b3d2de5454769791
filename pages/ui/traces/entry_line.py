"""A stored run in brief: its outcome, time, question and id."""

from datetime import timedelta, timezone

import streamlit as st

from engine.store import Entry

from ..markup import fill
from ..session import language

SIGNS = {"complete": "✓", "partial": "?", "none": "✕", "crashed": "✕"}


def show_entry(entry: Entry) -> None:
    # Browsers count the minutes west of UTC.
    visitors_zone = timezone(-timedelta(minutes=st.context.timezone_offset or 0))
    time = entry.stored_at.astimezone(visitors_zone)
    st.html(fill("traces/entry.html", language(), entry=entry, time=time, sign=SIGNS[entry.outcome]))
