"""One tool's recorded attempts, in the simulator's terms and in the order in which they started.

Which of them are one call's is known by the file's ids or, where those group nothing, by what else gives a retry away.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..importing import KINDS, NO_ID, WORKED, Calls, ToolSummary
from ..resilience import TRANSIENT_FAILURES, Failure, kind_of_status
from ..scenario import FAILURES, MAX_SECONDS
from ..simulation import Flags, Floats

# A service that gave up by itself says so. Any other timeout may be the caller's own.
_TIMEOUT_STATUSES = "|".join(str(status) for status in range(400, 600) if kind_of_status(status) == "timeout")
_SERVER_TIMEOUT = re.compile(rf"\b({_TIMEOUT_STATUSES})\b")
_TRANSIENT = [FAILURES.index(kind) for kind in TRANSIENT_FAILURES]


@dataclass(frozen=True, slots=True)
class ToolLog:
    """`start` and `seconds` are NaN where unknown. `kind` is a place in FAILURES, or WORKED.

    `call` is NO_ID where the file does not say, and such an attempt counts as a `first` one. With `whole_seconds`, the
    file's clock shows no fractions, and where an attempt began within its second is a guess.
    """

    start: Floats
    seconds: Floats
    kind: NDArray[np.int8]
    call: NDArray[np.int32]
    first: Flags
    whole_seconds: bool

    def __len__(self) -> int:
        return len(self.kind)

    def take(self, which: NDArray[Any] | slice) -> "ToolLog":
        start, seconds, kind, call = self.start[which], self.seconds[which], self.kind[which], self.call[which]
        return ToolLog(start, seconds, kind, call, self.first[which], self.whole_seconds)

    @property
    def timed(self) -> bool:
        return not np.isnan(self.start[0])

    @property
    def gaps(self) -> Floats:
        """From each attempt to the next. Without timestamps, only the order of the rows is known."""
        return np.diff(self.start) if self.timed else np.ones(len(self) - 1)

    @property
    def worked(self) -> Flags:
        return np.equal(self.kind, WORKED)

    @property
    def transient(self) -> Flags:
        return np.isin(self.kind, _TRANSIENT)

    def failed_with(self, failure: Failure) -> Flags:
        return np.equal(self.kind, FAILURES.index(failure))

    def lengths(self, which: Flags) -> Floats:
        """Those that are known, shortest first."""
        return np.sort(self.seconds[which & ~np.isnan(self.seconds)])


def log_of(tool: ToolSummary) -> ToolLog:
    calls = tool.calls
    # A failure with no known cause counts as the commonest kind that has an answer.
    main: Failure = next((kind for kind in tool.kinds if kind not in ("other", "timeout")), "connection")
    places = np.array([*(FAILURES.index(main if kind == "other" else kind) for kind in KINDS), WORKED], np.int8)
    start = _starts(calls.start)
    order = np.argsort(start, kind="stable")
    kind = places[calls.kind[order]]
    call = _call_numbers(calls, order, np.isin(kind, _TRANSIENT))
    first = (call == NO_ID) & (calls.attempt[order] <= 1)
    if len(named := np.flatnonzero(call != NO_ID)):
        first[named[np.unique(call[named], return_index=True)[1]]] = True
    seconds = np.minimum(calls.duration_ms[order] / 1000, MAX_SECONDS)
    whole_seconds = not np.nan_to_num(calls.start % 1).any()
    return _until_permanent(ToolLog(start[order], seconds, kind, call, first | ~first.any(), whole_seconds))


def times_out_by_itself(tool: ToolSummary) -> bool:
    """Whether most timeouts are the service's own answer, such as a 504."""
    calls = tool.calls
    some = calls.record[calls.kind == KINDS.index("timeout")][:200].tolist()
    return 2 * sum(bool(_SERVER_TIMEOUT.search(calls.records[record].error)) for record in some) > len(some)


def _until_permanent(attempts: ToolLog) -> ToolLog:
    """A client that retries a 404 meets it again, which would count one bad request several times."""
    permanent = np.flatnonzero(~attempts.worked & ~attempts.transient & (attempts.call != NO_ID))
    if not len(permanent) or attempts.first.all():
        return attempts
    # One place more than there are calls, for NO_ID.
    last = np.full(attempts.call.max() + 2, len(attempts))
    np.minimum.at(last, attempts.call[permanent], permanent)
    return attempts.take(np.arange(len(attempts)) <= last[attempts.call])


def _starts(recorded: Floats) -> Floats:
    """Seconds from the first, or all NaN if too few are known to be of use."""
    known = np.flatnonzero(~np.isnan(recorded))
    if 2 * len(known) < len(recorded) or not np.ptp(recorded[known]):
        return np.full(len(recorded), np.nan)
    start: Floats = recorded - recorded[known].min()
    if len(known) < len(start):
        start = np.interp(np.arange(len(start)), known, start[known])
    order = np.argsort(start, kind="stable")
    ticks, firsts, counts = np.unique(start[order], return_index=True, return_counts=True)
    if len(ticks) < len(start):
        # A clock that shows whole seconds or minutes: the rows of one tick are spread over it, in the file's order.
        within = (np.arange(len(start)) - np.repeat(firsts, counts)) / np.repeat(counts, counts)
        start[order] += within * np.diff(ticks).min()
    return start


Places = NDArray[np.intp]

# If more retries than this have no failure before them, the file has a row for each call and not for each attempt.
MOST_UNEXPLAINED = 0.1


def _call_numbers(calls: Calls, order: Places, transient: Flags) -> NDArray[np.int32]:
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
