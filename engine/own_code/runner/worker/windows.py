"""Windows has its own event loop, and its own ways to files and processes. Here they join the clock and the gate."""

import functools
import os
import shutil
import socket
import sys
import weakref
from typing import Any

from . import real_io
from .files import scratch
from .guard import connecting, require, sending_on
from .messages import Request
from .patching import Function, patch
from .virtual_time import scheduler

_REGISTRY_CHANGES = frozenset({"winreg.CreateKey", "winreg.SetValue", "winreg.DeleteKey", "winreg.DeleteValue"})

# The futures of connecting and sending. A selector would be waiting for these sockets to become writable.
_outgoing: "weakref.WeakSet[Any]" = weakref.WeakSet()


def install() -> None:
    if sys.platform == "win32":
        import _winapi

        _end_children_with_this_process(_winapi.GetCurrentProcess())
        _guard_files(_winapi)
        sys.addaudithook(_audit)


def _end_children_with_this_process(process: int) -> None:
    """There are no process groups. A job holds all that is started from here on, and ends it when its holder ends."""
    import ctypes

    kernel = vars(ctypes)["WinDLL"]("kernel32")
    job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
    # A JOBOBJECT_EXTENDED_LIMIT_INFORMATION, the ninth class. Its flags follow two times of 64 bits each.
    limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()
    limits[4] = 0x2000  # JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
    kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
    kernel.AssignProcessToJobObject(job, ctypes.c_void_p(process))


def _guard_files(winapi: Any) -> None:
    """Since Python 3.12 these go straight to the system, past `open` and `os.stat`."""

    def look(original: Function, path: Any = None, **by_name: Any) -> Any:
        return original(scratch.to_read(by_name.popitem()[1] if by_name else path))

    for name in filter(vars(os.path).get, ("exists", "lexists", "isfile", "isdir", "islink")):
        patch(os.path, name)(look)

    def copy(_: Function, source: str, destination: str, *flags: object) -> None:
        shutil.copyfile(source, destination)
        shutil.copystat(source, destination)

    if hasattr(winapi, "CopyFile2"):
        patch(winapi, "CopyFile2")(copy)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _REGISTRY_CHANGES:
        require(Request("file", "", "the registry"))


def adapt_pipes(connection: Any) -> None:
    """`multiprocessing` and its pool of threads wait here. Elsewhere that goes through a selector."""

    def wait(original: Function, channels: Any, timeout: float | None = None) -> Any:
        if not scheduler.this_thread.virtual or (timeout is not None and timeout <= 0):
            return original(channels, timeout)
        ready: list[object] = []

        def has_news() -> bool:
            # What was found is kept, since looking uses up an empty message.
            ready.extend([] if ready else original(channels, 0))
            return bool(ready)

        scheduler.wait(has_news, timeout, real_io.hears_pipes)
        return ready

    if sys.platform == "win32":
        patch(connection, "wait")(wait)


# The event loop, which hands each operation to the system, and then waits for any of them to complete.


def adapt_proactor(windows_events: Any) -> None:
    proactor_class = windows_events.IocpProactor

    @patch(proactor_class, "select")
    def select(original: Function, proactor: Any, timeout: float | None = None) -> Any:
        if scheduler.this_thread.virtual and (timeout is None or timeout > 0):
            has_news = functools.partial(_has_news, proactor, windows_events._overlapped)
            scheduler.wait(has_news, timeout, lambda: _expects_io(proactor))
            timeout = 0
        return original(proactor, timeout)

    @patch(proactor_class, "connect")
    def connect(original: Function, proactor: object, sock: socket.socket, address: Any) -> Any:
        connecting(sock, address)
        return _noted(original(proactor, sock, address))

    @patch(proactor_class, "connect_pipe")
    def connect_pipe(original: Function, proactor: object, address: str) -> Any:
        require(Request("socket", "", address))
        return original(proactor, address)

    @patch(proactor_class, "sendto")
    def sendto(original: Function, proactor: object, sock: Any, data: Any, flags: int = 0, addr: Any = None) -> Any:
        sending_on(sock, data, addr)
        return original(proactor, sock, data, flags, addr)

    for name in ("send", "sendfile"):
        patch(proactor_class, name)(_send)
    for name in ("recv", "recv_into"):
        patch(proactor_class, name)(_receive)


def _has_news(proactor: Any, overlapped: Any) -> bool:
    """Any thread may ask this, so a completion is put back for the loop's own thread to handle."""
    if proactor._results or proactor._loop._ready:
        return True
    completion = overlapped.GetQueuedCompletionStatus(proactor._iocp, 0)
    if completion:
        overlapped.PostQueuedCompletionStatus(proactor._iocp, *completion[1:])
    return bool(completion)


def _expects_io(proactor: Any) -> bool:
    """What is not a socket is a pipe, or a child process that is waited for."""
    return any(
        future in _outgoing
        or (real_io.may_speak(channel.fileno()) if isinstance(channel, socket.socket) else real_io.hears_pipes())
        for future, _, channel, _ in list(proactor._cache.values())
        if not future.done()
    )


def _send(original: Function, proactor: object, channel: Any, data: Any, *args: Any) -> Any:
    if isinstance(channel, socket.socket):
        sending_on(channel, data, None)
        real_io.note_sent(channel, data)
    return _noted(original(proactor, channel, data, *args))


def _receive(original: Function, proactor: object, channel: Any, *args: Any) -> Any:
    def heard(future: Any) -> None:
        if isinstance(channel, socket.socket) and not future.cancelled():
            real_io.note_settled(channel)

    future = original(proactor, channel, *args)
    future.add_done_callback(heard)
    return future


def _noted(future: Any) -> Any:
    _outgoing.add(future)
    return future
