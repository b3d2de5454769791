"""Tool calls, whichever form of file they came from: one as a record, and many as columns.

After them come their names as they are compared and shown, and the retries that only this product's exports record.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from itertools import count
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from ..inputs import InputError, name_key
from ..resilience import GiveUp, Kind, kind_of
from ..stories import friendly_name
from ..text import LOOK_AHEAD, Message, excerpt, render, say
from .columns import Layout

MAX_MEGABYTES = 50
MAX_BYTES = MAX_MEGABYTES * 1_000_000
MAX_DEPTH = 100
MAX_TOOLS = 100_000
# A year. A longer call is a timestamp in the wrong place.
MAX_DURATION_MS = 365 * 86_400_000
MAX_ATTEMPT = 1_000_000

KINDS: tuple[Kind, ...] = get_args(Kind)
WORKED = NO_ID = -1

LONGEST_NAME = 200
MOST_NAMES_LISTED = 5
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]")

_WAYS_TO_GIVE_UP = get_args(GiveUp)


@dataclass(slots=True)
class Retry:
    """What was decided after an attempt. Only this product's own files record it."""

    wait: float | None
    gave_up: GiveUp | None
    injected: bool


@dataclass(slots=True)
class ImportedCall:
    """One attempt. `start` is in seconds from any origin, `failure` is None if it worked, and `run` is its trace's id.

    The attempts of one call share a `call_id`. `attempt` counts from 1, and is 0 if the file does not say.

    `tool` is masked on import. The other texts are not: masking them all would take longer than reading the
    file, so `as_rows` masks those that are shown, and nothing else may show them.
    """

    tool: str
    start: float | None
    duration_ms: float | None
    failure: Kind | None = None
    error: str = field(default="", repr=False)
    result: object = field(default=None, repr=False)
    args: object = field(default=None, repr=False)
    run: str = field(default="", repr=False)
    worker: str | None = field(default=None, repr=False)
    empty: bool = False
    retry: Retry | None = field(default=None, repr=False)
    call_id: str = field(default="", repr=False)
    attempt: int = 0


@dataclass(frozen=True, slots=True, eq=False)
class Calls:
    """A column for each figure, since millions of objects would not fit in memory.

    `record` points into `records`, which has the texts. Rows of a table that differ only in figures share a record.
    A time that was not recorded is NaN. `kind` is a place in KINDS, or WORKED. `run` and `call_id` are equal where
    the file's ids are, and NO_ID where it has none.
    """

    records: list[ImportedCall] = field(repr=False)
    record: NDArray[np.int32]
    start: NDArray[np.float64]
    duration_ms: NDArray[np.float64]
    kind: NDArray[np.int8]
    run: NDArray[np.int32]
    call_id: NDArray[np.int32]
    attempt: NDArray[np.int32]

    @staticmethod
    def of(calls: Iterable[ImportedCall]) -> Calls:
        if isinstance(calls, Calls):
            return calls
        records = list(calls)
        kinds = {None: WORKED} | {kind: place for place, kind in enumerate(KINDS)}
        return Calls(
            records,
            np.arange(len(records), dtype=np.int32),
            np.array([call.start for call in records], np.float64),
            np.array([call.duration_ms for call in records], np.float64),
            np.array([kinds[call.failure] for call in records], np.int8),
            numbered([call.run for call in records]),
            numbered([call.call_id and (call.run, call.call_id) for call in records]),
            np.array([call.attempt for call in records], np.int32),
        )

    @property
    def failed(self) -> NDArray[np.bool_]:
        return np.not_equal(self.kind, WORKED)

    def take(self, which: NDArray[Any] | slice) -> Calls:
        """Those that a mask, a list of places or a slice picks."""
        return Calls(self.records, *(getattr(self, column.name)[which] for column in fields(self)[1:]))

    def by_tool(self) -> Iterator[tuple[str, Calls]]:
        tools = numbered([call.tool for call in self.records])[self.record]
        order = np.argsort(tools, kind="stable")
        for places in np.split(order, np.flatnonzero(np.diff(tools[order])) + 1) if len(self) else ():
            yield self.records[self.record[places[0]]].tool, self.take(places)

    def __len__(self) -> int:
        return len(self.record)

    def __iter__(self) -> Iterator[ImportedCall]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, place: int) -> ImportedCall:
        start, duration, call_id = float(self.start[place]), float(self.duration_ms[place]), self.call_id[place]
        return replace(
            self.records[int(self.record[place])],
            start=None if math.isnan(start) else start,
            duration_ms=None if math.isnan(duration) else duration,
            call_id="" if call_id == NO_ID else str(call_id),
            attempt=int(self.attempt[place]),
        )


@dataclass(slots=True)
class Imported:
    """`notes` say what was assumed, skipped or merged, so that nothing happens to the data unannounced."""

    calls: Calls
    notes: list[Message]
    layout: Layout | None = field(default=None, repr=False)


def numbered(ids: Iterable[Hashable]) -> NDArray[np.int32]:
    """Equal ids get equal numbers, from 0 in order of appearance. An empty one gets NO_ID."""
    numbers = defaultdict[Hashable, int](count().__next__, {"": NO_ID})
    return np.fromiter(map(numbers.__getitem__, ids), np.int32)


def shown(text: str, longest: int) -> str:
    """Somebody's text, masked and cut to one short line."""
    line = _INVISIBLE.sub("", _COLOUR_CODE.sub("", " ".join(text[: longest + LOOK_AHEAD].split())))
    # JSON can spell half of a surrogate pair, which no page or terminal can show.
    return excerpt(unicodedata.normalize("NFC", line.encode(errors="replace").decode()).strip(), longest)


def tidy_names(calls: Calls) -> list[Message]:
    """Give each call its tool's most frequent spelling, and say which tools had several."""
    spellings: dict[str, str] = {}
    renamed: dict[str, str] = {}
    merged: dict[str, None] = {}
    tools = [call.tool for call in calls.records]
    uses = Counter(map(tools.__getitem__, calls.record.data))
    if len(uses) > MAX_TOOLS:
        raise InputError(say("importing.file.too_many_tools", most=MAX_TOOLS))
    for written, _ in uses.most_common():
        name = shown(written, LONGEST_NAME) or "?"
        if name_key(name) in spellings:
            merged[spellings[name_key(name)]] = None
        renamed[written] = spellings.setdefault(name_key(name), name)
    for call in calls.records:
        call.tool = renamed[call.tool]
    return [say("importing.note.merged", names=some_of(list(merged)))] if merged else []


def some_of(names: list[str]) -> Message:
    listed, more = tuple(names[:MOST_NAMES_LISTED]), len(names) - MOST_NAMES_LISTED
    return say("importing.note.and_more", names=listed, count=more) if more > 0 else say("text.list", parts=listed)


def is_call(layer: str, source: object) -> bool:
    """A saved copy has a tool's row, and asks no service."""
    return layer.strip().lower() == "tool" and source != "saved_copy"


def service_name(tool: str, source: object) -> str:
    """A backup is another service, whose failures are not the tool's."""
    return render(friendly_name(None, "tool", tool, "backup"), "en") if source == "backup" else tool


def own_call(row: dict[str, Any], run: str) -> ImportedCall:
    """From an entry of `attempts` in `run --json`. Raises ValueError, TypeError or KeyError for a broken one."""
    error = str(row.get("error") or "")
    outcome = str(row["outcome"]).strip().lower()
    if outcome not in ("ok", "empty", "failed", "running"):
        raise ValueError(outcome)
    call = ImportedCall(
        service_name(str(row["target"]), row.get("source")),
        _amount(row["start"]),
        _amount(row["duration_ms"]),
        kind_of(error) if outcome == "failed" else None,
        error,
        row.get("result"),
        row.get("args"),
        run,
        str(row.get("worker") or "") or None,
        outcome == "empty",
    )
    add_retry(call, row)
    return call


def add_retry(call: ImportedCall, facts: dict[str, Any]) -> None:
    if facts.get("step") is None or facts.get("attempt") is None:
        return
    wait, gave_up = facts.get("wait"), facts.get("gave_up")
    call.call_id, call.attempt = str(facts["step"]), int(min(_amount(facts["attempt"]), MAX_ATTEMPT))
    call.retry = Retry(
        None if wait is None else _amount(wait),
        gave_up if gave_up in _WAYS_TO_GIVE_UP else None,
        str(facts.get("injected")).lower() == "true",
    )


def _amount(value: Any) -> float:
    if not 0 <= float(value) <= MAX_DURATION_MS:
        raise ValueError(value)
    return float(value)
