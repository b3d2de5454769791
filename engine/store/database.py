"""A SQLite file with a format version, what can go wrong with it, and how many threads write to it at once.

It keeps SQLite's rollback journal. A write-ahead log would hold on to deleted rows, and does not work in a
folder that several machines share.
"""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from ..inputs import InputError
from ..text import Message, say

PATIENCE_SECONDS = 10.0
PAGE_BYTES = 1024

_PROBLEMS = {
    sqlite3.SQLITE_BUSY: "busy",
    sqlite3.SQLITE_FULL: "full",
    sqlite3.SQLITE_IOERR: "disk",
    sqlite3.SQLITE_READONLY: "no_access",
    sqlite3.SQLITE_CANTOPEN: "no_access",
    sqlite3.SQLITE_PERM: "no_access",
}


class StoreError(InputError):
    """`message` names the file, for the operator. `problem` does not, and is fit to show to a visitor."""

    def __init__(self, path: Path, problem: Message) -> None:
        super().__init__(say("traces.problem.at", problem=problem, path=str(path)))
        self.problem = problem


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Whatever SQLite or the file system raises leaves as a StoreError."""
    try:
        yield
    except sqlite3.Error as error:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        raise StoreError(path, say(f"traces.problem.{_PROBLEMS.get(primary_code, 'damaged')}")) from error
    except OSError as error:
        raise StoreError(path, say("traces.problem.folder", reason=error.strerror)) from error


class FileFormat(NamedTuple):
    """`tag` is four bytes that tell this kind of file from any other database.

    `upgrades` has the statements that turn version 1 into 2, then those that turn 2 into 3, and so on.
    """

    tag: bytes
    version: int
    schema: tuple[str, ...]
    upgrades: tuple[tuple[str, ...], ...] = ()


class DatabaseFile:
    """Safe to share between threads. Each use has a connection of its own, and may raise StoreError."""

    def __init__(self, path: Path, file_format: FileFormat) -> None:
        self.path = path
        self._format = file_format
        self._found_sound = False

    @contextmanager
    def opened(self, *, create: bool = False, patience: float | None = None) -> Iterator[sqlite3.Connection]:
        """Without `create`, a file not yet made reads as an empty one."""
        timeout = PATIENCE_SECONDS if patience is None else patience
        with explained(self.path):
            if create:
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if create or self.path.exists():
                with closing(sqlite3.connect(self.path, timeout=timeout, isolation_level=None)) as database:
                    if (version := self._version(database)) or create:
                        database.execute("PRAGMA secure_delete = ON")
                        if not version:
                            self._set_up(database)
                        elif version < self._format.version:
                            self._upgrade(database)
                        yield database
                        return
            with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
                self._set_up(database)
                yield database

    @contextmanager
    def changing(self, *, create: bool = False, patience: float | None = None) -> Iterator[sqlite3.Connection]:
        """One transaction. The whole file is checked before this process first writes, and again after any trouble."""
        with self.opened(create=create, patience=patience) as database:
            if not self._found_sound:
                check_sound(database, self.path)
            try:
                with _transaction(database):
                    yield database
            except sqlite3.Error:
                self._found_sound = False
                raise
            self._found_sound = True

    def _version(self, database: sqlite3.Connection) -> int:
        """0 for a blank file. Raises for one that this release must leave alone."""
        application, version, tables = database.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if (application, version, tables) == (0, 0, 0):
            return 0
        ours, known = int.from_bytes(self._format.tag), self._format.version
        if application == ours and version > known:
            raise StoreError(self.path, say("traces.problem.newer", found=version, known=known))
        if application != ours or version < 1:
            raise StoreError(self.path, say("traces.problem.foreign"))
        return int(version)

    def _set_up(self, database: sqlite3.Connection) -> None:
        database.execute(f"PRAGMA page_size = {PAGE_BYTES}")
        database.execute("PRAGMA auto_vacuum = FULL")  # The file shrinks when rows leave it.
        with _transaction(database):
            if not self._version(database):  # Another process may have got here first.
                for statement in self._format.schema:
                    database.execute(statement)
                database.execute(f"PRAGMA application_id = {int.from_bytes(self._format.tag)}")
                database.execute(f"PRAGMA user_version = {self._format.version}")

    def _upgrade(self, database: sqlite3.Connection) -> None:
        check_sound(database, self.path)
        with _transaction(database):
            # The version is read again, since another process may have got here first.
            for upgrade in self._format.upgrades[self._version(database) - 1 :]:
                for statement in upgrade:
                    database.execute(statement)
            database.execute(f"PRAGMA user_version = {self._format.version}")
        database.execute("VACUUM")  # What the upgrade erased may still lie in a page's unused space.


@contextmanager
def _transaction(database: sqlite3.Connection) -> Iterator[None]:
    # The write lock is taken at the start, where SQLite waits its turn. Midway it would fail at once.
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def check_sound(database: sqlite3.Connection, path: Path) -> None:
    """Reads the whole file. Writing to one that is damaged elsewhere could spoil what can still be rescued."""
    if database.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
        raise StoreError(path, say("traces.problem.damaged"))


def bytes_in_use(database: sqlite3.Connection) -> int:
    query = "SELECT (page_count - freelist_count) * page_size"
    (size,) = database.execute(f"{query} FROM pragma_page_count, pragma_freelist_count, pragma_page_size").fetchone()
    return int(size)


T = TypeVar("T")


class GroupCommit(Generic[T]):
    """A whole class that presses Run then waits for the disk, or for a locked file, twice and not forty times."""

    def __init__(self, write_all: Callable[[list[T]], None]) -> None:
        self._write_all = write_all
        self._waiting: list[tuple[T, Future[bool]]] = []
        self._change = threading.Condition()
        self._writing = False
        self._background = ThreadPoolExecutor(1, thread_name_prefix="store")

    def write(self, entry: T) -> None:
        """Returns when `entry` is written, by this thread or another, or raises what the writing raised."""
        self._write_until(written := self._enqueue(entry))
        written.result()

    def write_later(self, entry: T) -> Future[bool]:
        """Returns at once. The future gives True when `entry` is written, or raises what the writing raised."""
        self._background.submit(self._write_until, written := self._enqueue(entry))
        return written

    def _enqueue(self, entry: T) -> Future[bool]:
        written: Future[bool] = Future()
        with self._change:
            self._waiting.append((entry, written))
        return written

    def _write_until(self, written: Future[bool]) -> None:
        with self._change:
            self._change.wait_for(lambda: written.done() or not self._writing)
            if written.done():
                return
            group, self._waiting, self._writing = self._waiting, [], True
        failure = None
        try:
            self._write_all([entry for entry, _ in group])
        except BaseException as error:
            failure = error
        with self._change:
            for _, outcome in group:
                if failure:
                    outcome.set_exception(failure)
                else:
                    outcome.set_result(True)
            self._writing = False
            self._change.notify_all()
