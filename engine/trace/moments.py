"""The starts and ends of a trace's rows, in the order in which they happened."""

from collections.abc import Sequence
from typing import NamedTuple

from .rows import Row


class Moment(NamedTuple):
    time: float
    row: Row
    is_end: bool


def moments(rows: Sequence[Row]) -> list[Moment]:
    """Where times tie, a cause comes before its effect: a tool ends before the worker that waited for it."""
    ids = {row.id for row in rows}
    children: dict[int | None, list[Row]] = {}
    for row in reversed(rows):
        children.setdefault(row.parent if row.parent in ids else None, []).append(row)

    nested = []
    # A stack in place of recursion, because a recorded trace may nest to any depth.
    pending = [Moment(row.start, row, is_end=False) for row in children.get(None, ())]
    while pending:
        _, row, is_end = moment = pending.pop()
        nested.append(moment)
        if not is_end:
            if row.outcome != "running":
                pending.append(Moment(row.end, row, is_end=True))
            pending += [Moment(child.start, child, is_end=False) for child in children.get(row.id, ())]
    return sorted(nested, key=lambda moment: round(moment.time, 6))


def wait_ends(rows: Sequence[Row], run_end: float | None = None) -> dict[int, float]:
    """When each row's wait ended, by the row's id. A worker that is cut off takes its tool's wait with it."""
    finished = {row.id: row.end for row in rows if row.outcome != "running"}
    ends = {}
    for row in rows:
        if row.wait is not None:
            cut_at = run_end if row.parent is None else finished.get(row.parent)
            ends[row.id] = row.end + row.wait if cut_at is None else min(row.end + row.wait, cut_at)
    return ends
