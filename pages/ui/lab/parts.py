"""Tiles and sentences. They are our own HTML, because any of them may hold a tool's name."""

from collections.abc import Iterable
from typing import NamedTuple

import streamlit as st

from engine.lab import percent_range
from engine.simulation import Estimate

from ..markup import fill
from ..session import language, t, words


class Tile(NamedTuple):
    label: str
    value: str
    note: str = ""
    tone: str = ""


def tiles(entries: Iterable[Tile]) -> None:
    st.html(fill("lab/tiles.html", language(), tiles=entries))


def finding(headline: str, details: Iterable[str] = ()) -> None:
    st.html(fill("lab/finding.html", language(), headline=headline, details=list(details)))


def intro(section: str) -> None:
    st.html(fill("lab/intro.html", language(), section=section))


def interval(share: Estimate) -> str:
    return words(percent_range(share.low, share.high))


def seconds(value: float | None) -> str:
    return "–" if value is None else t("text.seconds", seconds=value)
