"""Made-up services whose truth is known, the logs that they would leave, and what a policy would really get."""

import bisect
import dataclasses
import itertools
import math
import random
from collections.abc import Callable

from engine.importing import ImportedCall
from engine.resilience import Policy

HOUR = 3_600
ONCE = Policy(attempts=1)
POLICIES = [
    Policy(2, 0.2, timeout=30),
    Policy(3, 0.5),
    Policy(5, 2, jitter="equal"),
    Policy(4, 1, jitter="full", timeout=1),
    Policy(8, 1, timeout=5, deadline=12),
]


def spells(between, lasting, seconds=HOUR, seed=7):
    """Says whether a time is inside one. Both lengths are functions of a random generator."""
    luck = random.Random(seed)
    edges = [between(luck)]
    while edges[-1] < 2 * seconds:
        edges.append(edges[-1] + (lasting if len(edges) % 2 else between)(luck))
    return lambda time: bisect.bisect(edges, time) % 2 == 1


def around(mean):
    return lambda luck: luck.expovariate(1 / mean)


def exactly(seconds):
    return lambda _: seconds


def quick(luck):
    return None, luck.lognormvariate(-1.5, 0.4)


def flaky(chance, good=quick, failure=("connection", 0.05)):
    return lambda luck, time, call: failure if luck.random() < chance else good(luck)


def changing(inside, during, usual):
    return lambda luck, time, call: (during if inside(time) else usual)(luck, time, call)


def with_outages(between, lasting, seconds=HOUR, background=0.03):
    return changing(spells(between, lasting, seconds), flaky(1), flaky(background))


def cache(luck):
    return None, luck.uniform(0.005, 0.02) if luck.random() < 0.7 else luck.lognormvariate(0.7, 0.3)


def heavy_tail(luck):
    return None, 0.2 * luck.paretovariate(1.1)


def three_kinds(luck, time, call):
    return luck.choices([quick(luck), ("refusal", 0.02), ("connection", luck.uniform(2, 8))], [65, 10, 25])[0]


def some_calls_are_stuck(luck, time, call):
    return flaky(1 if call % 16 == 0 else 0.2)(luck, time, call)


def long_or_short(luck):
    return 150 if luck.random() < 0.03 else luck.expovariate(1 / 1.5)


def steadily(luck, seconds):
    return luck.uniform(0, seconds)


def in_bursts(luck, seconds):
    return random.Random(luck.randrange(400)).uniform(0, seconds) + luck.expovariate(1 / 2)


@dataclasses.dataclass(frozen=True)
class Case:
    """`service(luck, time, call)` gives an attempt's failure or None, and its seconds. `client` wrote the log.

    A log that is not `knowable` lacks what a close fit would need. Advice from it must still keep its promise.
    """

    service: Callable
    client: Policy = ONCE
    seconds: float = HOUR
    arrival: Callable = steadily
    clock: Callable = lambda time: time
    ids: bool = True
    knowable: bool = True


SHORT = with_outages(around(40), around(6))
RETRYING = Policy(4, 0.5, jitter="equal")
CASES = {
    "cache": Case(flaky(0.2, cache)),
    "heavy tail": Case(flaky(0.1, heavy_tail)),
    "fast failures": Case(flaky(0.6, lambda luck: (None, luck.uniform(4, 4.3)), ("rate_limit", 0.04))),
    "hangs": Case(flaky(0.3, failure=(None, math.inf))),
    "gateway timeouts": Case(flaky(0.45, failure=("timeout", 3))),
    "three kinds": Case(three_kinds),
    "short outages": Case(SHORT),
    "blips": Case(with_outages(around(4), around(0.8))),
    "long outages": Case(with_outages(around(500), around(120))),
    "fixed outages": Case(with_outages(around(30), exactly(6), background=0.2)),
    "regular outages": Case(with_outages(exactly(40), exactly(20))),
    "long and short": Case(with_outages(around(25), long_or_short)),
    "outages that hang": Case(
        changing(spells(around(80), around(20)), flaky(1, failure=(None, math.inf)), three_kinds)
    ),
    "partial outages": Case(changing(spells(around(60), around(25)), flaky(0.6), flaky(0.05))),
    "slow spells": Case(
        changing(spells(around(90), around(20)), flaky(0.05, lambda luck: (None, luck.uniform(2, 8))), flaky(0.05))
    ),
    "outages and slow spells": Case(
        changing(
            spells(around(60), around(4)),
            flaky(1),
            changing(
                spells(around(150), around(60), seed=8), flaky(0, lambda luck: (None, luck.uniform(2, 3))), flaky(0)
            ),
        )
    ),
    "spent quota": Case(changing(spells(around(200), around(30)), flaky(1, failure=("quota", 0.02)), flaky(0.3))),
    "sparse, long and short": Case(with_outages(around(25), long_or_short, 10 * HOUR), seconds=10 * HOUR),
    "own retries": Case(SHORT, RETRYING),
    "unmarked retries": Case(SHORT, RETRYING, ids=False),
    "stuck calls": Case(some_calls_are_stuck, RETRYING),
    "bursts": Case(SHORT, arrival=in_bursts),
    "sparse": Case(with_outages(around(40), around(6), 30 * HOUR), seconds=30 * HOUR),
    "sparse, fixed": Case(with_outages(around(40), exactly(6), 30 * HOUR), seconds=30 * HOUR),
    "sparse, retries": Case(with_outages(around(40), around(6), 200 * HOUR), RETRYING, 200 * HOUR),
    "whole minutes": Case(SHORT, clock=lambda time: time // 60 * 60),
    "no times": Case(three_kinds, clock=lambda _: None),
    "no times, outages": Case(SHORT, clock=lambda _: None, knowable=False),
}


GATEWAY = spells(around(100), around(12), seed=11)


def behind_gateway(service):
    return changing(GATEWAY, flaky(1), service)


def with_own_outages(seed):
    return changing(spells(around(70), around(10), seed=seed), flaky(1), flaky(0.03))


# Each tool's service.
GATEWAYS = {
    "one gateway": {name: behind_gateway(flaky(0.05)) for name in "ab"},
    "a gateway and own outages": {name: behind_gateway(with_own_outages(ord(name))) for name in "ab"},
    "no gateway": {name: with_own_outages(ord(name)) for name in "ab"},
}


def attempts(case, policy, luck, call):
    """One call, as each attempt's start, failure and seconds."""
    began = time = case.arrival(luck, case.seconds)
    for number in itertools.count(1):
        failure, seconds = case.service(luck, time, call)
        allowed = policy.time_allowed(time - began)
        yield (time, "cut", allowed) if seconds >= allowed else (time, failure, seconds)
        time += min(seconds, allowed)
        retryable = seconds >= allowed or failure in ("connection", "timeout", "rate_limit")
        wait = policy.decide(number, retryable=retryable, elapsed=time - began, draw=luck.random())
        if isinstance(wait, str):
            return
        time += wait


def log_of(case, calls=10_000):
    luck = random.Random(1)
    rows = [(*row, call) for call in range(calls) for row in attempts(case, case.client, luck, call)]
    return [
        ImportedCall(
            "api",
            case.clock(start),
            round(1000 * seconds),
            "timeout" if failure == "cut" else failure,
            error="504" if failure == "timeout" else "",
            call_id=f"c{call}" if case.ids else "",
        )
        for start, failure, seconds, call in sorted(rows, key=lambda row: row[0])
    ]


def true_success(case, policy, calls=30_000):
    luck = random.Random(2)
    return sum(list(attempts(case, policy, luck, call))[-1][1] is None for call in range(calls)) / calls


def gateway_log(services, calls=4_000):
    """Each tool is called at moments of its own."""
    log = []
    for tool, service in services.items():
        luck = random.Random(tool)
        rows = sorted(row for call in range(calls) for row in attempts(Case(service), ONCE, luck, call))
        log += [ImportedCall(tool, start, round(1000 * seconds), failure) for start, failure, seconds in rows]
    return log


def true_all_lost(services, runs=10_000):
    """The share of runs in which every tool fails, under the default policy."""
    luck, lost = random.Random(2), 0
    for run in range(runs):
        cases = [Case(service, arrival=lambda *_, run=run: HOUR * run / runs) for service in services.values()]
        lost += all(list(attempts(case, Policy(), luck, run))[-1][1] for case in cases)
    return lost / runs
