"""The flags that say how to read an imported file."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from ..inputs import InputError, name_key, naming, quote
from ..text import say

if TYPE_CHECKING:
    from ..importing import ReadOptions

ColumnsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="NAME=HEADING",
        help="Which column is the tool, status, duration, start, end, error, call_id or attempt. Repeat it for each.",
    ),
]
UnitOption = Annotated[str | None, typer.Option("--unit", metavar="UNIT", help="The duration's: ms, s, us or ns.")]
EncodingOption = Annotated[str | None, typer.Option("--encoding", metavar="NAME", help="Such as cp1252 or shift_jis.")]


def read_options(columns: list[str] | None, unit: str | None, encoding: str | None) -> ReadOptions:
    from ..importing import DURATION_UNITS, PICKABLE, ReadOptions

    picks: dict[str, str] = {}
    for pick in columns or ():
        written, equals, heading = pick.partition("=")
        name = name_key(written)
        if name == "duration_ms":
            name, unit = "duration", unit or "ms"
        with naming("--column"):
            if not equals or name not in PICKABLE:
                raise InputError(say("importing.bad_pick", value=quote(pick), allowed=PICKABLE))
            if name in picks:
                raise InputError(say("input.twice", name=quote(name)))
        picks[name] = heading.strip()
    with naming("--unit"):
        if unit and name_key(unit) not in DURATION_UNITS:
            raise InputError(say("input.choice", allowed=DURATION_UNITS, value=quote(unit)))
    return ReadOptions(encoding, picks, unit and name_key(unit))
