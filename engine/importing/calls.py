"""Tool calls, whichever form of file they came from: one as a record, and many as columns."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from itertools import count
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from ..resilience import GiveUp, Kind
from ..text import Message
from .options import Layout

KINDS: tuple[Kind, ...] = get_args(Kind)
WORKED = NO_ID = -1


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
