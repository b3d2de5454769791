"""A day's calls take milliseconds each, and to scale they would be slivers with nothing between them."""

import dataclasses
import statistics

from ...trace import Row

SHORTEST_PAUSE = 0.01
# Below this saving the true scale is still readable, and is worth more.
WORTHWHILE_SHRINKING = 4


def without_idle_time(rows: list[Row]) -> list[Row] | None:
    """The rows, in order of start, with each pause cut to a typical call's length. None if that gains little.

    Overlaps stay as they are, and so do the waits before retries.
    """
    longest_pause = max(statistics.median(row.duration for row in rows), SHORTEST_PAUSE)
    busy_until = removed = 0.0
    moved = []
    for row in rows:
        removed += max(0, row.start - busy_until - longest_pause)
        busy_until = max(busy_until, row.end + (row.wait or 0))
        moved.append(dataclasses.replace(row, start=round(row.start - removed, 6)))
    return moved if busy_until > WORTHWHILE_SHRINKING * (busy_until - removed) else None
