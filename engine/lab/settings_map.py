"""A map for one tool: attempts × base delay, every cell on the same luck."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..simulation import CallResults, SimulatedCall, as_bits, exact_figures, percentile, rounds, run_seeds
from ..text import Message, say, to_csv

ATTEMPTS = tuple(range(1, 11))
BASE_DELAYS = (0.0, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0, 30.0)
CALLS_PER_CELL = 10_000

Number = TypeVar("Number", int, float)


@dataclass(frozen=True, slots=True)
class Cell:
    """`load` is attempts per call. An exact figure is None where there is no closed form."""

    attempts: int
    base_delay: float
    current: bool
    success: float
    p95: float
    load: float
    exact_success: float | None = None
    exact_p95: float | None = None
    exact_load: float | None = None


def map_cells(call: SimulatedCall, seed: int) -> list[Cell]:
    """One simulation serves a whole row, since a call with fewer attempts is the beginning of one with more.

    That is not so under a rate limit, so a call that has one gets no map.
    """
    seeds = as_bits(run_seeds(seed, CALLS_PER_CELL))
    columns = _including(ATTEMPTS, call.policy.attempts)
    cells = []
    for base_delay in _including(BASE_DELAYS, call.policy.base_delay):
        varied = call.under(dataclasses.replace(call.policy, attempts=columns[-1], base_delay=base_delay))
        simulated, exact = list(_figures(rounds(varied, seeds))), exact_figures(varied)
        for attempts in columns:
            current = (attempts, base_delay) == (call.policy.attempts, call.policy.base_delay)
            cell = Cell(attempts, base_delay, current, *simulated[min(attempts, len(simulated)) - 1])
            if attempts <= len(exact):
                failure, load, p95 = exact[attempts - 1]
                cell = dataclasses.replace(cell, exact_success=max(0.0, 1 - failure), exact_p95=p95, exact_load=load)
            cells.append(cell)
    return cells


def map_csv(cells: list[Cell]) -> bytes:
    return to_csv([field.name for field in dataclasses.fields(Cell)], map(dataclasses.astuple, cells))


def why_rows_repeat(call: SimulatedCall) -> list[Message]:
    """The settings that take over from the base delay."""
    policy, told = call.policy, []
    if policy.max_delay < max(BASE_DELAYS[-1], policy.base_delay):
        told.append(say("lab.map.capped", seconds=policy.max_delay))
    if 0 < call.retry_after <= policy.max_delay:
        told.append(say("lab.map.retry_after", seconds=call.retry_after))
    if not call.has_outages and not policy.deadline:
        told.append(say("lab.map.no_outage"))
    if policy.max_delay >= BASE_DELAYS[-1] and BASE_DELAYS[-1] * policy.multiplier > policy.max_delay:
        told.append(say("lab.map.levels_off", seconds=policy.max_delay))
    return told


def _figures(after_each_round: Iterator[CallResults]) -> Iterator[tuple[float, float, float]]:
    for calls in after_each_round:
        success = int(np.count_nonzero(calls.succeeded)) / CALLS_PER_CELL
        yield success, percentile(calls.durations, 0.95), int(calls.attempts.sum()) / CALLS_PER_CELL


def _including(axis: Sequence[Number], current: Number) -> list[Number]:
    """The current setting takes the place of the nearest one, so that it is always on the map."""
    nearest = min(axis, key=lambda value: abs(value - current))
    return [current if value == nearest else value for value in axis]
