"""The NumPy twin of `RecurringOutages.is_on`. Times are seconds."""

import numpy as np

from ..resilience import BETWEEN, FIRST_BRANCH, LASTING, UNDER_WAY, OutageCycle, RecurringOutages
from .draws import Bits, Draws, Flags, Floats, Places, times_at

# Keeps a bound on the safe side of rounding.
NEARLY = 0.999


class Outages:
    """One sort of outage in many runs. An attempt mostly finds what the last one did, so that is remembered."""

    def __init__(self, sort: RecurringOutages, draws: Draws, seeds: Bits) -> None:
        if sort.shared:
            draws = Draws.of(seeds, f"outages:{sort.shared}")
        elif sort.place:
            draws = draws.branch(np.array([sort.place], np.uint64))
        self.sort, self._draws = sort, draws
        self._down, self._until = _state_at(sort.cycle, np.zeros(len(seeds)), draws)

    def is_on(self, runs: Places, times: Floats) -> Flags:
        """A run's time must never go back."""
        if len(stale := np.flatnonzero(self._until[runs] <= times)):
            places = stale if isinstance(runs, slice) else runs[stale]
            self._down[places], self._until[places] = _state_at(self.sort.cycle, times[stale], self._draws.pick(places))
        return self._down[runs]


def _state_at(cycle: OutageCycle, times: Floats, draws: Draws) -> tuple[Flags, Floats]:
    """Whether each run is in an outage, and a time before which that does not change."""
    # Nearly always every call is in the first epoch, and then one number serves them all.
    epochs = np.floor(times / cycle.epoch) if times.max(initial=0) / cycle.epoch >= 1 else np.zeros(1)
    draws = draws.branch(epochs.astype(np.uint64) + np.uint64(FIRST_BRANCH))
    under_way, share = draws.uniform(0, UNDER_WAY) < cycle.share_down, draws.uniform(0, BETWEEN)
    # What is left of a calm stretch is at least its share of the mean, so few calls need the exact time.
    until = share * (NEARLY * cycle.between.mean)
    near = np.flatnonzero((until + epochs * cycle.epoch <= times) & ~under_way)
    until[near] = times_at(cycle.between.remaining, share[near])
    until *= ~under_way
    until += epochs * cycle.epoch

    down: Flags = until <= times
    going = np.flatnonzero(down)
    times, draws, begun = times[going], draws.pick(going), under_way[going]
    share, end = draws.uniform(0, LASTING), until[going]
    for curve, chosen in ((cycle.lasting.remaining, np.flatnonzero(begun)), (cycle.lasting, np.flatnonzero(~begun))):
        end[chosen] += times_at(curve, share[chosen])
    until[going], number = end, 0
    while len(past := np.flatnonzero(end <= times)):
        number += 1
        going, times, draws = going[past], times[past], draws.pick(past)
        start = end[past] + times_at(cycle.between, draws.uniform(number, BETWEEN))
        end = start + times_at(cycle.lasting, draws.uniform(number, LASTING))
        down[going] = start <= times
        until[going] = np.where(start <= times, end, start)
    return down, np.minimum(until, (epochs + NEARLY) * cycle.epoch, out=until)
