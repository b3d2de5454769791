"""The worker's side of the gate. Nothing leaves until the parent has said that it may.

A known client asks through `attempt`, and may be told to fail or be given a recorded reply. Beneath the clients, every
socket and program asks through `require`, so a client that we have never heard of is stopped too.
"""

import contextlib
import math
import os
import re
import socket
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from . import user_code
from .messages import (
    AttemptEnded,
    AttemptSent,
    AttemptStarted,
    ErrorKind,
    Instruction,
    MayItLeave,
    OtherProcess,
    Reply,
    Request,
    Sender,
    as_text,
)
from .parent import parent
from .patching import Function, patch
from .real_io import conversations, own_ports
from .scope import is_sending, scope, sender, sending
from .virtual_time import scheduler

# How one client reports a refused connection and a timeout.
Errors = dict[ErrorKind, Callable[[], BaseException]]

_PROGRAM_EVENTS = frozenset({"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.startfile"})
# The files and programs of these are their own housekeeping, and count as outside the tool that they serve.
_HOUSEKEEPERS = frozenset({"importlib", "logging", "platform", "ctypes", "uuid"})
_REQUEST_LINE = re.compile(rb"([A-Z-]{3,20}) (\S+) HTTP/1")
_TLS_RECORD = re.compile(rb"[\x14-\x17]\x03")
_LOOPBACK = ("127.0.0.1", "::1", "0.0.0.0", "localhost")

# The descriptors of connections that a known client made, and the names that were looked up for each address.
_kept_alive: set[int] = set()
_host_names: dict[str, str] = {}


class HeldBackError(PermissionError):
    def __init__(self, reason: str = "held back, because the agent is being checked") -> None:
        super().__init__(reason)


class Connections:
    # Libraries keep a real connection for later, and an async one is of no use once its event loop has closed.
    tied_to_a_loop = False
    mcp_over_http = False
    # One that an unknown client keeps, such as a database's, cannot be shared between forks.
    may_be_open = False
    # Those that went through the HTTP adapter, which counts them if it really sends them.
    mcp_requests = 0


def is_watched() -> bool:
    return not is_sending() and parent.is_listening


# Requests that can be failed and replayed.


def attempt(request: Request, errors: Errors, send: Callable[[], Reply]) -> Reply:
    with _reported(request) as (number, instruction):
        if instruction.delay != 0:
            time.sleep(math.inf if instruction.delay is None else instruction.delay)
        if _is_to_be_sent(number, instruction, errors):
            with sending(), scheduler.holding(), scheduler.real_time():
                instruction.reply = send()
        assert instruction.reply
        return instruction.reply


async def attempt_async(request: Request, errors: Errors, send: Callable[[], Awaitable[Reply]]) -> Reply:
    import asyncio  # Only an agent that uses it pays for the import.

    with _reported(request) as (number, instruction):
        await (asyncio.Future() if instruction.delay is None else asyncio.sleep(instruction.delay))
        if _is_to_be_sent(number, instruction, errors):
            with sending_async():
                instruction.reply = await send()
        assert instruction.reply
        return instruction.reply


@contextlib.contextmanager
def sending_async() -> Iterator[None]:
    Connections.tied_to_a_loop = True
    with sending(), scheduler.holding():
        yield


@contextlib.contextmanager
def _reported(request: Request) -> Iterator[tuple[int, Instruction]]:
    number = next(parent.ids)
    caller = user_code.caller_of(request, scope.get().started_in)
    instruction = parent.ask(AttemptStarted(number, request, sender(), caller))
    if instruction.is_fault:
        scheduler.fault_met = True
        user_code.note_failure(request)
    try:
        yield number, instruction
    except BaseException as error:
        parent.tell(AttemptEnded(number, error=type(error).__name__))
        raise
    parent.tell(AttemptEnded(number, reply=instruction.reply if instruction.may_leave else None))


def _is_to_be_sent(number: int, instruction: Instruction, errors: Errors) -> bool:
    if instruction.error == "bug":
        raise KeyError("a field that the code expects is missing")
    if instruction.error:
        raise errors[instruction.error]()
    if instruction.may_leave:
        parent.tell(AttemptSent(number))
    elif instruction.reply is None:
        raise HeldBackError
    return instruction.may_leave


# All else, which either happens or does not.


def require(request: Request, *, continues: bool = False) -> None:
    """Raises HeldBackError, unless the gate lets it out."""
    if not is_watched():
        return
    is_housekeeping = request.client in ("file", "program") and user_code.is_called_from(_HOUSEKEEPERS)
    if not parent.ask(MayItLeave(request, Sender() if is_housekeeping else sender(), continues)).may_leave:
        scheduler.fault_met = True  # It explains a wait that never ends, as a fault does.
        raise HeldBackError
    Connections.may_be_open |= request.client == "socket"


def traffic_to(host: object, port: object = None) -> Request:
    name = _host_names.get(str(host), str(host))
    name = f"[{name}]" if ":" in name else name
    return Request("socket", "", f"//{name}:{port}" if port else f"//{name}", address=str(host))


def install() -> None:
    sys.addaudithook(_audit)
    # Sending on a socket that is connected raises no audit event.
    for name in ("send", "sendall", "sendfile"):
        patch(socket.socket, name)(_send)

    @patch(socket, "getaddrinfo")
    def getaddrinfo(original: Function, host: str | bytes | None, *args: Any, **kwargs: Any) -> Any:
        found = original(host, *args, **kwargs)
        _host_names.update({entry[4][0]: os.fsdecode(host) for entry in found} if host else {})
        return found


def guard_tls(ssl: Any) -> None:
    """A TLS socket does not send through the plain socket's methods."""
    for name in ("send", "write"):
        patch(ssl.SSLSocket, name)(_send)


def guard_multiprocessing(process: Any) -> None:
    """Such a process runs the user's functions out of our sight."""

    @patch(process.BaseProcess, "start")
    def start(original: Function, child: object) -> None:
        require(Request("program", "", "multiprocessing"))
        if parent.is_listening:
            parent.tell(OtherProcess())
        with sending():  # Since Python 3.14, it is started through a server's socket.
            original(child)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "socket.connect":
        connecting(*arguments)
    elif event in ("socket.sendto", "socket.sendmsg"):
        sending_on(arguments[0], b"", arguments[1])
    elif event in ("os.fork", "os.forkpty"):
        require(Request("program", "", "fork"))
    elif event in _PROGRAM_EVENTS:
        require(Request("program", "MCP" if user_code.is_called_from({"mcp"}) else "", _program_name(arguments)))


def _program_name(arguments: tuple[Any, ...]) -> str:
    """Without its arguments and variables, which may hold a key. `os.system("")` names no program but the shell."""
    command = next((os.fsdecode(each) for each in arguments if isinstance(each, str | bytes | os.PathLike)), "")
    program = next((word for word in command.split() if "=" not in word), "shell")
    return re.split(r"[\\/]", program)[-1].strip("'\"")


def _send(original: Function, sock: socket.socket, data: Any, *args: Any, **kwargs: Any) -> Any:
    sending_on(sock, data, None)
    return original(sock, data, *args, **kwargs)


def connecting(sock: socket.socket, address: Any) -> None:
    _kept_alive.discard(sock.fileno())
    conversations.pop(sock.fileno(), None)
    if sock.type == socket.SOCK_DGRAM:
        return  # Nothing is sent yet.
    if is_sending():
        _kept_alive.add(sock.fileno())
    elif not _is_own(address):
        require(_traffic(address))
        conversations[sock.fileno()] = scope.get().call


def sending_on(sock: socket.socket, data: Any, address: Any) -> None:
    if not is_watched():
        return
    is_stream = sock.type == socket.SOCK_STREAM
    try:
        # On Windows a datagram's socket has no name of its own until it has sent.
        address, local = address or sock.getpeername(), sock.getsockname() if is_stream else None
    except OSError:
        return  # It is not connected, as sending will say.
    # One end of a pair has no name. A server in this process may answer those who call it.
    if not address or (is_stream and (_is_own(address) or (isinstance(local, tuple) and local[1] in own_ports))):
        return
    traffic = _traffic(address)
    line = _REQUEST_LINE.match(data) if isinstance(data, bytes | bytearray | memoryview) else None
    if line:
        path = re.sub(r"^\w+://[^/]*", "", as_text(bytes(line[2])))
        require(Request("http", as_text(bytes(line[1])), f"http:{traffic.url}{path}", address=traffic.address))
        _kept_alive.discard(sock.fileno())  # Whoever wrote that is no known client.
    elif not (is_stream and _is_clients_upkeep(sock, data)):
        require(traffic, continues=is_stream)


def _is_clients_upkeep(sock: socket.socket, data: Any) -> bool:
    """Between requests, a known client still answers pings, and says goodbye in TLS."""
    is_tls_record = isinstance(data, bytes | bytearray | memoryview) and _TLS_RECORD.match(data) is not None
    return sock.fileno() in _kept_alive and (is_tls_record or not user_code.is_called_by_user(sys._getframe()))


def _is_own(address: Any) -> bool:
    """What a server in this very process does with a message goes through the gate in its turn."""
    return isinstance(address, tuple) and address[0] in _LOOPBACK and address[1] in own_ports


def _traffic(address: Any) -> Request:
    return traffic_to(*address[:2]) if isinstance(address, tuple) else Request("socket", "", os.fsdecode(address))
