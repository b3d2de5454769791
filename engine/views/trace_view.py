"""A trace, worded for one language and view: what the table, the narration, the timeline and the picture show."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, get_args

from ..stories import friendly_name, story_of_trace
from ..text import Language, Message, figure, printable, render, say
from ..trace import Layer, Moment, Row, Source, Trace, wait_ends
from .plain import narrate, spelled_out
from .row_text import SIGNS, arguments_text, result_text, what_follows

COLUMNS = ("step", "who", "tool", "arguments", "try", "result", "ms", "wait")
LONGEST_CELL = 300


class Callee(NamedTuple):
    """What an attempt was made at. It has a lane on the timeline and, if it is a tool, a place in the picture."""

    layer: Layer
    target: str
    source: Source = "tool"


def callee_of(row: Row) -> Callee:
    return Callee(row.layer, row.target, row.source)


def with_standbys_after_their_tools(callees: Iterable[Callee]) -> list[Callee]:
    """Each once, in the order given, but for a tool's backup and saved copy, which follow it."""
    families: dict[tuple[Layer, str], set[Source]] = {}
    for layer, target, source in callees:
        families.setdefault((layer, target), set()).add(source)
    return [
        Callee(*key, source) for key, sources in families.items() for source in get_args(Source) if source in sources
    ]


def look_of(row: Row) -> str:
    """Its outcome, except that a saved copy must not look like a success."""
    return "stale" if row.source == "saved_copy" else row.outcome


class TraceView:
    """`plain` is for people who don't program. A `growing` trace is of a run that has not ended yet."""

    def __init__(self, trace: Trace, language: Language, *, plain: bool = False, growing: bool = False) -> None:
        self.trace, self.rows, self.story = trace, trace.rows, story_of_trace(trace)
        self.language, self.plain, self.growing = language, plain, growing
        self._names: dict[Callee, str] = {}

    def words(self, message: Message | None) -> str:
        return printable(render(message, self.language))

    def name(self, layer: Layer, target: str, source: Source = "tool") -> str:
        callee = Callee(layer, target, source)
        if callee not in self._names:
            self._names[callee] = self.words(self._who(callee))
        return self._names[callee]

    def short_name(self, callee: Callee) -> str:
        """For a place right under its tool, where a backup or saved copy need not repeat the tool's name."""
        labelled = callee.source == "backup" and self.story and callee.target in self.story.backup_labels
        if callee.source == "tool" or labelled:
            return self.name(*callee)
        return self.words(say(f"player.source.{callee.source}"))

    def _who(self, callee: Callee) -> Message:
        name = friendly_name(self.story, *callee)
        if not self.plain:
            return name
        if callee.layer in ("planner", "synthesizer"):
            return say(f"plain.who.{callee.layer}")
        return spelled_out(name, {callee.target, *(self.story.tools if self.story else ())})

    @cached_property
    def by_id(self) -> dict[int, Row]:
        return {row.id: row for row in self.rows}

    @cached_property
    def wait_ends(self) -> dict[int, float]:
        return wait_ends(self.rows, None if self.growing else self.trace.duration)

    def end(self, row: Row) -> float:
        return self.trace.duration if row.outcome == "running" else row.end

    @cached_property
    def headings(self) -> list[str]:
        return [self.words(say(f"names.column.{column}")) for column in COLUMNS]

    def result(self, row: Row) -> str:
        if row.layer == "worker" and row.outcome == "ok":
            # No tick: its report may well be that its tool gave up.
            return self.words(say("player.reported"))
        if self.plain and row.source != "saved_copy":
            return f"{SIGNS[row.outcome]} {self.words(say(f'plain.row.{row.outcome}'))}"
        return printable(result_text(row, self.language, live=self.trace.live))

    def cells(self, row: Row) -> list[str]:
        is_call = row.layer in ("tool", "model")
        return [
            str(row.step),
            self._caller(row),
            self.name(*callee_of(row)) if is_call else "",
            printable(arguments_text(row.args)[:LONGEST_CELL]) if row.args else "",
            str(row.attempt),
            self.result(row),
            figure(round(row.duration_ms)),
            self.words(what_follows(row)),
        ]

    def owner(self, row: Row) -> Row:
        """For a request to a model, the attempt that made it. Any other row is its own."""
        return self.by_id.get(row.parent or 0, row) if row.layer == "model" else row

    def _caller(self, row: Row) -> str:
        if row.worker:
            return self.name("worker", row.worker)
        owner = self.owner(row)
        return "" if owner.layer == "tool" else self.name(*callee_of(owner))

    def narration(self, moment: Moment) -> str:
        return self.words(narrate(moment, self._who(callee_of(moment.row))))
