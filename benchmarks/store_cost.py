"""What storing a run costs: beside a bare SQLite commit, in a full store, and for forty visitors at once."""

import dataclasses
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from engine.agent import run
from engine.presets import presets
from engine.store import DatabaseFile, new_visit
from engine.store.database import bytes_in_use, check_sound
from engine.store.runs import RUNS_FORMAT, Store, pack

from .measure import least_cpu, verdict

VISITORS = 40
TRACE = run(presets()["first-look"].scenario, listener=None)


def keep(store: Store, visit: str = "visit") -> str:
    trace = dataclasses.replace(TRACE, trace_id=new_visit())
    store.keep(trace, visit=visit, source="playground")
    return trace.trace_id


def in_turn(store: Store) -> None:
    for _ in range(VISITORS):
        keep(store)


def at_once(store: Store) -> None:
    with ThreadPoolExecutor(VISITORS) as pool:
        list(pool.map(keep, [store] * VISITORS))


def bare_commits(path: Path, content: bytes) -> None:
    for _ in range(VISITORS):
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS runs (trace BLOB)")
            database.execute("INSERT INTO runs VALUES (?)", (content,))


def look_up(store: Store, trace_id: str) -> None:
    for _ in range(VISITORS):
        store.find(trace_id)
        store.runs_of("reader")


def fill(store: Store) -> int:
    """Copies one run under new ids until the default cap is reached. Returns how many fit."""
    keep(store)
    copy = """INSERT INTO runs (trace_id, visit, source, stored_at, outcome, failures, question, trace)
        SELECT ?, ?, source, stored_at, outcome, failures, question, trace FROM runs WHERE number = 1"""
    count, cap = 1, store.settings().max_bytes
    with DatabaseFile(store.path, RUNS_FORMAT).opened() as database, database:
        database.execute("BEGIN")
        while bytes_in_use(database) < cap:
            count += database.execute(copy, (new_visit(), new_visit())).rowcount
    return count


def check(store: Store) -> None:
    with DatabaseFile(store.path, RUNS_FORMAT).opened() as database:
        check_sound(database, store.path)


def least_wait(*contenders: Callable[[], object]) -> list[float]:
    """As `least_cpu`, but on the wall clock: most of a write is spent waiting for the disk."""

    def wait(contender: Callable[[], object]) -> float:
        started = time.perf_counter()
        contender()
        return time.perf_counter() - started

    rounds = [[wait(contender) for contender in contenders] for _ in range(7)]
    return [min(waits) for waits in zip(*rounds, strict=True)]


def main() -> bool:
    with tempfile.TemporaryDirectory() as name:
        small, full = Store(Path(name, "small")), Store(Path(name, "full"))
        print(f"a full store holds {fill(full):,} runs")
        bare, alone, crowded, together = least_wait(
            partial(bare_commits, Path(name, "bare"), pack(TRACE)),
            partial(in_turn, small),
            partial(in_turn, full),
            partial(at_once, small),
        )
        few, many, checking = least_cpu(
            *(partial(look_up, store, keep(store, "reader")) for store in (small, full)), partial(check, full)
        )
    print(f"storing a run: {alone / VISITORS * 1e3:.1f} ms; {VISITORS} at once: {together * 1e3:.0f} ms in all")
    print(f"checking a full store, once in each process: {checking * 1e3:.0f} ms")
    return all(
        [
            verdict("storing a run over a bare SQLite commit", alone / bare, at_most=3),
            verdict("storing in a full store over a small one", crowded / alone, at_most=2),
            verdict("finding and listing in a full store over a small one", many / few, at_most=1.5),
            verdict(f"{VISITORS} at once over {VISITORS} in turn", together / alone, at_most=1),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
