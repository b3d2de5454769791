"""Finds a rate limit in a log.

A limit shows as a threshold: whether an attempt is rejected follows from how many came just before it. So each kind of
limiter is tried, with many lengths of window or rates of refill. Each gives every attempt a load, and the one whose
loads best part the rejected attempts from the others wins. Chance and outages have no such threshold.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ..resilience import LimitKind
from ..scenario import MAX_SECONDS, SHORTEST_STRETCH, Doubt
from ..simulation import Flags, Floats
from .tool_log import ToolLog
from .traffic import traffic_of

# A few rejections can show a limit, if each came at a peak of the load. Anything less clear takes enough of them.
FEWEST_REJECTED, ENOUGH = 3, 10
# More attempts than this would cost time and tell little more.
MOST_ATTEMPTS = 20_000
# Gains in log-likelihood. Among all the limiters tried, chance brings about 7.
WORTH_A_SEARCH, CONVINCING, BETTER = 7, 14, 2
# Of the attempts over the limit, the share that must be rejected. Coarse clocks and other callers blur the edge. But
# where rejected attempts add to the load, the retries in a partial outage look like such a blur.
SHARP, MOSTLY, BLURRED = 0.9, 0.7, 0.4
# Far below the limit, a smaller share of rejections is not worth telling apart from the limit's own.
STRAY = 0.01
# A load is a peak if this share of the good attempts met no higher one.
PEAK = 0.99
ROUND_WINDOWS = (60, 1, 10, 0.1, 0.5, 2, 3, 4, 5, 6, 12, 15, 20, 30, 45, 90, 120, 180, 300, 600, 900, 1800, 3600, 86400)
# A bucket's load is told apart to this part of a call.
STEPS = 32


class FoundLimit(NamedTuple):
    """`table` is the scenario's. Of the log's attempts, `over` were over the limit, and it `rejected` some."""

    table: dict[str, Any]
    over: Flags
    rejected: Flags
    doubt: Doubt | None


class _Limiter(NamedTuple):
    """`seconds` is a window's length, or the time in which a bucket gains one token. `phase` is a fixed window's."""

    kind: LimitKind
    seconds: float
    counts_rejected: bool = False
    phase: float = 0

    def loads(self, times: Floats, rejected: Flags) -> Floats:
        """How much of the limit was in use when each attempt came."""
        counted = np.ones(len(times)) if self.counts_rejected else (~rejected).astype(np.float64)
        before = np.cumsum(counted) - counted
        if self.kind == "token_bucket":
            # What was taken, less what was refilled, since the bucket was last full (Lindley's recursion).
            drained = before - times / self.seconds
            loads: Floats = drained - np.minimum.accumulate(drained)
            return loads
        return np.subtract(before, before[np.searchsorted(times, self._window_starts(times))])

    def _window_starts(self, times: Floats) -> Floats:
        if self.kind == "sliding_window":
            return times - self.seconds + 1e-6
        if self.kind == "fixed_window":
            return times - (times - self.phase) % self.seconds - 1e-6
        moments, firsts = times.tolist(), [0]
        while (place := bisect_left(moments, moments[firsts[-1]] + self.seconds)) < len(moments):
            firsts.append(place)
        return np.repeat(times[firsts], np.diff(firsts, append=len(times)))


class _Guess(NamedTuple):
    """Attempts are rejected from the load `threshold` on. `gain` is how much better than chance that fits."""

    gain: float
    threshold: float
    limiter: _Limiter


def find_limit(log: ToolLog) -> FoundLimit | None:
    rejected = log.failed_with("rate_limit")
    if not log.timed or not FEWEST_REJECTED <= np.count_nonzero(rejected) <= len(log) - ENOUGH:
        return None
    if (guess := _Search(log).best()) is None:
        return None
    loads = guess.limiter.loads(log.start, rejected)
    far_below = loads < guess.threshold - max(2, guess.threshold / 10)
    has_strays = far_below.any() and rejected[far_below].mean() > STRAY
    over = loads >= guess.threshold
    if has_strays and rejected[over].mean() < MOSTLY:
        return None
    if not has_strays and rejected[over].mean() < SHARP:
        guess = _unblurred(guess, loads, int(rejected.sum()))
        over = loads >= guess.threshold
    table = _limit_keys(guess)
    traffic = traffic_of(log, table["calls"], table["per"])
    if not traffic.keys:
        return None
    return FoundLimit(table | traffic.keys, over, rejected & over if has_strays else rejected, traffic.doubt)


def _unblurred(guess: _Guess, loads: Floats, rejected: int) -> _Guess:
    """Rejections begin below a blurred edge. The edge itself is where as many attempts are over it as were rejected."""
    levels, counts = np.unique(loads, return_counts=True)
    over = np.cumsum(counts[::-1])[::-1]
    return guess._replace(threshold=max(guess.threshold, float(levels[np.abs(over - rejected).argmin()])))


def hidden_limit(log: ToolLog) -> Doubt | None:
    """For a log in which no limit was found: why there seems to be one all the same."""
    rejected = log.failed_with("rate_limit")
    if not log.timed or np.count_nonzero(rejected) < ENOUGH:
        return None
    # Retries that count against a limit can keep it shut for good.
    runs = np.diff(np.flatnonzero(~rejected), prepend=-1, append=len(log)) - 1
    if runs.max() > max(len(log) / 2, 10 * ENOUGH) or runs[-1] > SHARP * runs.sum():
        return "jammed"
    return "blurred_limit" if _Search(log).begins_under_load() else None


class _Search:
    def __init__(self, log: ToolLog) -> None:
        times, rejected, self._whole_seconds = log.start, log.failed_with("rate_limit"), log.whole_seconds
        # Of a long log, the part with the most rejections. Its first third only fills the windows.
        counts = np.cumsum(rejected)
        first = int(np.argmax(counts[MOST_ATTEMPTS:] - counts[:-MOST_ATTEMPTS])) if len(times) > MOST_ATTEMPTS else 0
        part = slice(first, first + MOST_ATTEMPTS)
        self._times, self._rejected = times[part], rejected[part]
        self._judged = slice(MOST_ATTEMPTS // 3 if first else 0, None)
        self._span = float(np.ptp(self._times))

    def best(self) -> _Guess | None:
        if not self._span or not self._follows_the_load():
            return None
        windows = [seconds for seconds in ROUND_WINDOWS if seconds < self._span / 2]
        guesses = []
        # Where the log cannot tell two kinds apart, the earlier one wins, and that is the one that retries harm more.
        for counts in (True, False):
            sliding = (_Limiter("sliding_window", seconds, counts) for seconds in (*windows, *self._lengths(1.2)))
            guesses.append(self._refined(self._best_of(sliding)))
        guesses.append(self._refined(self._best_of(_Limiter("token_bucket", each) for each in self._refill_times())))
        for seconds in windows:
            pair = [_Limiter("expiring_window", seconds), _Limiter("fixed_window", seconds, phase=self._phase(seconds))]
            # In whole seconds, only a window that goes by the clock stays in step with the log.
            guesses += map(self._guess, reversed(pair) if self._whole_seconds else pair)
        best = _first_of_the_best(guesses)
        return best if self._holds(best) else None

    def begins_under_load(self) -> bool:
        """Whether rejections begin far more often when many attempts have just got through."""
        after_good = np.flatnonzero(~self._rejected[:-1]) + 1
        for seconds in self._lengths(2) if self._span and len(after_good) else ():
            loads = _Limiter("sliding_window", seconds).loads(self._times, self._rejected)
            if _split(loads[after_good], self._rejected[after_good])[0] > 2 * CONVINCING:
                return True
        return False

    def _follows_the_load(self) -> bool:
        """A quick look, which spares a log of random 429s the search."""
        for seconds in self._lengths(4):
            loads = _Limiter("sliding_window", seconds).loads(self._times, self._rejected)
            if max(_split(loads, self._rejected)[0], _split(loads, ~self._rejected)[0]) > WORTH_A_SEARCH:
                return True
        return False

    def _holds(self, guess: _Guess) -> bool:
        """Retries in an outage raise the load too. But only a limit says when, after a good attempt, trouble begins."""
        loads, rejected = guess.limiter.loads(self._times, self._rejected)[self._judged], self._rejected[self._judged]
        over = loads >= guess.threshold
        after_good = np.flatnonzero(~rejected[:-1]) + 1
        gain, _ = _split(over[after_good].astype(np.float64), rejected[after_good])
        if gain <= CONVINCING:
            return _shut_at_a_peak(guess, loads, rejected)
        if guess.limiter.kind == "token_bucket" and self._whole_seconds:
            # However blurred its edge is, a bucket's rate shows in what gets through over many seconds.
            return True
        return bool(rejected[over].mean() >= (MOSTLY if guess.limiter.counts_rejected else BLURRED))

    def _guess(self, limiter: _Limiter) -> _Guess:
        if self._whole_seconds and limiter.kind == "sliding_window" and limiter.seconds > 0.75:
            # A finer length would only fit the clock's error.
            limiter = limiter._replace(seconds=round(limiter.seconds))
        loads = limiter.loads(self._times, self._rejected)[self._judged]
        steps = STEPS if limiter.kind == "token_bucket" else 1
        gain, threshold = _split(loads * steps, self._rejected[self._judged])
        return _Guess(gain, threshold / steps, limiter)

    def _best_of(self, limiters: Iterable[_Limiter]) -> _Guess:
        return _first_of_the_best(map(self._guess, limiters))

    def _refined(self, guess: _Guess) -> _Guess:
        for step in (0.03, 0.006, 0.0012, 0.00025, 0.00005):
            nearby = (guess.limiter.seconds * (1 + steps * step) for steps in (0, -1, 1, -2, 2, -3, 3, -4, 4))
            guess = self._best_of(guess.limiter._replace(seconds=seconds) for seconds in nearby)
        return guess

    def _lengths(self, ratio: float) -> list[float]:
        shortest = max(SHORTEST_STRETCH, min(0.1, self._span / len(self._times)))
        return [shortest * ratio**power for power in range(max(1, int(math.log(self._span / 2 / shortest, ratio))))]

    def _refill_times(self) -> list[float]:
        """A bucket is empty at each rejection. Unless it filled up between two, what got through is what was refilled.

        That finds a deep bucket, whose loads are far off at a rate that is only slightly wrong.
        """
        times, accepted = self._times[self._rejected], np.cumsum(~self._rejected)[self._rejected]
        rates = [np.count_nonzero(~self._rejected) / self._span * 1.15**power for power in range(40)]
        for apart in (2**power for power in range(int(math.log2(len(times))) + 1) if 2**power < len(times)):
            seconds = np.maximum(times[apart:] - times[:-apart], 1e-3)
            rates += np.quantile((accepted[apart:] - accepted[:-apart] - 0.5) / seconds, (0.5, 0.9, 1)).tolist()
        rounded = [float(f"{rate * unit:.2g}") / unit for unit in (60, 1) for rate in rates[40:]]
        return [1 / rate for rate in dict.fromkeys((*rounded, *rates)) if rate > 0]

    def _phase(self, seconds: float) -> float:
        """A fixed window opens between a rejected attempt and the next one that gets through."""
        reopened = np.flatnonzero(self._rejected[:-1] & ~self._rejected[1:])[:300]
        shut, through = self._times[reopened], self._times[reopened + 1]
        between = (through[:, np.newaxis] - through) % seconds < (through - shut)[:, np.newaxis]
        return float(through[between.sum(axis=0).argmax()]) - 1e-4 if len(reopened) else 0


def _shut_at_a_peak(guess: _Guess, loads: Floats, rejected: Flags) -> bool:
    """A window that counts rejections may shut only once in a log, and then for long.

    Unlike an outage, that run begins at a load that hardly any good attempt met. The window must be a round one,
    since some odd length would fit any single outage, and it must open again, since only that shows its length.
    """
    if not guess.limiter.counts_rejected or guess.limiter.seconds not in ROUND_WINDOWS or guess.gain <= CONVINCING:
        return False
    over = loads >= guess.threshold
    explained = over & rejected
    if explained.sum() < max(ENOUGH, SHARP * over.sum(), rejected.sum() / 2) or rejected[explained.argmax() :].all():
        return False
    start_of_run = np.maximum.accumulate(np.where(rejected, 0, np.arange(len(loads)) + 1))
    return bool(np.median(loads[start_of_run[explained]]) >= np.quantile(loads[~rejected], PEAK))


def _first_of_the_best(guesses: Iterable[_Guess]) -> _Guess:
    """Round figures come first, and give way only to what is clearly better."""
    listed = list(guesses)
    most = max(guess.gain for guess in listed)
    return next(guess for guess in listed if guess.gain >= most - BETTER)


def _split(loads: Floats, rejected: Flags) -> tuple[float, int]:
    """The whole load from which on attempts are most clearly rejected more often, with its gain in log-likelihood."""
    levels = np.clip(loads + 1e-6, 0, STEPS * MOST_ATTEMPTS).astype(np.intp)
    seen = np.flatnonzero(counts := np.bincount(levels))
    if len(seen) < 2:
        return 0.0, 1
    below, bad_below = np.cumsum(counts[seen])[:-1], np.cumsum(np.bincount(levels, rejected)[seen])[:-1]
    above, bad_above = len(levels) - below, np.count_nonzero(rejected) - bad_below
    gains = _likelihood(bad_below, below) + _likelihood(bad_above, above)
    gains -= _likelihood(bad_below[:1] + bad_above[:1], below[:1] + above[:1])
    gains[bad_above * below <= bad_below * above] = 0
    return float(gains.max()), int(seen[gains.argmax()]) + 1


def _likelihood(bad: Any, count: Any) -> Floats:
    rate = np.clip(bad / count, 1e-12, 1 - 1e-12)
    likelihood: Floats = bad * np.log(rate) + (count - bad) * np.log(1 - rate)
    return likelihood


def _limit_keys(guess: _Guess) -> dict[str, Any]:
    limiter, calls = guess.limiter, guess.threshold
    seconds = limiter.seconds
    if limiter.kind == "token_bucket":
        # An attempt needs one whole token.
        calls = round(calls + 1) if abs(calls - round(calls)) < 0.2 or calls > 20 else round(calls + 1, 1)
        calls = max(1, min(calls, math.floor(MAX_SECONDS / seconds)))
        seconds *= calls
    per = min(MAX_SECONDS, max(SHORTEST_STRETCH, float(f"{seconds:.4g}")))
    return {"kind": limiter.kind, "calls": calls, "per": per, "counts_rejected": limiter.counts_rejected}
