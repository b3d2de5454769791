"""Keeping, finding, listing and deleting runs.

The limits are a file in the data folder. Were they each process's own, one command in a shell with the defaults
would delete what a server had promised to keep for longer.

A trace is stored as JSON of its fields, compressed with zlib, whose checksum also exposes damage. The names of the
dataclasses' fields are thereby part of the format, and a new field needs a default. The ids of runs and visits are
128 random bits, written as 32 hexadecimal digits.
"""

import contextlib
import json
import os
import re
import secrets
import sqlite3
import time
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from platformdirs import user_data_path
from pydantic import TypeAdapter

from ..inputs import InputError, VersionedTable, name_key, naming, number, parse_toml, quote, read_file, validate
from ..scenario import Scenario, ScenarioTrace, Switch, make_scenario
from ..text import Message, render, say
from ..trace import Outcome, Trace
from ..views import trace_as_json
from .database import PAGE_BYTES, DatabaseFile, FileFormat, GroupCommit, StoreError, bytes_in_use, explained

SETTINGS_FILE = "store.toml"
SWITCH_VARIABLE = "RESILIENCE_STORE"
MEGABYTE = 1_000_000

_ON, _OFF = ("on", "true", "yes", "1"), ("off", "false", "no", "0")


class StoreSettings(VersionedTable):
    enabled: Switch = True
    retention_days: Annotated[float, number(0, 36_500, above=True)] = 7
    max_megabytes: Annotated[float, number(1, 100_000)] = 100

    @property
    def max_bytes(self) -> int:
        return int(self.max_megabytes * MEGABYTE)

    @property
    def promise(self) -> Message:
        """What applies, as a sentence."""
        key = "traces.policy.on" if self.enabled else "traces.policy.off"
        return say(key, count=self.retention_days, megabytes=self.max_megabytes)


def data_folder() -> Path:
    chosen = os.environ.get("RESILIENCE_DATA_DIR", "").strip()
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("resilience-playground", appauthor=False)


def read_settings(folder: Path) -> StoreSettings:
    """Raises InputError. A limit with a typing error must not fall back to a default that deletes more."""
    path = folder / SETTINGS_FILE
    with naming(SETTINGS_FILE):
        settings = validate(StoreSettings, parse_toml(read_file(path))) if path.exists() else StoreSettings()
    switch = name_key(os.environ.get(SWITCH_VARIABLE, "")) or "on"
    if switch not in _ON + _OFF:
        problem = say("input.choice", allowed=("on", "off"), value=quote(switch))
        raise InputError(say("input.at", key=SWITCH_VARIABLE, problem=problem))
    return settings if switch in _ON else settings.model_copy(update={"enabled": False})


_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])")
_GAPS = re.compile(r"[\s\-\u200b]")


def new_visit() -> str:
    """Says nothing about the visitor, and is never shown to one: it is what allows listing and deleting."""
    return secrets.token_hex(16)


def trace_id_in(text: str) -> str:
    """The id in what someone typed or pasted: in capitals, in groups, or with a link or a sentence around it."""
    folded = name_key(unicodedata.normalize("NFKC", text))
    found: set[str] = set(_ID.findall(folded) or _ID.findall(_GAPS.sub("", folded)))
    if len(found) != 1:
        raise InputError(say("traces.several_ids" if found else "traces.not_an_id", text=quote(text)))
    return found.pop()


# When SQLite moves a row between pages, it can leave a copy of the row's first page behind, which even
# `secure_delete` misses. The padding pushes the run itself onto overflow pages, which are always wiped.
_SCHEMA = (
    f"""CREATE TABLE runs (
        number INTEGER PRIMARY KEY,
        trace_id TEXT NOT NULL UNIQUE,
        visit TEXT NOT NULL,
        source TEXT NOT NULL,
        stored_at REAL NOT NULL,
        outcome TEXT NOT NULL,
        failures INTEGER NOT NULL,
        padding BLOB NOT NULL DEFAULT (zeroblob({PAGE_BYTES})),
        question TEXT NOT NULL,
        trace BLOB NOT NULL
    )""",
    "CREATE INDEX runs_by_visit ON runs (visit)",
    "CREATE INDEX runs_by_age ON runs (stored_at)",
)
RUNS_FORMAT = FileFormat(b"RsPg", 1, _SCHEMA)


# What unpacking raises for bytes that are damaged, or that name something which only a later release knows.
UNREADABLE = (zlib.error, ValueError, KeyError, TypeError)


def pack(trace: Trace) -> bytes:
    return zlib.compress(as_json(trace).encode())


def unpack(packed: bytes, *, recorded: bool = False) -> Trace:
    """The first release stored a default scenario with each `recorded` run, which never applied to it."""
    fields = json.loads(zlib.decompress(packed))
    scenario = None if recorded else fields.get("scenario")
    kind, settings = (ScenarioTrace, {"scenario": make_scenario(scenario)}) if scenario else (Trace, {})
    trace: Trace = _reader(kind).validate_python(fields | settings)
    trace_as_json(trace)  # A sentence that this release lacks fails here, and not halfway down a page.
    return trace


def as_json(value: Trace | Message) -> str:
    # Unlike pydantic's writer, this one keeps whatever a model may send as arguments, NaN included.
    return json.dumps(value, default=_fields, separators=(",", ":"))


def message_from(text: str) -> Message:
    message: Message = _reader(Message).validate_python(json.loads(text))
    render(message, "en")
    return message


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, Scenario):
        return value.to_dict()
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


@cache
def _reader(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


STORE_FILE = "traces.sqlite3"
DAY = 86_400
# Less than a writer's: someone is waiting for the page, and asking again loses nothing.
READERS_PATIENCE_SECONDS = 3.0

Source = Literal["playground", "command_line", "recorder"]


@dataclass(frozen=True, slots=True)
class Entry:
    """A run as a list shows it. `failures` counts failed attempts."""

    trace_id: str
    visit: str
    source: Source
    stored_at: datetime
    outcome: Outcome
    failures: int
    question: Message


class StoredRun(NamedTuple):
    entry: Entry
    trace: Trace


_COLUMNS = ", ".join(Entry.__match_args__)


class Store:
    """Safe to share between threads. Every method may raise StoreError, and then has changed nothing."""

    def __init__(self, folder: Path, *, clock: Callable[[], float] = time.time) -> None:
        self.path = folder / STORE_FILE
        self._clock = clock
        self._file = DatabaseFile(self.path, RUNS_FORMAT)
        self._writer = GroupCommit(self._insert)

    def settings(self) -> StoreSettings:
        with explained(self.path):
            try:
                return read_settings(self.path.parent)
            except InputError as error:
                raise StoreError(self.path.parent, error.message) from None

    def keep(self, trace: Trace, *, visit: str, source: Source) -> bool:
        """True once the run is on the disk, and False if storing is switched off."""
        if row := self._row(trace, visit, source):
            self._writer.write(row)
        return row is not None

    def keep_later(self, trace: Trace, *, visit: str, source: Source) -> Future[bool]:
        """Does not wait for the disk. The future gives, or raises, what `keep` would."""
        at_once: Future[bool] = Future()
        try:
            if row := self._row(trace, visit, source):
                return self._writer.write_later(row)
            at_once.set_result(False)
        except StoreError as error:
            at_once.set_exception(error)
        return at_once

    def _row(self, trace: Trace, visit: str, source: Source) -> tuple[object, ...] | None:
        settings = self.settings()
        if not settings.enabled:
            return None
        packed = pack(trace)
        if len(packed) > settings.max_bytes / 2:
            raise StoreError(self.path, say("traces.problem.too_large", megabytes=settings.max_megabytes))
        failures = sum(row.outcome == "failed" and row.layer != "model" for row in trace.rows)
        return trace.trace_id, visit, source, self._clock(), trace.outcome, failures, as_json(trace.question), packed

    def find(self, trace_id: str) -> StoredRun:
        """Whoever knows an id may open that run. Raises InputError if there is none such."""
        with self._reading() as (database, oldest):
            query = f"SELECT {_COLUMNS}, trace FROM runs WHERE trace_id = ? AND stored_at >= ?"
            found = database.execute(query, (trace_id, oldest)).fetchone()
        if found is None:
            raise InputError(say("traces.unknown", id=trace_id, policy=self.settings().promise))
        try:
            entry = _entry(*found[:-1])
            return StoredRun(entry, unpack(found[-1], recorded=entry.source == "recorder"))
        except UNREADABLE as error:
            raise StoreError(self.path, say("traces.problem.unreadable_run")) from error

    def runs_of(self, visit: str, *, limit: int | None = None) -> list[Entry]:
        """One visit's runs, newest first."""
        return self._list("visit = ?", (visit,), limit)

    def delete_own(self, visit: str, trace_id: str | None = None) -> int:
        """Deletes one run if this visit made it, or with no id all that it made. Returns how many went."""
        return self._delete("visit = ? AND trace_id = coalesce(?, trace_id)", (visit, trace_id))

    # For the operator alone: no page calls these three.

    def all_runs(self, *, limit: int | None = None) -> list[Entry]:
        return self._list("TRUE", (), limit)

    def purge(self, *, older_than_days: float | None = None) -> int:
        if older_than_days is None:
            return self._delete("TRUE", ())
        return self._delete("stored_at < ?", (self._clock() - older_than_days * DAY,))

    def purge_run(self, trace_id: str) -> int:
        return self._delete("trace_id = ?", (trace_id,))

    def _list(self, condition: str, values: tuple[object, ...], limit: int | None) -> list[Entry]:
        with self._reading() as (database, oldest):
            # The + keeps SQLite off the index by age, which would have it sort every run to show a few.
            query = f"SELECT {_COLUMNS} FROM runs WHERE {condition} AND +stored_at >= ? ORDER BY number DESC LIMIT ?"
            found = database.execute(query, (*values, oldest, -1 if limit is None else limit)).fetchall()
        return [_entry(*columns) for columns in found]

    def _insert(self, runs: list[tuple[object, ...]]) -> None:
        settings = self.settings()
        with self._file.changing(create=True) as database:
            database.execute("DELETE FROM runs WHERE stored_at < ?", (self._oldest_kept(settings),))
            database.executemany(f"INSERT OR IGNORE INTO runs ({_COLUMNS}, trace) VALUES (?,?,?,?,?,?,?,?)", runs)
            while bytes_in_use(database) > settings.max_bytes:
                if not database.execute("DELETE FROM runs WHERE number = (SELECT min(number) FROM runs)").rowcount:
                    break

    def _delete(self, condition: str, values: tuple[object, ...], patience: float | None = None) -> int:
        with self._file.changing(patience=patience) as database:
            return database.execute(f"DELETE FROM runs WHERE {condition}", values).rowcount

    @contextlib.contextmanager
    def _reading(self) -> Iterator[tuple[sqlite3.Connection, float]]:
        """A connection, and the time before which runs have expired. They leave now, if that needs no waiting."""
        oldest = self._oldest_kept(self.settings())
        with self._file.opened(patience=READERS_PATIENCE_SECONDS) as database:
            if database.execute("SELECT 1 FROM runs WHERE stored_at < ? LIMIT 1", (oldest,)).fetchall():
                with contextlib.suppress(StoreError):
                    self._delete("stored_at < ?", (oldest,), patience=0)
            yield database, oldest

    def _oldest_kept(self, settings: StoreSettings) -> float:
        return self._clock() - settings.retention_days * DAY


def shared_store() -> Store:
    """This process's store in the data folder."""
    return _store_in(data_folder())


@cache
def _store_in(folder: Path) -> Store:
    return Store(folder)


def _entry(
    trace_id: str, visit: str, source: Source, stored_at: float, outcome: Outcome, failures: int, question: str
) -> Entry:
    try:
        asked = message_from(question)
    except UNREADABLE:
        asked = say("traces.problem.unreadable_run")
    return Entry(trace_id, visit, source, datetime.fromtimestamp(stored_at, UTC), outcome, failures, asked)
