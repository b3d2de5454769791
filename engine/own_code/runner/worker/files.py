"""Files and SQLite databases. In the first run each change asks the gate. After it, changes go to a scratch copy.

The copy is made file by file, as each is first changed, and the agent reads back what it wrote. A change that gets
past the copy still asks the gate, which after the first run says no.
"""

import builtins
import contextlib
import io
import os
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Self
from urllib.parse import unquote, urlsplit

from . import user_code
from .guard import HeldBackError, require
from .messages import Request
from .patching import Function, patch
from .scope import scope

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# For each audit event of a change, which of its arguments are the paths that it changes.
_CHANGES = {"os.rename": (0, 1), "os.link": (1,), "os.symlink": (1,)} | dict.fromkeys(
    ("os.remove", "os.mkdir", "os.rmdir", "os.truncate", "os.chmod", "os.chown", "os.utime"), (0,)
)
_NOT_DATA = re.compile(r"^/dev/(?:null|tty|std\w+|fd/\d+)$|(?i:\\nul)$|__pycache__")
# SQLite's codes for creating, deleting, dropping, inserting, updating and altering.
_SQL_CHANGES = frozenset({1, 2, 7, 8, 9, 10, 11, 16, 17, 18, 23, 26, 29, 30})
_SQL_ATTACH, _SQL_ALTER = 24, 26
_SQL_OK, _SQL_DENY = 0, 1

# The files that are open for writing.
_open_files: "weakref.WeakSet[IO[Any]]" = weakref.WeakSet()
# By descriptor: the path that was asked for, and which file it was when it was opened.
_descriptors: dict[int, tuple[str, os.stat_result]] = {}
# What C code holds open, and so cannot be swapped for its copy: SQLite's connections, and shelves and memory maps.
_databases: "weakref.WeakSet[_Authorizer]" = weakref.WeakSet()
_held_by_c: set[str] = set()


class Scratch:
    """A mirror of the file system, which holds only the paths in `_changed` and all that is below them."""

    def __init__(self) -> None:
        self.base = self.folder = ""
        self._changed: set[str] = set()

    def begin(self, name: str, *, inherits: bool = False) -> None:
        """From now on, changes go to the folder `name`. A forked run `inherits` the changes of the import."""
        flush()
        earlier, self.folder = self.folder, str(Path(self.base, name))
        shutil.rmtree(self.folder, ignore_errors=True)
        if inherits and earlier:
            shutil.copytree(earlier, self.folder)
        else:
            self._changed.clear()
            Path(self.folder).mkdir()
        for descriptor in filter(_path_behind, list(_descriptors)):
            self._redirect(descriptor)

    def holds(self, path: str) -> bool:
        return path.startswith(self.base)

    def to_read(self, path: Any) -> Any:
        real = _absolute(path) if self._changed else None
        return self._mirror(real) if real and self._has_changed(real) else path

    def to_change(self, path: Any) -> Any:
        real = _absolute(path) if self.folder else None
        if not real or self.holds(real) or _NOT_DATA.search(real):
            return path
        if not self._has_changed(real):
            self._copy(Path(real), Path(self._mirror(real)))
            self._changed.add(real)
        return self._mirror(real)

    def entries(self, scandir: Function, folder: Any) -> list[os.DirEntry[str]] | None:
        """None if nothing in it has changed."""
        real = _absolute(folder) if self._changed else None
        if not real or self._has_changed(real):
            return None
        names = {Path(each).name for each in self._changed if Path(each).parent == Path(real)}
        if not names:
            return None
        kept = [entry for entry in scandir(folder) if entry.name not in names]
        return kept + [entry for entry in scandir(self._mirror(real)) if entry.name in names]

    def _has_changed(self, real: str) -> bool:
        return real in self._changed or any(str(folder) in self._changed for folder in Path(real).parents)

    def _mirror(self, real: str) -> str:
        drive, rest = os.path.splitdrive(real)
        return str(Path(self.folder, re.sub(r"\W", "", drive), rest.lstrip(os.sep)))

    def _copy(self, real: Path, copy: Path) -> None:
        if real.parent.is_dir():
            copy.parent.mkdir(parents=True, exist_ok=True)
        if real.is_symlink():
            copy.symlink_to(os.path.realpath(real))  # Which is patched to point at a copy.
        elif real.is_dir():
            copy.mkdir(exist_ok=True)
            for child in real.iterdir():
                self.to_change(child)
        elif real.is_file():
            shutil.copy2(real, copy)

    def _redirect(self, descriptor: int) -> None:
        """A file that is open already, such as a log, is swapped for its copy beneath the code that holds it."""
        path, opened = _descriptors.pop(descriptor)
        with contextlib.suppress(OSError), Path(self.to_change(path)).open("r+b") as copy:
            position = os.lseek(descriptor, 0, os.SEEK_CUR)
            # What appended goes on appending, although the first run has made the file longer.
            copy.seek(*((0, os.SEEK_END) if position >= opened.st_size else (position,)))
            os.dup2(copy.fileno(), descriptor, inheritable=False)
            _descriptors[descriptor] = path, os.fstat(descriptor)
            return
        # There is no copy of a pipe, of a device such as a printer, or of a file that is gone.
        with Path(os.devnull).open("r+b") as nowhere:
            os.dup2(nowhere.fileno(), descriptor, inheritable=False)


scratch = Scratch()


def flush() -> None:
    """As Python does when it exits. Or a fork would write what its parent has buffered once more."""
    for file in list(_open_files):
        with contextlib.suppress(OSError, ValueError):
            file.flush()


def has_open_database() -> bool:
    return bool(_databases or _held_by_c)


def install(folder: str) -> None:
    scratch.base = folder
    tempfile.gettempdir()  # It finds the folder by writing a file there.
    sys.addaudithook(_audit)
    _patch_opening()
    _patch_changing()
    _patch_reading()


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and arguments[2] & _WRITING:
        paths = [] if _is_folder(arguments[0]) else [arguments[0]]
    elif event == "os.mkdir" and _is_folder(arguments[0]):
        return
    elif event == "sqlite3.connect" and scratch.folder:
        paths = [] if "mode=ro" in str(arguments[0]) else [_database_file(arguments[0])]
    elif event == "mmap.__new__" and (mapped := _path_behind(arguments[0])):
        _held_by_c.add(mapped)
        return
    elif event in _CHANGES:
        paths = [arguments[index] for index in _CHANGES[event]]
    else:
        return
    for path in filter(None, map(_absolute, paths)):
        if not (scratch.holds(path) or _NOT_DATA.search(path)):
            require(Request("file", "", path))


def _patch_opening() -> None:
    def located(path: Any, *, writes: bool) -> Any:
        return scratch.to_change(path) if writes and not _is_folder(path) else scratch.to_read(path)

    def remember(descriptor: int, path: Any) -> None:
        real = _absolute(path)
        if real and not (_is_folder(real) or scratch.holds(real) or _NOT_DATA.search(real)):
            _descriptors[descriptor] = real, os.fstat(descriptor)

    @patch(io, "open")
    def open_file(original: Function, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        writes = not set("wax+").isdisjoint(mode)
        opened = original(located(file, writes=writes), mode, *args, **kwargs)
        if writes:
            remember(opened.fileno(), file)
            # What a library keeps open is its log or its cache.
            path = None if scratch.folder else _path_behind(opened.fileno())
            if path and user_code.is_called_by_user(sys._getframe()):
                opened = _asking(opened, path, newline=args[3] if len(args) > 3 else kwargs.get("newline"))
            _open_files.add(opened)
        return opened

    builtins.open = io.open
    if "bz2" in sys.modules:  # It was imported with `shutil`, and has kept the old `open`.
        vars(sys.modules["bz2"])["_builtin_open"] = io.open

    @patch(os, "open")
    def open_descriptor(original: Function, path: Any, flags: int, *args: Any, **kwargs: Any) -> Any:
        if kwargs.get("dir_fd") is not None:
            return original(path, flags, *args, **kwargs)
        descriptor = original(located(path, writes=bool(flags & _WRITING)), flags, *args, **kwargs)
        if flags & _WRITING:
            remember(descriptor, path)
        return descriptor

    def duplicate(original: Function, fd: int, *args: Any, **kwargs: Any) -> Any:
        twin = original(fd, *args, **kwargs)
        if _path_behind(fd):
            _descriptors[twin] = _descriptors[fd]
        return twin

    for name in ("dup", "dup2"):
        patch(os, name)(duplicate)

    @patch(tempfile, "_sanitize_params")
    def temporary(original: Function, prefix: Any, suffix: Any, folder: Any) -> Any:
        """A temporary file needs its real name, since it may be handed to a program."""
        is_text = not isinstance(prefix or suffix, bytes)
        return original(prefix, suffix, scratch.folder if folder is None and scratch.folder and is_text else folder)


def _asking(file: Any, path: str, newline: str | None) -> Any:
    """The same file, which asks the gate before a tool writes to it. Writing raises no audit event."""
    kind, allowed = type(file), scope.get().call

    def write(self: object, data: object) -> Any:
        nonlocal allowed
        call = scope.get().call
        if call.tools and call is not allowed and not scratch.folder:
            require(Request("file", "", path))
            allowed = call
        return kind.write(self, data)

    subclass = type(kind.__name__, (kind,), {"write": write})
    if kind is io.FileIO:
        with file:
            unbuffered = subclass(os.dup(file.fileno()), file.mode)
            unbuffered.name = file.name
        return unbuffered
    if kind is not io.TextIOWrapper:
        return subclass(file.detach())
    settings = file.encoding, file.errors, newline, file.line_buffering
    text = subclass(file.detach(), *settings)
    text.mode = file.mode
    return text


def _patch_changing() -> None:
    def change(original: Function, path: Any, *args: Any, **kwargs: Any) -> Any:
        return original(path if kwargs.get("dir_fd") is not None else scratch.to_change(path), *args, **kwargs)

    def move(original: Function, src: Any, dst: Any, **kwargs: Any) -> Any:
        return original(src, dst, **kwargs) if kwargs else original(scratch.to_change(src), scratch.to_change(dst))

    def touch_up(original: Function, path: Any, *args: Any, **kwargs: Any) -> Any:
        # A folder is not worth copying for its mode, owner or date.
        return None if scratch.folder and _is_folder(path) else change(original, path, *args, **kwargs)

    for name in filter(vars(os).get, ("remove", "unlink", "rmdir", "truncate", "setxattr")):
        patch(os, name)(change)
    for name in ("rename", "replace", "link"):
        patch(os, name)(move)
    for name in filter(vars(os).get, ("chmod", "chown", "utime")):
        patch(os, name)(touch_up)

    @patch(os, "symlink")
    def symlink(original: Function, src: Any, dst: Any, *args: Any, **kwargs: Any) -> Any:
        # A link to the real file would be a way out of the copy.
        target = scratch.to_change(Path(os.fsdecode(dst)).parent / os.fsdecode(src)) if scratch.folder else src
        return original(target, scratch.to_change(dst), *args, **kwargs)

    @patch(os, "mkdir")
    def mkdir(original: Function, path: Any, *args: Any, **kwargs: Any) -> Any:
        is_there = _is_folder(path)
        return original(scratch.to_read(path), *args, **kwargs) if is_there else change(original, path, *args, **kwargs)

    # `rmtree` would otherwise name each file by its folder's descriptor, which says nothing of its path.
    vars(shutil).update(_use_fd_functions=False, _rmtree_impl=vars(shutil)["_rmtree_unsafe"])


def _patch_reading() -> None:
    real_scandir = os.scandir

    def read(original: Function, path: Any, *args: Any, **kwargs: Any) -> Any:
        return original(path if kwargs.get("dir_fd") is not None else scratch.to_read(path), *args, **kwargs)

    for name in filter(vars(os).get, ("stat", "lstat", "access", "chdir", "listxattr", "getxattr")):
        patch(os, name)(read)

    @patch(os, "listdir")
    def listdir(original: Function, path: Any = ".") -> Any:
        entries = scratch.entries(real_scandir, path)
        return original(scratch.to_read(path)) if entries is None else [entry.name for entry in entries]

    @patch(os, "scandir")
    def scandir(original: Function, path: Any = ".") -> Any:
        entries = scratch.entries(real_scandir, path)
        return original(scratch.to_read(path)) if entries is None else _Listing(entries)


class _Listing:
    """What `os.scandir` gives: an iterator that can stand in a `with`."""

    def __init__(self, entries: list[os.DirEntry[str]]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Iterator[os.DirEntry[str]]:
        return self

    def __next__(self) -> os.DirEntry[str]:
        return next(self._entries)

    def __enter__(self) -> Self:
        return self

    def close(self, *_: object) -> None:
        pass

    __exit__ = close


def _absolute(path: Any) -> str | None:
    """None for a descriptor."""
    return os.path.abspath(os.fsdecode(path)) if isinstance(path, str | bytes | os.PathLike) else None  # noqa: PTH100


def _path_behind(descriptor: int) -> str | None:
    """None unless it is open for writing. The number of one that was closed may stand for something else by now."""
    with contextlib.suppress(KeyError, OSError):
        path, opened = _descriptors[descriptor]
        return path if os.path.samestat(os.fstat(descriptor), opened) else None
    return None


def _is_folder(path: Any) -> bool:
    return (real := _absolute(path)) is not None and Path(real).is_dir()


# SQLite, and dbm beneath `shelve`, open their files in C.


def guard_dbm(dbm: Any) -> None:
    @patch(dbm, "open")
    def open_database(original: Function, file: Any, flag: str = "r", *args: Any, **kwargs: Any) -> Any:
        name = os.fsdecode(file)
        _held_by_c.add(name)
        if scratch.folder:
            name, *_ = (scratch.to_change(name + suffix) for suffix in ("", ".db", ".dat", ".dir", ".bak", ".pag"))
        elif flag != "r":
            require(Request("file", "", name))
        return original(name, flag, *args, **kwargs)


def guard_sqlite(dbapi: Any) -> None:
    @patch(dbapi, "connect")
    def connect(original: Function, database: Any, *args: Any, **kwargs: Any) -> Any:
        file = _database_file(database)
        if file and scratch.folder:
            for suffix in ("-wal", "-journal"):
                scratch.to_change(file + suffix)
            file, name = scratch.to_change(file), os.fsdecode(database)
            database = f"{Path(file).as_uri()}?{urlsplit(name).query}" if name.startswith("file:") else file
        # A statement is authorized as it is prepared, so one from the cache would not be.
        connection = original(database, *args[:5], **kwargs | {"cached_statements": 0})
        connection.set_authorizer(_Authorizer(file))
        return connection


class _Authorizer:
    """Asks the gate before a statement changes a database. Its connection is all that keeps it alive."""

    def __init__(self, file: str | None) -> None:
        self._file = file
        self._attached: str | None = None
        self._allowed: object = None
        if file:
            _databases.add(self)

    def __call__(self, action: int, name: str | None, _: object, database: str | None, __: object) -> int:
        if action == _SQL_ATTACH:
            # An attached file has no scratch copy, and SQLite does not tell a name that is given as a parameter.
            self._attached = ("ATTACH ?" if name is None else _database_file(name)) or self._attached
        # A query on `json_each` or a full-text index seems to update the schema. A real change to it has its own code.
        if action not in _SQL_CHANGES or database == "temp" or name == "sqlite_master":
            return _SQL_OK
        if action == _SQL_ALTER:
            database = name
        file = self._file if database == "main" else self._attached
        if file and not scratch.holds(file) and self._allowed != (file, scope.get(), scratch.folder):
            try:
                require(Request("file", "", file))
            except HeldBackError:
                return _SQL_DENY
            self._allowed = file, scope.get(), scratch.folder
        return _SQL_OK


def _database_file(database: Any) -> str | None:
    """None for a database in memory."""
    name = os.fsdecode(database)
    if name.startswith("file:"):
        name = "" if "mode=memory" in name else re.sub(r"^/(?=\w:)", "", unquote(urlsplit(name).path))
    return None if name in ("", ":memory:") else _absolute(name)
