"""What the benchmarks share."""

import time
from collections.abc import Callable


def least_cpu(*contenders: Callable[[], object], rounds: int = 7) -> list[float]:
    """Each contender's best CPU seconds. They take turns, so that a busy machine slows them alike."""
    best = [float("inf")] * len(contenders)
    for _ in range(rounds):
        for index, contender in enumerate(contenders):
            started = time.process_time()
            contender()
            best[index] = min(best[index], time.process_time() - started)
    return best


def verdict(name: str, value: float, *, at_most: float | None = None, at_least: float | None = None) -> bool:
    """Print one figure beside its target."""
    met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
    target = f"at most {at_most:g}" if at_most is not None else f"at least {at_least:g}"
    print(f"{'met   ' if met else 'MISSED'} {name}: {value:,.2f} ({target})")
    return met
