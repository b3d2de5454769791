"""Made-up services with a rate limit, the logs that they would leave, and what a policy would really get."""

import collections
import dataclasses
import heapq
import math
import random
from collections.abc import Callable

from engine.importing import ImportedCall
from engine.resilience import Policy

from .services import ONCE, around, spells


def sliding(calls, seconds, *, counts_rejected=False):
    def fresh():
        recent = collections.deque()

        def accepts(time):
            while recent and recent[0] <= time - seconds:
                recent.popleft()
            has_room = len(recent) < calls
            if has_room or counts_rejected:
                recent.append(time)
            return has_room

        return accepts

    return fresh


def fixed(calls, seconds):
    def fresh():
        used = collections.Counter()

        def accepts(time):
            used[window := (time + 17.3) // seconds] += 1
            return used[window] <= calls

        return accepts

    return fresh


def expiring(calls, seconds):
    def fresh():
        ends = used = 0

        def accepts(time):
            nonlocal ends, used
            ends, used = (time + seconds, 1) if time >= ends else (ends, used + 1)
            return used <= calls

        return accepts

    return fresh


def bucket(rate, depth):
    def fresh():
        tokens, last = depth, 0

        def accepts(time):
            nonlocal tokens, last
            tokens, last = min(depth, tokens + rate * (time - last)), time
            has_one = tokens >= 1
            tokens -= has_one
            return has_one

        return accepts

    return fresh


def by_chance(chance):
    def fresh():
        luck = random.Random(3)
        return lambda _: luck.random() >= chance

    return fresh


def in_outages(chance=1):
    def fresh():
        luck, is_down = random.Random(3), spells(around(100), around(15), 20_000)
        return lambda time: not (is_down(time) and luck.random() < chance)

    return fresh


def at_random(rate):
    return lambda luck, number, time: luck.expovariate(rate)


def evenly(rate):
    return lambda luck, number, time: 1 / rate


def in_bursts(rate, size):
    return lambda luck, number, time: luck.uniform(0, 0.05) if number % size else luck.expovariate(rate / size)


def in_waves(rate, seconds):
    return lambda luck, number, time: luck.expovariate(rate * (1 + 0.7 * math.sin(math.tau * time / seconds)))


@dataclasses.dataclass(frozen=True)
class Limited:
    """`limit` is in calls a second, or None if there is none. `errors` is the chance of a connection error besides."""

    service: Callable
    gap: Callable
    limit: float | None
    client: Policy = ONCE
    ids: bool = True
    errors: float = 0
    clock: Callable = lambda time: round(time, 3)


RETRYING = Policy(3, 1, jitter="equal")
LIMITED = {
    "window that counts 429s": Limited(sliding(60, 60, counts_rejected=True), at_random(0.95), 1),
    "window": Limited(sliding(100, 60), at_random(1.6), 100 / 60),
    "odd window": Limited(sliding(25, 7), at_random(3), 25 / 7),
    "large window": Limited(sliding(600, 60), at_random(11), 10),
    "fixed window": Limited(fixed(60, 60), at_random(0.95), 1),
    "fixed window, even calls": Limited(fixed(60, 60), evenly(1.1), 1),
    "expiring window": Limited(expiring(20, 10), at_random(2), 2),
    "bucket": Limited(bucket(1, 5), at_random(1.05), 1),
    "bucket with room": Limited(bucket(2.3, 3), at_random(1.2), 2.3),
    "deep bucket": Limited(bucket(1, 100), at_random(1.1), 1),
    "deep bucket, waves": Limited(bucket(0.83, 60), in_waves(0.8, 900), 0.83),
    "bucket, bursts": Limited(bucket(1, 10), in_bursts(0.5, 12), 1),
    "window, bursts": Limited(sliding(60, 60, counts_rejected=True), in_bursts(0.6, 10), 1),
    "window, waves": Limited(sliding(30, 30), in_waves(0.8, 600), 1),
    "bucket, own retries": Limited(bucket(1, 5), at_random(0.9), 1, RETRYING),
    "window, own retries": Limited(sliding(60, 60), at_random(1), 1, RETRYING),
    "bucket, other errors": Limited(bucket(1, 5), at_random(0.7), 1, errors=0.1),
    "window, whole seconds": Limited(sliding(60, 60), at_random(1), 1, clock=math.floor),
    "bucket, unmarked retries": Limited(bucket(1, 5), at_random(1.05), 1, RETRYING, ids=False),
    "window, unmarked retries": Limited(sliding(60, 60), at_random(0.95), 1, Policy(3, 0.5), ids=False),
    "bucket, unmarked waits": Limited(bucket(1, 5), at_random(0.8), 1, Policy(5, 4, jitter="full"), ids=False),
    "random 429s": Limited(by_chance(0.3), at_random(1), None),
    "random 429s, retries": Limited(by_chance(0.6), in_bursts(1, 8), None, RETRYING, ids=False),
    "429s in outages": Limited(in_outages(), at_random(1), None),
    "429s in outages, bursts": Limited(in_outages(), in_bursts(1, 10), None),
    "429s in outages, retries": Limited(in_outages(), at_random(1), None, Policy(5, 0.5), ids=False),
    "429s in partial outages, retries": Limited(in_outages(0.8), at_random(1), None, RETRYING),
}


def attempts(case, policy, calls, seed):
    """Every attempt, as its start, failure and call."""
    luck, accepts, time = random.Random(seed), case.service(), 0
    due = [(time := time + case.gap(luck, call, time), call, 1, time) for call in range(calls)]
    while due:
        now, call, number, began = heapq.heappop(due)
        failure = "rate_limit" if not accepts(now) else "connection" if luck.random() < case.errors else None
        yield now, failure, call
        if failure and not isinstance(wait := policy.decide(number, elapsed=now - began, draw=luck.random()), str):
            heapq.heappush(due, (now + 0.02 + wait, call, number + 1, began))


def limited_log(case, calls=5_000, seed=1):
    return [
        ImportedCall("api", case.clock(start), 20 if failure else 300, failure, call_id=f"c{call}" * case.ids)
        for start, failure, call in attempts(case, case.client, calls, seed)
    ]


def true_success_under_limit(case, policy, calls=30_000):
    return sum(failure is None for _, failure, _ in attempts(case, policy, calls, 2)) / calls
