"""What the worker and its parent tell each other. Each message is a dataclass, and travels as one line of JSON.

Bytes travel as Latin-1 text.
"""

import json
from dataclasses import dataclass, field
from typing import IO, Any, Literal

# `call` stands for a whole call of a tool whose own I/O is unknown. The last four have no reply that could be replayed.
Client = Literal["http", "ddgs", "mcp", "call", "socket", "sql", "file", "program"]
ErrorKind = Literal["connection", "timeout", "bug"]
# `blocked`: nothing can ever wake it. `stopped`: by the parent. `stuck`: out of real time. `died`: the process ended.
# `held_back`: a declared write was about to reach a database through a driver that cannot be refused in any other way.
# `keyboard`: it read one, and has none.
Ending = Literal["answered", "crashed", "blocked", "out_of_time", "stopped", "stuck", "died", "held_back", "keyboard"]


@dataclass(frozen=True)
class Place:
    """A line of the user's code. In a notebook it is counted within a `cell`, and code cells are counted from 1."""

    file: str
    line: int
    function: str
    cell: int = 0


@dataclass
class Request:
    """Anything that would leave the agent. A socket's `url` is `//host:port`, and `address` is that host in figures."""

    client: Client
    method: str
    url: str
    body: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    timeout: float | None = None
    address: str = ""


@dataclass
class Sender:
    """On whose behalf a request is made: a call of the last of `tools`, or a function in `--reads`, or neither."""

    call: int = 0
    tools: list[str] = field(default_factory=list)
    reads: bool = False
    is_background: bool = False
    stack: list[Place] = field(default_factory=list)


@dataclass
class Caller:
    """The code that makes a request. `libraries` are on its stack or started its task, and its clock says `date`.

    `called` is the one that the user's code called itself. `retried_in` is the library, or the user's `function()`,
    that sends a failed request again, if that can be seen.
    """

    libraries: list[str] = field(default_factory=list)
    called: str = ""
    is_async: bool = False
    retried_in: str = ""
    date: float = 0.0


@dataclass
class Reply:
    """`text` is the reply in readable form, where `body` is a pickle."""

    status: int = 200
    body: str = ""
    headers: list[tuple[str, str]] = field(default_factory=list)
    text: str | None = None

    @property
    def content(self) -> bytes:
        return self.body.encode("latin-1")


@dataclass
class Definition:
    """A tool's `def`. It `catches` errors if it has a `try`, itself or in a function of the user's that it calls."""

    place: Place
    catches: bool = False
    is_decorated: bool = False


# From the parent.


@dataclass
class Load:
    """`preload` names the libraries to import if the agent itself must be imported anew for each run."""

    file: str
    function: str
    question: str
    tools: list[str]
    writes: list[str]
    reads: list[str]
    fork: bool
    preload: list[str] | None
    limit: float
    scratch_folder: str
    is_first: bool
    offline: bool = False
    has_keyboard: bool = True


@dataclass
class Play:
    """`replayed` tools never run again, and `known` ones need no copy of their result."""

    is_first: bool
    seed: int | None
    known: list[str]
    replayed: list[str]
    horizon: float
    limit: float
    libraries: list[str]
    # The variables that the `libraries` may read as they are imported.
    environment: dict[str, str]
    # Seconds after which the same agent is asked once more.
    again_after: float | None = None


@dataclass
class Instruction:
    """Wait for `delay` seconds (None: for ever), then raise `error`, give `reply`, or really send if it `may_leave`."""

    delay: float | None = 0.0
    error: ErrorKind | None = None
    reply: Reply | None = None
    may_leave: bool = False
    is_fault: bool = False
    stop: bool = False


# From the worker, about its life.


@dataclass
class Ready:
    version: list[int]


@dataclass
class Loaded:
    """What the agent's code has shown so far. `offered` are the names of the tools that a framework has made.

    `called_as` is how we ask it, unless it is a script or a notebook.
    """

    tools: dict[str, Definition] = field(default_factory=dict)
    offered: list[str] = field(default_factory=list)
    defined: list[str] = field(default_factory=list)
    may_gain_tools: bool = False
    needs_question: bool = False
    ignores_question: bool = False
    called_as: str = ""
    preload: list[str] | None = None


@dataclass
class NoFunction:
    """The target cannot be asked, for a `reason` that is about `name`."""

    reason: Literal["no_function", "no_agent", "needs_arguments", "more_arguments", "no_notebook"]
    name: str
    defined: list[str]


@dataclass
class NoAdapter:
    module: str
    error: str


@dataclass
class Idle:
    pass


# From the worker, about a run.


@dataclass
class Started:
    pass


@dataclass
class CallStarted:
    id: int
    tools: list[str]
    arguments: dict[str, Any]
    stack: list[Place]


@dataclass
class CallEnded:
    """`changed` has what the gate is never asked about: SQL through a driver."""

    id: int
    error: str | None
    result: Reply | None
    changed: list[Client]
    text: str | None = None


@dataclass
class AttemptStarted:
    """A client's adapter waits for an Instruction."""

    id: int
    request: Request
    sender: Sender
    caller: Caller


@dataclass
class AttemptSent:
    id: int


@dataclass
class AttemptEnded:
    id: int
    error: str | None = None
    reply: Reply | None = None


@dataclass
class MayItLeave:
    """About what can be neither failed nor replayed. It `continues` traffic that has been counted already."""

    request: Request
    sender: Sender
    continues: bool = False


@dataclass
class ModelTurn:
    pass


@dataclass
class OtherProcess:
    pass


@dataclass
class Answered:
    text: str


@dataclass
class Ended:
    ending: Ending
    stack: list[Place] = field(default_factory=list)
    error: str | None = None
    error_message: str = ""
    # From the first run: what it imported, the variables that it set, and the code that it came to.
    libraries: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    loaded: Loaded | None = None


@dataclass
class AskedAgain:
    """One run has `ended`, and another begins with all that the agent remembers of it."""

    ended: Ended


@dataclass
class Timed:
    """The envelope of all that the worker says, with the virtual seconds since the run began."""

    time: float
    message: object


_TYPES = {name: value for name, value in globals().items() if hasattr(value, "__dataclass_fields__")}
# No key of a tool's arguments looks like this.
_TYPE_KEY = "\0type"


def as_text(data: bytes) -> str:
    return data.decode("latin-1")


def write(stream: IO[bytes], message: object) -> None:
    line = json.dumps(message, default=lambda value: {_TYPE_KEY: type(value).__name__, **vars(value)})
    stream.write(line.encode() + b"\n")
    stream.flush()


def read(stream: IO[bytes]) -> object:
    """None once the other side has gone."""
    line = stream.readline()
    return json.loads(line, object_hook=_typed) if line.endswith(b"\n") else None


def _typed(fields: dict[str, Any]) -> object:
    return _TYPES[fields.pop(_TYPE_KEY)](**fields) if _TYPE_KEY in fields else fields
