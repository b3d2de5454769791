"""Many writers, kills, and files or disks that cannot be used."""

import contextlib
import os
import sqlite3
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from engine.agent import run
from engine.scenario import Scenario
from engine.store import GroupCommit, StoreError, database
from engine.store.runs import Store

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX limits and permissions")

PREAMBLE = """
import os, sys
from engine.agent import run
from engine.cli.trace_output import store_run
from engine.scenario import Scenario
trace = run(Scenario(), listener=None)
"""
WRITER = """
print("ready", flush=True)
input()
for _ in range(25):
    trace = run(Scenario(), listener=None)
    store_run(trace)
    print(trace.trace_id)
"""
# A cache of one page makes SQLite put the half-done change into the file itself, before the process is killed.
HALF_WRITER = """
import dataclasses
from engine.text import literal
from engine.store import runs as store
def stop_midway(database):
    database.execute("PRAGMA cache_size = 1")
    database.execute("UPDATE runs SET trace = randomblob(300000)")
    print("midway", flush=True)
    input()
store.bytes_in_use = stop_midway
store_run(trace)
"""


def sql(path, statement):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def test_processes_that_start_a_store_together_lose_nothing(python, folder):
    writers = [python("-c", PREAMBLE + WRITER) for _ in range(4)]
    assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 4
    for writer in writers:
        print(file=writer.stdin, flush=True)
    outputs = [writer.communicate() for writer in writers]
    assert [warnings for _, warnings in outputs] == [""] * 4
    written = {trace_id for printed, _ in outputs for trace_id in printed.split()}
    assert len(written) == 100
    assert {entry.trace_id for entry in Store(folder).all_runs()} == written


def test_forty_visitors_at_once_each_find_their_run(store, keep):
    def visit(name):
        trace = keep(name)
        return [entry.trace_id for entry in store.runs_of(name)] == [trace.trace_id]

    with ThreadPoolExecutor(40) as pool:
        assert all(pool.map(visit, map(str, range(40))))


def test_those_who_wait_share_one_write_and_its_failure():
    groups, release = [], threading.Event()

    def write_all(group):
        groups.append(sorted(group))
        release.wait()
        if len(groups) == 2:
            raise OSError("full")

    commit = GroupCommit(write_all)
    with ThreadPoolExecutor(4) as pool:
        writes = [pool.submit(commit.write, 0)]
        while not groups:
            time.sleep(0.001)
        writes += [pool.submit(commit.write, number) for number in (1, 2, 3)]
        while len(commit._waiting) < 3:
            time.sleep(0.001)
        release.set()
    assert groups == [[0], [1, 2, 3]]
    assert [type(write.exception()) for write in writes] == [type(None), OSError, OSError, OSError]


def test_a_kill_in_mid_write_leaves_the_store_as_it_was(python, store, keep, clock):
    clock.now = time.time()
    earlier = keep()
    before = store.path.read_bytes()
    writer = python("-c", PREAMBLE + HALF_WRITER)
    assert writer.stdout.readline() == "midway\n"
    writer.kill()
    writer.wait()
    assert store.path.read_bytes() != before
    assert store.find(earlier.trace_id).trace == earlier
    assert store.path.read_bytes() == before
    keep()
    assert len(store.all_runs()) == 2


def garble_the_middle(path):
    content = bytearray(path.read_bytes())
    content[12_288:16_384] = b"\xab" * 4096
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("spoil", "warning"),
    [
        (lambda path: path.write_bytes(b"not a database\n" * 500), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (garble_the_middle, "damaged"),
        (lambda path: sql(path, "DROP TABLE runs"), "damaged"),
        (lambda path: sql(path, "PRAGMA user_version = 2"), "newer release"),
        (lambda path: sql(path, "PRAGMA application_id = 0"), "other program"),
    ],
    ids=["garbage", "truncated", "garbled", "no-table", "newer", "foreign"],
)
def test_a_file_that_cannot_be_trusted_is_left_untouched(store, keep, clock, folder, spoil, warning):
    trace, *_ = [keep() for _ in range(12)]
    spoil(store.path)
    before = store.path.read_bytes()
    clock.pass_days(30)
    later = Store(folder, clock=clock)
    for change in (lambda: later.keep(trace, visit="ann", source="playground"), later.purge):
        with pytest.raises(StoreError, match=warning):
            change()
    with contextlib.suppress(StoreError):
        later.all_runs()
    assert store.path.read_bytes() == before


def test_one_damaged_run_does_not_hide_the_others(store, keep):
    damaged, sound = keep(), keep()
    sql(store.path, "UPDATE runs SET trace = substr(trace, 1, 99), question = '{' WHERE number = 1")
    with pytest.raises(StoreError, match="record is damaged"):
        store.find(damaged.trace_id)
    assert store.find(sound.trace_id).trace == sound
    assert len(store.all_runs()) == 2


def test_a_store_moved_away_is_started_again_without_a_restart(store, keep):
    keep()
    store.path.rename(store.path.with_suffix(".old"))
    assert [keep().trace_id] == [entry.trace_id for entry in store.all_runs()]


def test_a_lock_that_is_never_released_is_not_waited_for_for_ever(store, keep, monkeypatch):
    keep()
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 0.05)
    with contextlib.closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StoreError, match="locked"):
            keep()


def test_reading_does_not_wait_for_its_turn_to_delete_what_expired(store, keep, clock, monkeypatch):
    keep()
    clock.pass_days(30)
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 600)
    monkeypatch.setattr("engine.store.runs.READERS_PATIENCE_SECONDS", 600)
    with ThreadPoolExecutor() as pool, contextlib.closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert pool.submit(store.all_runs).result(timeout=60) == []


def test_a_file_in_place_of_the_folder_is_named_to_the_operator_alone(tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(StoreError, match="folder cannot be used") as raised:
        Store(tmp_path / "taken").keep(run(Scenario(), listener=None), visit="ann", source="playground")
    assert "taken" in str(raised.value) and "taken" not in repr(raised.value.problem)


@posix_only
def test_a_full_disk_gives_a_warning_and_loses_nothing(python, store, keep, clock):
    clock.now = time.time()
    earlier = keep()
    size = store.path.stat().st_size
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))\n"
    printed, warning = python("-c", PREAMBLE + limit + "store_run(trace); print('went on')").communicate()
    assert printed == "went on\n"
    assert warning.startswith("Warning: This run was not stored") and "full" in warning
    assert store.find(earlier.trace_id).trace == earlier
    assert sql(store.path, "PRAGMA integrity_check") == [("ok",)]


@posix_only
def test_a_read_only_folder_gives_a_warning_and_can_still_be_read(python, monkeypatch):
    with tempfile.TemporaryDirectory() as name:
        store, earlier = Store(Path(name)), run(Scenario(), listener=None)
        store.keep(earlier, visit="ann", source="playground")
        before = store.path.read_bytes()
        store.path.chmod(0o444)
        Path(name).chmod(0o555)
        monkeypatch.setenv("RESILIENCE_DATA_DIR", name)
        look = f"from engine.store import shared_store; print(shared_store().find({earlier.trace_id!r}).entry.visit)\n"
        # Permissions do not bind root, so there the writer gives up its rights once everything is imported.
        give_up_root = "os.setuid(65534)\n" if os.getuid() == 0 else ""
        printed, warning = python("-c", PREAMBLE + look + give_up_root + "store_run(trace)\n" + look).communicate()
        assert printed == "ann\nann\n"
        assert warning.startswith("Warning: ") and "read-only" in warning
        assert store.path.read_bytes() == before
