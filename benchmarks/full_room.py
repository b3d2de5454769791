"""A class moves a slider or presses Run at the same moment: our page beside a bare one, and our server's memory.

A slider is timed until its run, ghost, line and forecast have come. The 100 marks, the page's address and the name in
the preset box follow, and compete with the others' clicks as they would in a classroom; their time is printed too. Each
visitor comes by a link of their own, and the slider jumps about its whole range, so nothing is in a cache. A first
move, which leaves the opening preset, is timed apart, with new visitors in every round.
"""

import asyncio
import itertools
import re
import statistics
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

import psutil

from engine.presets import presets
from engine.scenario import scenario_token

from .measure import verdict
from .servers import serving
from .visitor import Visitor

ROOM, HALL = 40, 100
# A round's visitors all wait about as long, so with few rounds p95 would be the unluckiest one.
ROUNDS = 20
RUNS = 5_000
WARM_UP_RUNS = 1_000
MEGABYTE = 1e6


@dataclass
class Room:
    address: str
    server: psutil.Process
    visitors: list[Visitor] = field(default_factory=list)
    errors_of_those_gone: int = 0

    async def fill(self, seats: int, *, by_link: bool = True) -> None:
        for seat in range(len(self.visitors), seats):
            self.visitors.append(await Visitor.arrive(self.address, own_link(seat) if by_link else ""))
        await asyncio.gather(*(visitor.fetch_marks() for visitor in self.visitors))

    async def next_class(self) -> None:
        await asyncio.gather(*(visitor.socket.close() for visitor in self.visitors))
        self.errors_of_those_gone = self.errors()
        self.visitors.clear()
        await self.fill(ROOM, by_link=False)

    def errors(self) -> int:
        return self.errors_of_those_gone + sum(len(visitor.errors) for visitor in self.visitors)

    def cpu(self) -> float:
        return float(sum(self.server.cpu_times()[:2]))


# What a visitor does in a round of that number. It gives the seconds that they waited.
Action = Callable[[Visitor, int], Awaitable[float]]
_rounds = itertools.count(1)


def own_link(seat: int) -> str:
    """The opening preset, with a seed, a question and a failure chance that belong to this seat alone."""
    question = f"How should the shop respond on the Fit 5? Is this seat-{seat}-?"
    chance = ("tools", "run_pandas", "failure_probability")
    settings = {("seed",): seat, ("question",): question, chance: 0.3 + seat / 250}
    return "s=" + scenario_token(presets()["first-look"].scenario.changed(settings))


async def press_run(visitor: Visitor, _: int) -> float:
    return await visitor.press_run()


async def move_slider(visitor: Visitor, number: int) -> float:
    return await visitor.move("tool0-probability", number * 37 % 101)


async def first_move(visitor: Visitor, _: int) -> float:
    return await move_slider(visitor, next(_rounds))


def p95(times: Sequence[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


async def p95_ratio(name: str, act: Action, ours: Room, bare: Room) -> float:
    """The two rooms take turns, so that a busy machine slows them alike. The first round warms them up."""

    async def timed(visitor: Visitor, number: int) -> tuple[float, float]:
        started = time.perf_counter()
        waited = await act(visitor, number)
        await visitor.fetch_marks()
        return waited, time.perf_counter() - started

    our_times, bare_times = [], []
    for number in itertools.islice(_rounds, ROUNDS + 1):
        if act is first_move:
            await ours.next_class()
            await bare.next_class()
        our_times += await asyncio.gather(*(timed(visitor, number) for visitor in ours.visitors))
        bare_times += await asyncio.gather(*(timed(visitor, number) for visitor in bare.visitors))
    seats = len(ours.visitors)
    click, with_marks = map(p95, zip(*our_times[seats:], strict=True))
    bare_click = p95([waited for waited, _ in bare_times[seats:]])
    print(f"{seats} {name}: p95 {click:.2f} s, against {bare_click:.2f} s for the bare page")
    if act is not press_run:
        print(f"  their marks have come after {with_marks:.2f} s (p95)")
    return click / bare_click


async def cpu_ratio(name: str, act: Action, ours: Room, bare: Room) -> float:
    """Of the click alone, without its marks. Unlike a waiting time, it means something on a busy machine too."""
    spent = [0.0, 0.0]
    for number in itertools.islice(_rounds, ROUNDS):
        for place, room in enumerate((ours, bare)):
            before = room.cpu()
            await asyncio.gather(*(act(visitor, number) for visitor in room.visitors))
            spent[place] += room.cpu() - before
    for visitor in ours.visitors:
        await visitor.fetch_marks()
    our_ms, bare_ms = (1_000 * seconds / ROUNDS / len(ours.visitors) for seconds in spent)
    print(f"{name}: {our_ms:.1f} ms of the server's CPU a click, against {bare_ms:.1f} ms for the bare page")
    return our_ms / bare_ms


async def memory_over_runs(visitors: Sequence[Visitor], server: psutil.Process) -> list[float]:
    sizes = []
    for _ in range(RUNS // len(visitors)):
        await asyncio.gather(*(visitor.press_run() for visitor in visitors))
        sizes.append(server.memory_info().rss / MEGABYTE)
    return sizes


def mixed_up(visitors: Sequence[Visitor]) -> int:
    """How many were shown anything but their own question."""
    return sum(
        set(re.findall(rb"seat-(\d+)-", visitor.last_screen)) != {str(number).encode()}
        for number, visitor in enumerate(visitors)
    )


async def main() -> bool:
    actions = {"moving a slider": move_slider, "pressing Run": press_run}
    with serving("app.py") as our_server, serving("benchmarks/bare_page.py") as bare_server:
        ours, bare = Room(*our_server), Room(*bare_server)
        await ours.fill(ROOM)
        await bare.fill(ROOM)
        ratios = {}
        for name, act in actions.items():
            ratios[f"{name}, CPU"] = await cpu_ratio(name, act, ours, bare)
            ratios[f"{ROOM} {name}, p95"] = await p95_ratio(name, act, ours, bare)
        sizes = await memory_over_runs(ours.visitors, ours.server)
        await ours.fill(HALL)
        await bare.fill(HALL)
        for name, act in actions.items():
            await p95_ratio(name, act, ours, bare)
        peak = max(*sizes, ours.server.memory_info().rss / MEGABYTE)
        mix_ups = mixed_up(ours.visitors)
        name = "making their first move"
        ratios[f"{ROOM} {name}, p95"] = await p95_ratio(name, first_move, ours, bare)
    warm = sizes[WARM_UP_RUNS // ROOM]
    return all(
        [
            *(verdict(f"{name} over the bare page's", ratio, at_most=2) for name, ratio in ratios.items()),
            verdict("errors", ours.errors(), at_most=0),
            verdict("visitors shown another's settings", mix_ups, at_most=0),
            verdict("most memory, MB", peak, at_most=400),
            verdict(f"memory after {RUNS:,} runs over that after {WARM_UP_RUNS:,}", sizes[-1] / warm, at_most=1.05),
        ]
    )


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
