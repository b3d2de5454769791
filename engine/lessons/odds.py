"""How often at least one of several workers fails: by the formula, and counted over real runs."""

import math
import threading
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from ..agent import Agent
from ..inputs import InputError
from ..scenario import ROLE_POLICY
from ..simulation import chance_of_failing
from ..text import figure, say
from .lesson import Side

MOST_ROWS = 500_000
STANDARD_ERRORS = 4

_ONE_AT_A_TIME = threading.Lock()
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Odds(NamedTuple):
    """`chances` has each worker's own chance of failing; `counted` is the runs in which any of them did."""

    chances: tuple[float, ...]
    counted: int
    runs: int

    @property
    def by_formula(self) -> float:
        return 1 - math.prod(1 - chance for chance in self.chances)

    @property
    def formula(self) -> str:
        """Such as 1 − 0.9⁴, or 1 − 0.9 × 0.8."""
        survivals = Counter(figure(1 - chance) for chance in self.chances)
        powers = (base + (str(count).translate(_RAISED) if count > 1 else "") for base, count in survivals.items())
        return f"1 − {' × '.join(powers)}"

    @property
    def share(self) -> float:
        return self.counted / self.runs

    @property
    def agrees(self) -> bool:
        standard_error = math.sqrt(self.by_formula * (1 - self.by_formula) / self.runs)
        return abs(self.share - self.by_formula) <= STANDARD_ERRORS * standard_error + 1 / self.runs


def worker_odds(side: Side, runs: int) -> list[Odds]:
    """For the first worker, the first two, and so on, over the seeds from 0. Raises InputError."""
    # A whole class asks at once. The first makes the runs, and the rest get the count.
    with _ONE_AT_A_TIME:
        return _counted(side, runs)


@lru_cache(maxsize=32)
def _counted(side: Side, runs: int) -> list[Odds]:
    scenario = side.scenario("en")
    if runs * scenario.worst_case_rows() > MOST_ROWS:
        raise InputError(say("lessons.check.too_many_runs", most=MOST_ROWS // scenario.worst_case_rows()))
    agent = Agent(scenario)
    workers, chances = list(agent.reading.tasks), []
    for name in workers:
        worker = scenario.worker(name)
        policy, stop = worker.retry.over(ROLE_POLICY), scenario.defences.stop_on_permanent
        if (chance := chance_of_failing(worker.faults, policy, stop_on_permanent=stop)) is None:
            raise InputError(say("lessons.check.no_formula", worker=name))
        chances.append(chance)
    failed = [
        {row.target for row in agent.run(seed).rows if row.layer == "worker" and row.gave_up} for seed in range(runs)
    ]
    return [
        Odds(tuple(chances[:count]), sum(not down.isdisjoint(workers[:count]) for down in failed), runs)
        for count in range(1, len(workers) + 1)
    ]
