"""One tool's recorded attempts, in the simulator's terms and in the order in which they started."""

import dataclasses
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..importing import KINDS, NO_ID, WORKED, ToolSummary
from ..resilience import TRANSIENT_FAILURES, Failure, kind_of_status
from ..scenario import FAILURES, MAX_SECONDS
from ..simulation import Flags, Floats
from .grouping import call_numbers

# A service that gave up by itself says so. Any other timeout may be the caller's own.
_TIMEOUT_STATUSES = "|".join(str(status) for status in range(400, 600) if kind_of_status(status) == "timeout")
_SERVER_TIMEOUT = re.compile(rf"\b({_TIMEOUT_STATUSES})\b")
_TRANSIENT = [FAILURES.index(kind) for kind in TRANSIENT_FAILURES]


@dataclass(frozen=True, slots=True)
class Attempts:
    """`start` and `seconds` are NaN where unknown. `kind` is a place in FAILURES, or WORKED.

    `call` is NO_ID where the file does not say, and such an attempt counts as a `first` one.
    """

    start: Floats
    seconds: Floats
    kind: NDArray[np.int8]
    call: NDArray[np.int32]
    first: Flags

    def __len__(self) -> int:
        return len(self.kind)

    def take(self, which: NDArray[Any] | slice) -> "Attempts":
        return Attempts(*(getattr(self, column.name)[which] for column in dataclasses.fields(self)))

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


def attempts_of(tool: ToolSummary) -> Attempts:
    calls = tool.calls
    # A failure with no known cause counts as the commonest kind that has an answer.
    main: Failure = next((kind for kind in tool.kinds if kind not in ("other", "timeout")), "connection")
    places = np.array([*(FAILURES.index(main if kind == "other" else kind) for kind in KINDS), WORKED], np.int8)
    start = _starts(calls.start)
    order = np.argsort(start, kind="stable")
    kind = places[calls.kind[order]]
    call = call_numbers(calls, order, np.isin(kind, _TRANSIENT))
    first = (call == NO_ID) & (calls.attempt[order] <= 1)
    if len(named := np.flatnonzero(call != NO_ID)):
        first[named[np.unique(call[named], return_index=True)[1]]] = True
    seconds = np.minimum(calls.duration_ms[order] / 1000, MAX_SECONDS)
    return _until_permanent(Attempts(start[order], seconds, kind, call, first | ~first.any()))


def times_out_by_itself(tool: ToolSummary) -> bool:
    """Whether most timeouts are the service's own answer, such as a 504."""
    calls = tool.calls
    some = calls.record[calls.kind == KINDS.index("timeout")][:200].tolist()
    return 2 * sum(bool(_SERVER_TIMEOUT.search(calls.records[record].error)) for record in some) > len(some)


def _until_permanent(attempts: Attempts) -> Attempts:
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
