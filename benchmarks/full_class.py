"""One class in a full hall: its votes beside clicks on a bare page, its memory, and what idle seats cost.

python -m benchmarks.full_class                           200 seats on one process
python -m benchmarks.full_class --seats 1000 --copies 5   a hall, on copies that share a data folder
"""

import argparse
import asyncio
import random
import re
import resource
import sqlite3
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx
import psutil

from engine.classroom.classes import CLASSES_FILE

from .measure import verdict
from .servers import serving
from .visitor import Visitor

VOTING_SECONDS = 5
# As often as connection.js asks whether the server is there.
HEALTH_CHECK_SECONDS = 15
MEGABYTE = 1e6

Servers = Sequence[tuple[str, psutil.Process]]


async def start_class(address: str) -> tuple[Visitor, str]:
    teacher = await Visitor.arrive(address, page="lessons")
    await teacher.open_popover("class-menu")
    await teacher.press("class-start")
    code = b"".join(re.findall(rb'class="code">(\d+) (\d+)', teacher.last_screen)[0]).decode()
    await teacher.press("class-to-lesson")
    return teacher, code


async def join(address: str, code: str) -> Visitor:
    student = await Visitor.arrive(address, f"class={code}", "lessons")
    await student.press("class-join")
    return student


async def lead(teacher: Visitor, key: str, students: Sequence[Visitor]) -> float:
    """Seconds from the teacher's click until the last student's screen has followed."""
    with suppress(TimeoutError):
        while True:  # The projector was redrawn as votes came in.
            await asyncio.wait_for(teacher.redrawn(), 3)
    started = time.perf_counter()
    await asyncio.gather(teacher.press(key), *(student.redrawn() for student in students))
    return time.perf_counter() - started


async def press_within(visitors: Sequence[Visitor], keys: Sequence[str], moments: Sequence[float]) -> list[float]:
    async def press(visitor: Visitor, key: str, moment: float) -> float:
        await asyncio.sleep(moment)
        return await visitor.press(key)

    return await asyncio.gather(*map(press, visitors, keys, moments))


async def idle_cores(servers: Servers, seats: int, seconds: float) -> float:
    before, started = cpu_seconds(servers), time.perf_counter()
    async with httpx.AsyncClient(trust_env=False) as client:
        for number in range(checks := round(seats * seconds / HEALTH_CHECK_SECONDS)):
            await asyncio.sleep(started + seconds * (number + 1) / checks - time.perf_counter())
            await client.get(f"{servers[number % len(servers)][0]}/_stcore/health", headers={"Connection": "close"})
    return (cpu_seconds(servers) - before) / (time.perf_counter() - started)


def cpu_seconds(servers: Servers) -> float:
    return sum(process.cpu_times().user + process.cpu_times().system for _, process in servers)


def stored_votes(folder: Path) -> Counter[str]:
    with closing(sqlite3.connect(folder / CLASSES_FILE)) as database:
        return Counter(choice for (choice,) in database.execute("SELECT choice FROM votes"))


async def measure(ours: Servers, bare: Servers, folder: Path, seats: int, rounds: int, idle_seconds: float) -> bool:
    teacher, code = await start_class(ours[0][0])
    students = [await join(ours[number % len(ours)][0], code) for number in range(seats)]
    clickers = [await Visitor.arrive(bare[number % len(bare)][0]) for number in range(seats)]
    luck, cast = random.Random(0), Counter[str]()
    votes, clicks, following, vote_cpu, click_cpu = [], [], [], 0.0, 0.0
    # The two halls take turns, so that a busy machine slows them alike.
    for _ in range(rounds):
        following.append(await lead(teacher, "lesson-next", students))
        letters, moments = luck.choices("AB", k=seats), [luck.uniform(0, VOTING_SECONDS) for _ in students]
        cast.update(letters)
        our_start, bare_start = cpu_seconds(ours), cpu_seconds(bare)
        votes += await press_within(students, [f"predict-{letter}" for letter in letters], moments)
        vote_cpu += cpu_seconds(ours) - our_start
        clicks += await press_within(clickers, ["run"] * seats, moments)
        click_cpu += cpu_seconds(bare) - bare_start
    to_watch = await lead(teacher, "lesson-on", students)
    idle = await idle_cores(ours, seats, idle_seconds)
    memory = max(process.memory_info().rss for _, process in ours) / MEGABYTE

    vote_p95, click_p95 = (statistics.quantiles(times, n=20)[-1] for times in (votes, clicks))
    print(f"{seats} seats, {len(ours)} copies, {psutil.cpu_count()} cores")
    print(f"p95: a vote {vote_p95 * 1000:.0f} ms, a bare click {click_p95 * 1000:.0f} ms")
    print(f"CPU: a vote {vote_cpu / len(votes) * 1000:.1f} ms, a bare click {click_cpu / len(votes) * 1000:.1f} ms")
    print(
        f"the last screen follows in {statistics.median(following):.1f} s to a question, {to_watch:.1f} s to two runs"
    )
    stored = stored_votes(folder)
    return all(
        [
            verdict("votes lost or doubled", ((cast - stored) + (stored - cast)).total(), at_most=0),
            verdict("errors", sum(len(visitor.errors) for visitor in (teacher, *students)), at_most=0),
            verdict("p95 of a vote over a bare click's", vote_p95 / click_p95, at_most=2),
            verdict("memory of the largest copy, MB", memory, at_most=600),
            verdict("cores used by idle seats, for each copy", idle / len(ours), at_most=0.2),
        ]
    )


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("seats", 200), ("copies", 1), ("rounds", 5), ("idle-seconds", 30)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    # Each seat keeps four files open in its server.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 10_240), most_files))
    with ExitStack() as stack:
        folder, copies = stack.enter_context(tempfile.TemporaryDirectory()), range(options.copies)
        ours = [stack.enter_context(serving("app.py", RESILIENCE_DATA_DIR=folder)) for _ in copies]
        bare = [stack.enter_context(serving("benchmarks/bare_page.py")) for _ in copies]
        return asyncio.run(measure(ours, bare, Path(folder), options.seats, options.rounds, options.idle_seconds))


if __name__ == "__main__":
    sys.exit(not main())
