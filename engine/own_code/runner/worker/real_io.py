"""Waiting for sockets and child processes. While one of them owes a reply, the clock goes at the real pace."""

import contextlib
import os
import selectors
import socket
import stat
import subprocess
import sys
import time
import weakref
from time import monotonic, sleep
from typing import Any

from . import user_code
from .patching import Function, patch
from .scope import RunningCall
from .virtual_time import scheduler

# Real seconds that a program may need before it serves.
STARTING_SECONDS = 10

# By when, on the real clock, each program that the user's own code started is taken to be ready.
_starting: dict["subprocess.Popen[Any]", float] = {}
_children: list["subprocess.Popen[Any]"] = []
_inherited: set["subprocess.Popen[Any]"] = set()
# Sockets that have sent something, and heard nothing since. A connection that is merely kept alive is not among them.
# By descriptor, and weakly, since the number of one that is dropped goes to the next.
_awaiting_reply: weakref.WeakValueDictionary[int, socket.socket] = weakref.WeakValueDictionary()
# The connections of unknown clients, with the call that made each. Their servers may speak at any time.
conversations: dict[int, RunningCall] = {}
# An open MCP session's server says nothing between requests, so its pipes are no reason to wait.
quiet_servers: set[object] = set()
own_ports: set[int] = set()


def without_own_port(url: str) -> str:
    """An agent that starts a pretend service in its own process gets another port each time, for the same request."""
    for port in own_ports:
        url = url.replace(f":{port}/", ":0/", 1)
    return url


def kill_children() -> None:
    for child in _children:
        if child.returncode is None and child not in _inherited:
            with contextlib.suppress(OSError):
                child.kill()
    _children.clear()
    _starting.clear()


def has_children() -> bool:
    started_by_multiprocessing = getattr(sys.modules.get("multiprocessing.process"), "_children", ())
    return bool(started_by_multiprocessing) or any(child.returncode is None for child in _children)


def disown_children() -> None:
    """In a forked run: a program that the import started has to serve the later runs too."""
    _inherited.update(_children)


def install() -> None:
    for name in ("SelectSelector", "PollSelector", "EpollSelector", "KqueueSelector"):
        if hasattr(selectors, name):
            patch(getattr(selectors, name), "select")(_select)
    for name in ("send", "sendall", "sendmsg"):
        if hasattr(socket.socket, name):
            patch(socket.socket, name)(_send)
    for name in ("recv", "recv_into", "close"):
        patch(socket.socket, name)(_settled)
    for name in ("wait", "communicate"):
        patch(subprocess.Popen, name)(_in_real_time)
    for name in ("waitpid", "waitid"):
        if hasattr(os, name) and hasattr(os, "WNOHANG"):
            patch(os, name)(_wait_for_child)

    @patch(socket.socket, "listen")
    def listen(original: Function, sock: socket.socket, *args: int) -> None:
        original(sock, *args)
        if sock.family in (socket.AF_INET, socket.AF_INET6):
            own_ports.add(sock.getsockname()[1])

    @patch(subprocess.Popen, "__init__")
    def start_child(original: Function, child: "subprocess.Popen[Any]", *args: Any, **kwargs: Any) -> None:
        original(child, *args, **kwargs)
        _children.append(child)
        if user_code.is_called_by_user(sys._getframe()):
            _starting[child] = monotonic() + STARTING_SECONDS

    @patch(time, "sleep")
    def wait_for_start(original: Function, seconds: float) -> None:
        """An agent that starts its server and then sleeps means the server to get that time."""
        if _starting and scheduler.this_thread.virtual and not scheduler.fault_met:
            ready = max((until for child, until in _starting.items() if child.poll() is None), default=0.0)
            sleep(max(0.0, min(seconds, ready - monotonic())))
        original(seconds)


def _select(original: Function, selector: selectors.BaseSelector, timeout: float | None = None) -> Any:
    if scheduler.this_thread.virtual and (timeout is None or timeout > 0):
        scheduler.wait(lambda: original(selector, 0), timeout, lambda: _expects_io(selector))
        timeout = 0
    events = original(selector, timeout)
    for key, event in events:
        if event & selectors.EVENT_READ:
            _awaiting_reply.pop(key.fd, None)
    return events


def _expects_io(selector: selectors.BaseSelector) -> bool:
    return any(
        key.events & selectors.EVENT_WRITE or may_speak(key.fd) or (hears_pipes() and not _is_socket(key.fd))
        for key in list(selector.get_map().values())
    )


def hears_pipes() -> bool:
    return has_children() and not quiet_servers


def may_speak(descriptor: int) -> bool:
    call = conversations.get(descriptor)
    is_in_conversation = call is not None and bool(call.tools) and not (call.is_over or scheduler.fault_met)
    return is_in_conversation or descriptor in _awaiting_reply


def _is_socket(descriptor: int) -> bool:
    try:
        return stat.S_ISSOCK(os.fstat(descriptor).st_mode)
    except OSError:
        return True  # On Windows, where only sockets can be selected, they have no status.


def note_sent(sock: socket.socket, data: Any) -> None:
    # A lone zero is how asyncio wakes its own loop.
    if data != b"\0" and sock.type == socket.SOCK_STREAM and not scheduler.holds:
        _awaiting_reply[sock.fileno()] = sock


def note_settled(sock: socket.socket) -> None:
    _awaiting_reply.pop(sock.fileno(), None)


def _send(original: Function, sock: socket.socket, data: Any, *args: Any) -> Any:
    note_sent(sock, data)
    return original(sock, data, *args)


def _settled(original: Function, sock: socket.socket, *args: Any, **kwargs: Any) -> Any:
    note_settled(sock)
    return original(sock, *args, **kwargs)


def _in_real_time(original: Function, *args: Any, **kwargs: Any) -> Any:
    with scheduler.real_time():
        return original(*args, **kwargs)


def _wait_for_child(original: Function, *arguments: int) -> Any:
    """asyncio may wait for a child process on a thread of its own, which would otherwise never hand over."""
    *which, options = arguments
    if options & os.WNOHANG or not scheduler.this_thread.virtual:
        return original(*arguments)
    ended: list[object] = []

    def has_ended() -> bool:
        try:
            if not ended and (status := original(*which, options | os.WNOHANG)) and status[0]:
                ended.append(status)
        except ChildProcessError:
            return True
        return bool(ended)

    scheduler.wait(has_ended, None, lambda: not quiet_servers)
    return ended[0] if ended else original(*arguments)
