"""The stretches of trouble in a log: which attempts met one, how long they last, and how often they come."""

import dataclasses
from typing import NamedTuple

import numpy as np

from ..scenario import Durations
from ..simulation import Flags, Floats
from .curves import LARGE_SAMPLE, stretch_lengths
from .tool_log import ToolLog
from .two_states import SUSPICIOUS, TwoStates, close_pairs, clustering, draw_history, fit_two_states

# More attempts than this would cost time and tell little more, so a part of the calls stands for them.
MOST_ATTEMPTS = 60_000
MOST_HISTORIES = 8
NEARLY_ALL = 0.75
MANY_CALLS = 1_000
# Outages that hold this many times their share of the attempts have drawn traffic, or been caused by it.
CROWDED = 1.25
SLOW_SHARES = (0.5, 0.7, 0.8, 0.9, 0.95, 0.98)
MUCH_SLOWER = 3


class Stretches(NamedTuple):
    """`down` says which of the `attempts` met one. These may be a part of the log. `seen` counts the outages.

    `shared` is the name under which other tools meet the same ones.
    """

    attempts: ToolLog
    down: Flags
    seen: int
    between: Durations
    lasting: Durations
    crowded: bool
    shared: str | None = None

    @property
    def outside(self) -> ToolLog:
        return self.attempts.take(~self.down)


def find_outages(attempts: ToolLog) -> Stretches | None:
    """Stretches of failures that pass. Failing those, stretches of any failure, or of much slower calls."""
    if not attempts.timed:
        return None
    attempts = evidence(attempts)
    found = outages_of(attempts, attempts.transient)
    if not found and (~attempts.worked & ~attempts.transient).any():
        found = outages_of(attempts, ~attempts.worked)
    return found or find_slow_stretches(attempts)


def find_slow_stretches(attempts: ToolLog) -> Stretches | None:
    if (slow := slow_spells(attempts)) is None:
        return None
    if found := outages_of(attempts, attempts.transient | (attempts.seconds > slow)):
        slowed, usual = (attempts.lengths(attempts.worked & state) for state in (found.down, ~found.down))
        if 0 < len(slowed) < len(usual) and np.median(slowed) > MUCH_SLOWER * np.median(usual):
            return found
    return None


def come_in_runs(attempts: ToolLog) -> bool:
    """For a log with no times: whether failures follow one another by more than chance."""
    bad = attempts.take(attempts.first).transient[:MOST_ATTEMPTS]
    # A single change from good rows to bad ones may only mean that the file was sorted by status.
    changes = np.count_nonzero(np.diff(attempts.worked[attempts.first]))
    return bool(changes > 1) and fit_two_states(bad, np.ones(len(bad) - 1)) is not None


def slow_spells(attempts: ToolLog) -> float | None:
    """If slow calls come together, the time from which one counts as slow."""
    good = attempts.take(np.flatnonzero(attempts.worked & ~np.isnan(attempts.seconds))[:MOST_ATTEMPTS])
    if len(good) < 3:
        return None
    pairs, limits = close_pairs(good.gaps), np.quantile(good.seconds, SLOW_SHARES).tolist()
    strength, limit = max((clustering(good.seconds > limit, pairs), limit) for limit in limits)
    # Rare events make false alarms likelier, and this looks at several.
    return float(limit) if strength > 3 * SUSPICIOUS else None


def evidence(attempts: ToolLog) -> ToolLog:
    """Retries are left out where other calls come as close together, since a call may fail for a cause of its own."""
    firsts = attempts.take(attempts.first)
    if MANY_CALLS <= len(firsts) < len(attempts) and _retries_add_little(attempts, firsts):
        attempts = firsts
    if len(attempts) <= MOST_ATTEMPTS:
        return attempts
    # Whole calls are kept or dropped, or a retry would betray a failure that the model has not seen.
    draws = np.random.default_rng(0).random(max(len(attempts), attempts.call.max() + 1), np.float32)
    own = np.where(attempts.call < 0, draws[: len(attempts)], draws[attempts.call])
    kept = attempts.take(own < MOST_ATTEMPTS / len(attempts))
    return kept if len(kept) >= MANY_CALLS else attempts.take(slice(MOST_ATTEMPTS))


def _retries_add_little(attempts: ToolLog, firsts: ToolLog) -> bool:
    order = np.argsort(attempts.call, kind="stable")
    waits = np.diff(attempts.start[order])[~attempts.first[order][1:]]
    return not len(waits) or bool(np.quantile(firsts.gaps, 0.25) <= np.median(waits))


def outages_of(attempts: ToolLog, bad: Flags) -> Stretches | None:
    if (sort := _find_sort(attempts, bad)) is None:
        return None
    # In a sparse log, long outages can hide short ones, which then pass for bad luck.
    if (hidden := _find_sort(attempts.take(~sort.down), bad[~sort.down])) and _are_total(sort, hidden):
        sort = _joined(sort, hidden)

    # What matters is how many calls meet an outage. Where that differs from their share of the time only by chance,
    # the latter is the steadier figure. It is also the right one if unmarked retries have swollen the former.
    of_calls, of_time, down = sort.share, sort.share_of_time, sort.down
    alike = abs(of_calls - of_time) < SUSPICIOUS * np.sqrt(of_time * (1 - of_time) / len(attempts))
    share = of_time if alike else of_calls
    crowded = not alike and bool(attempts.first.all() and of_calls > CROWDED * of_time)
    if crowded and _calls_come_back(attempts.start, down, sort.model.memory):
        share, fresh = of_time, (of_time / (1 - of_time)) / (of_calls / (1 - of_calls))
        attempts = dataclasses.replace(attempts, first=~down | (np.random.default_rng(0).random(len(down)) < fresh))
    between = sort.between * sort.lasting.mean() * (1 - share) / share / sort.between.mean()
    return Stretches(attempts, down, sort.seen, stretch_lengths(between), stretch_lengths(sort.lasting), crowded)


def _calls_come_back(start: Floats, down: Flags, window: float) -> bool:
    """Retries bring more attempts just after an outage than just before. A burst that causes one does not."""
    up = start[~down]
    begins, ends = start[1:][down[1:] & ~down[:-1]], start[:-1][down[:-1] & ~down[1:]]
    before = np.sum(np.searchsorted(up, begins) - np.searchsorted(up, begins - window))
    after = np.sum(np.searchsorted(up, ends + window) - np.searchsorted(up, ends))
    return bool(after - before > SUSPICIOUS * np.sqrt(after + before))


class _Sort(NamedTuple):
    """Outages of one sort. `share` is that of fresh calls that meet one."""

    model: TwoStates
    down: Flags
    seen: int
    share: float
    share_of_time: float
    lasting: Floats
    between: Floats


def _find_sort(attempts: ToolLog, bad: Flags) -> _Sort | None:
    gaps, luck = attempts.gaps, np.random.default_rng(0)
    if (model := fit_two_states(bad, gaps)) is None or not attempts.first.any():
        return None
    repeats = min(MOST_HISTORIES, max(1, MOST_ATTEMPTS // len(attempts)))
    histories = [draw_history(model, bad, gaps, luck) for _ in range(repeats)]
    down = histories[0].down
    lasting = np.concatenate([history.outages for history in histories])
    between = np.concatenate([history.between for history in histories])
    count = int(down[0] + np.count_nonzero(down[1:] & ~down[:-1]))
    share = float(np.mean([history.down[attempts.first].mean() for history in histories]))
    if down.all() or not count or not 0 < share < 1:
        return None
    return _Sort(model, down, count, share, lasting.sum() / (lasting.sum() + between.sum()), lasting, between)


def _are_total(*sorts: _Sort) -> bool:
    return all(sort.model.bad_when_down > NEARLY_ALL for sort in sorts)


def _joined(sort: _Sort, hidden: _Sort) -> _Sort:
    """`hidden` was found among the attempts that `sort` left."""
    down = sort.down.copy()
    down[~sort.down] = hidden.down
    rates = np.array([sort.share / sort.lasting.mean(), (1 - sort.share) * hidden.share / hidden.lasting.mean()])
    sizes = np.ceil(LARGE_SAMPLE * rates / rates.sum()).astype(int)
    lasting = [
        np.quantile(each.lasting, (np.arange(size) + 0.5) / size)
        for each, size in zip((sort, hidden), sizes, strict=True)
    ]
    return _Sort(
        sort.model,
        down,
        sort.seen + hidden.seen,
        1 - (1 - sort.share) * (1 - hidden.share),
        1 - (1 - sort.share_of_time) * (1 - hidden.share_of_time),
        np.concatenate(lasting),
        (sort, hidden)[int(rates.argmax())].between,
    )
