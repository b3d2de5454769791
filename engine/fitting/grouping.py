"""Which attempts are one call's: by the file's ids or, where those group nothing, by what else gives a retry away."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from ..importing import NO_ID, Calls
from ..simulation import Flags

Places = NDArray[np.intp]

# If more retries than this have no failure before them, the file has a row for each call and not for each attempt.
MOST_UNEXPLAINED = 0.1


def call_numbers(calls: Calls, order: Places, transient: Flags) -> NDArray[np.int32]:
    """For the attempts in `order`, which is that of their starts. NO_ID where nothing says."""
    ids, attempt = calls.call_id[order], calls.attempt[order]
    if np.bincount(ids[ids != NO_ID]).max(initial=0) > 1:
        return ids
    earlier = _by_attempt_number(calls, order, transient) if (attempt > 1).any() else _by_arguments(calls, order)
    if earlier is None:
        return ids
    while (earlier != (further := earlier[earlier])).any():
        earlier = further
    return np.where(attempt[earlier] > 1, NO_ID, earlier).astype(np.int32)


def _by_attempt_number(calls: Calls, order: Places, transient: Flags) -> Places | None:
    """Each attempt's predecessor, or itself. Attempt n follows the latest failed attempt n − 1 that has no retry yet.

    Calls that overlap may swap their retries, which leaves the number of calls of each length as it is.
    """
    attempt, run, failed = calls.attempt[order], calls.run[order], calls.failed[order]
    earlier, rows = np.arange(len(order)), np.flatnonzero(failed | (attempt > 1))
    waiting = defaultdict[tuple[int, int, bool], list[int]](list)
    for row, trace, number in zip(rows.tolist(), run[rows].tolist(), attempt[rows].tolist(), strict=True):
        if before := waiting.get((trace, number - 1, True)) or waiting.get((trace, number - 1, False)):
            earlier[row] = before.pop()
        if failed[row] and number:
            waiting[trace, number, bool(transient[row])].append(row)
    retries = np.flatnonzero(attempt > 1)
    return earlier if np.mean(earlier[retries] == retries) <= MOST_UNEXPLAINED else None


def _by_arguments(calls: Calls, order: Places) -> Places | None:
    """An agent's retry is the tool's next call in the trace, after a failure and with the same arguments."""
    run = calls.run[order]
    if not (traced := run != NO_ID).any():
        return None
    by_trace = np.argsort(run, kind="stable")
    one, other = by_trace[:-1], by_trace[1:]
    follows = (run[one] == run[other]) & traced[one] & calls.failed[order[one]]
    earlier, record = np.arange(len(order)), calls.record[order]
    for failure, then in zip(one[follows].tolist(), other[follows].tolist(), strict=True):
        args = calls.records[record[failure]].args
        if args is not None and args == calls.records[record[then]].args:
            earlier[then] = failure
    return earlier if (earlier != np.arange(len(order))).any() else None
