"""Both storms as plain SimPy models: the yardstick for speed, and the oracle of tests/storm/.

They act out every message and every queue entry. With the engine they share only the random streams, the
policy, the budget and the breaker.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import simpy

from engine.storm import Contention, Overload, Race, Second
from engine.storm.cures import Breaker, Budget
from engine.storm.draws import Stream, arrival_times, network_legs, uniforms

Process = Generator[simpy.Event, Any, None]


@dataclass
class _Row:
    version: int = 0
    writes: int = 0


def simpy_contention(storm: Contention) -> Race:
    legs, draws, policy = network_legs(storm.seed), uniforms(storm.seed, Stream.JITTER), storm.policy

    def client(env: simpy.Environment, row: _Row) -> Process:
        attempt, wait = 0, None
        while True:
            attempt += 1
            yield env.timeout(next(legs))
            seen = row.version
            yield env.timeout(next(legs))
            yield env.timeout(next(legs))
            row.writes += 1
            written = seen == row.version
            row.version += written
            yield env.timeout(next(legs))
            if written:
                return
            wait = policy.wait(attempt, next(draws), wait)
            yield env.timeout(wait)

    calls = seconds = 0.0
    for _ in range(storm.trials):
        env, row = simpy.Environment(), _Row()
        for _ in range(storm.clients):
            env.process(client(env, row))
        env.run()
        calls, seconds = calls + row.writes, seconds + env.now
    return Race(calls / storm.trials, seconds / storm.trials)


class SimpyOverload:
    def __init__(self, storm: Overload) -> None:
        self.storm, self.policy = storm, storm.policy
        self.env = simpy.Environment()
        self.server = simpy.Resource(self.env)
        outage: tuple[float, float] = storm.outage or (0, 0)
        self.down_from, self.down_until = outage
        self.waiting = 0
        self.budget = storm.budget and Budget(storm.budget)
        self.breaker = storm.breaker and Breaker(storm.breaker)
        self.failures, self.draws = uniforms(storm.seed, Stream.FAILURES), uniforms(storm.seed, Stream.JITTER)
        self.row = Second(0)

    def run(self) -> list[Second]:
        self.env.process(self.callers())
        series = []
        for second in range(self.storm.seconds):
            self.row = Second(second)
            self.env.run(until=second + 1)
            self.row.queue = self.waiting
            series.append(self.row)
        return series

    def callers(self) -> Process:
        for arrival in arrival_times(self.storm.seed, self.storm.rate):
            yield self.env.timeout(max(0, arrival - self.env.now))
            self.row.calls += 1
            self.env.process(self.call())

    def call(self) -> Process:
        env, started, wait = self.env, self.env.now, None
        for attempt in range(1, self.policy.attempts + 1):
            ticket = self.breaker.admit(env.now) if self.breaker else 0
            if ticket is None:
                self.row.blocked += 1
                break
            ok = yield from self.attempt(self.policy.time_allowed(env.now - started) or 0)
            if self.breaker:
                self.breaker.record(ticket, env.now, ok=ok)
            if ok:
                if self.budget:
                    self.budget.earn()
                return
            decision = self.policy.decide(attempt, elapsed=env.now - started, draw=next(self.draws), previous_wait=wait)
            if isinstance(decision, str) or (self.budget and not self.budget.spend()):
                break
            wait = decision
            yield env.timeout(wait)
        self.row.lost += 1

    def attempt(self, timeout: float) -> Generator[simpy.Event, Any, bool]:
        self.row.attempts += 1
        must_wait = self.server.count or self.is_down()
        if must_wait and self.storm.queue_limit is not None and self.waiting >= self.storm.queue_limit:
            self.row.refused += 1
            return False
        fails = next(self.failures) < self.storm.failure_probability
        self.waiting += 1
        served = self.env.process(self.serve())
        if served not in (yield served | self.env.timeout(timeout)):
            self.row.timeouts += 1
            return False
        self.row.errors += fails
        self.row.goodput += not fails
        return not fails

    def serve(self) -> Process:
        env, work = self.env, 1 / self.storm.capacity
        with self.server.request() as turn:
            yield turn
            if self.is_down():
                yield env.timeout(self.down_until - env.now)
            self.waiting -= 1
            interrupted = env.now < self.down_from <= env.now + work
            yield env.timeout(work + interrupted * (self.down_until - self.down_from))

    def is_down(self) -> bool:
        return self.down_from <= self.env.now < self.down_until
