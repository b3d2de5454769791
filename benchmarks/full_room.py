"""A class presses Run at the same moment: our page beside a bare one, and the server's memory over 5,000 runs."""

import asyncio
import re
import statistics
import sys
from collections.abc import Sequence

import psutil

from engine.presets import presets
from engine.scenario import scenario_token

from .measure import verdict
from .servers import serving
from .visitor import Visitor

ROOM, HALL = 40, 100
ROUNDS = 10
RUNS = 5_000
WARM_UP_RUNS = 1_000
MEGABYTE = 1e6


def own_link(seat: int) -> str:
    """The opening preset, with a seed and a question that belong to this seat alone."""
    question = f"How should the shop respond on the Fit 5? Is this seat-{seat}-?"
    return "s=" + scenario_token(presets()["first-look"].scenario.changed({("seed",): seat, ("question",): question}))


async def seat(address: str, seats: range) -> list[Visitor]:
    return [await Visitor.arrive(address, own_link(number)) for number in seats]


async def all_press(visitors: Sequence[Visitor]) -> list[float]:
    return await asyncio.gather(*(visitor.press_run() for visitor in visitors))


async def p95_ratio(ours: Sequence[Visitor], bare: Sequence[Visitor]) -> float:
    """The two rooms take turns, so that a busy machine slows them alike."""
    our_times, bare_times = [], []
    for round_number in range(ROUNDS + 1):
        our_round, bare_round = await all_press(ours), await all_press(bare)
        if round_number:
            our_times += our_round
            bare_times += bare_round
    our_p95, bare_p95 = (statistics.quantiles(times, n=20)[-1] for times in (our_times, bare_times))
    print(f"{len(ours)} visitors: p95 {our_p95:.2f} s, against {bare_p95:.2f} s for the bare page")
    return our_p95 / bare_p95


async def memory_over_runs(visitors: Sequence[Visitor], server: psutil.Process) -> list[float]:
    sizes = []
    for _ in range(RUNS // len(visitors)):
        await all_press(visitors)
        sizes.append(server.memory_info().rss / MEGABYTE)
    return sizes


def mixed_up(visitors: Sequence[Visitor]) -> int:
    """How many were shown anything but their own question."""
    return sum(
        set(re.findall(rb"seat-(\d+)-", visitor.last_screen)) != {str(number).encode()}
        for number, visitor in enumerate(visitors)
    )


async def main() -> bool:
    with serving("app.py") as (our_address, server), serving("benchmarks/bare_page.py") as (bare_address, _):
        ours, bare = await seat(our_address, range(ROOM)), await seat(bare_address, range(ROOM))
        room_ratio = await p95_ratio(ours, bare)
        sizes = await memory_over_runs(ours, server)
        ours += await seat(our_address, range(ROOM, HALL))
        bare += await seat(bare_address, range(ROOM, HALL))
        print(f"with {HALL} visitors, p95 over the bare page's: {await p95_ratio(ours, bare):.2f}")
        peak = max(*sizes, server.memory_info().rss / MEGABYTE)
    warm = sizes[WARM_UP_RUNS // ROOM]
    return all(
        [
            verdict(f"with {ROOM} visitors, p95 over the bare page's", room_ratio, at_most=2),
            verdict("errors", sum(len(visitor.errors) for visitor in ours), at_most=0),
            verdict("visitors shown another's settings", mixed_up(ours), at_most=0),
            verdict("most memory, MB", peak, at_most=400),
            verdict(f"memory after {RUNS:,} runs over that after {WARM_UP_RUNS:,}", sizes[-1] / warm, at_most=1.05),
        ]
    )


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
