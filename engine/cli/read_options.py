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
TimesOption = Annotated[
    str | None,
    typer.Option("--times", metavar="FORM", help="Where times can be read two ways: day-first, minutes-seconds, …"),
]
DecimalOption = Annotated[
    str | None, typer.Option("--decimal", metavar="MARK", help="Where 1,234 can be read two ways: point or comma.")
]


def read_options(columns: list[str] | None, encoding: str | None, **answers: str | None) -> ReadOptions:
    from ..importing import ANSWERS, PICKABLE, ReadOptions

    picks: dict[str, str] = {}
    for pick in columns or ():
        written, equals, heading = pick.partition("=")
        name = name_key(written)
        if name == "duration_ms":
            name, answers["unit"] = "duration", answers["unit"] or "ms"
        with naming("--column"):
            if not equals or name not in PICKABLE:
                raise InputError(say("importing.bad_pick", value=quote(pick), allowed=PICKABLE))
            if name in picks:
                raise InputError(say("input.twice", name=quote(name)))
        picks[name] = heading.strip()
    for option, answer in answers.items():
        with naming(f"--{option}"):
            if answer and answer.strip().lower() not in ANSWERS[option]:
                raise InputError(say("input.choice", allowed=ANSWERS[option], value=quote(answer)))
        answers[option] = answer and answer.strip().lower()
    return ReadOptions(encoding, picks, **answers)
