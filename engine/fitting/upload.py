"""What a page keeps of an uploaded file: as many tools and calls as a person would page through, and every figure.

The file is read in a process of its own, so that none can exhaust or stall the server that others are using.
"""

import contextlib
import gc
import os
import pickle
import secrets
import subprocess
import sys
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil

from ..importing import (
    LONGEST_NAME,
    Calls,
    ImportedCall,
    Layout,
    Question,
    ReadOptions,
    ToolSummary,
    UnreadTableError,
    digest,
    import_bytes,
    in_order,
    shown,
    summarise,
    summary_as_json,
)
from ..inputs import InputError
from ..text import Message, printable_json, say
from .scenario import Fit, fit_scenario

MOST_TOOLS, MOST_CALLS, MOST_RUNS, MOST_CALLS_OF_A_RUN = 200, 5_000, 100, 200
# A longer text is cut down, and so masked, at once. Masking the others waits until they are shown.
LONGEST_KEPT = 1_000

# What reading one upload may cost the server, how many are read at once, and how long another waits for its turn.
MAX_MEMORY_MEGABYTES = 1_000
MAX_READING_SECONDS = 120
MOST_READ_AT_ONCE = 2
MAX_WAIT_SECONDS = 60
SECONDS_BETWEEN_LOOKS = 0.1
OUT_OF_MEMORY = 3

_SLOTS = threading.BoundedSemaphore(MOST_READ_AT_ONCE)


@dataclass(slots=True)
class Excerpt:
    """The first calls, and the first failed ones, of the whole file or of the trace `id`."""

    id: str
    count: int
    failures: int
    calls: list[ImportedCall]
    failed: list[ImportedCall]


@dataclass(slots=True)
class Upload:
    """`runs` and `tools` are those with the most failures. The summary has all `tool_count` tools."""

    name: str
    notes: list[Message]
    whole: Excerpt
    runs: list[Excerpt]
    tools: list[ToolSummary]
    tool_count: int
    packed_summary: bytes
    fit: Fit
    id: str = field(default_factory=lambda: secrets.token_hex(4))

    def summary_json(self) -> str:
        return zlib.decompress(self.packed_summary).decode()


@dataclass(slots=True)
class Reading:
    """An upload or a refusal. If the file is a table, `layout` says how its columns were understood."""

    upload: Upload | None = None
    refusal: Message | None = None
    layout: Layout | None = None

    @property
    def question(self) -> Question | None:
        return self.layout.question if self.layout else None


def read_upload(name: str, content: bytes, options: ReadOptions) -> Reading:
    try:
        imported = import_bytes(content, options)
    except InputError as error:
        return _refused(name, error.message, error.layout if isinstance(error, UnreadTableError) else None)
    calls, tools = imported.calls, summarise(imported.calls)
    upload = Upload(
        name,
        imported.notes,
        whole=_excerpt("", calls, MOST_CALLS),
        runs=worst_runs(calls),
        tools=[tool.without_calls() for tool in tools[:MOST_TOOLS]],
        tool_count=len(tools),
        packed_summary=zlib.compress(printable_json(summary_as_json(tools, imported.notes)).encode()),
        fit=fit_scenario(tools),
    )
    return Reading(upload, layout=imported.layout)


def _refused(name: str, problem: Message, layout: Layout | None = None) -> Reading:
    return Reading(refusal=say("input.at", key=name, problem=problem), layout=layout)


def worst_runs(calls: Calls) -> list[Excerpt]:
    """Nothing if the file is one trace, or names none."""
    if calls.run.min() == calls.run.max():
        return []
    ids, first = np.unique(calls.run, return_index=True)
    failures = np.bincount(np.searchsorted(ids, calls.run[calls.failed]), minlength=len(ids))
    runs = (calls.take(calls.run == ids[place]) for place in np.lexsort((first, -failures))[:MOST_RUNS])
    return [_excerpt(shown(run[0].run, LONGEST_NAME), run, MOST_CALLS_OF_A_RUN) for run in runs]


def _excerpt(run: str, calls: Calls, most: int) -> Excerpt:
    order = in_order(calls)
    failed = order[calls.failed[order]]
    first, first_failed = ([_small(call) for call in calls.take(places[:most])] for places in (order, failed))
    return Excerpt(run, len(calls), len(failed), first, first_failed)


def _small(call: ImportedCall) -> ImportedCall:
    call.args, call.result = (
        value if len(str(value)) <= LONGEST_KEPT else digest(value) for value in (call.args, call.result)
    )
    return call


def read_isolated(name: str, content: bytes, options: ReadOptions) -> Reading:
    """As `read_upload`. Whatever becomes of the worker, the answer is an upload or a sentence."""
    if not _SLOTS.acquire(timeout=MAX_WAIT_SECONDS):
        return _refused(name, say("importing.worker.busy"))
    try:
        reply, problem = _ask_worker(pickle.dumps((name, content, options)))
    except OSError:
        reply, problem = b"", "died"
    finally:
        _SLOTS.release()
    if problem:
        figures = {"megabytes": MAX_MEMORY_MEGABYTES, "seconds": MAX_READING_SECONDS}
        return _refused(name, say(f"importing.worker.{problem}", **figures))
    # Our own worker wrote this. The visitor's bytes are only ever text inside it.
    reading: Reading = pickle.loads(reply)
    return reading


def serve() -> None:
    """The worker: one request on standard input, and its reply on standard output."""
    # Reading makes millions of objects and no cycles, and the process ends soon.
    gc.disable()
    try:
        pickle.dump(read_upload(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
    except MemoryError:
        sys.exit(OUT_OF_MEMORY)


def _ask_worker(request: bytes) -> tuple[bytes, str | None]:
    # Not multiprocessing: a fork is unsafe among a server's threads, and a spawn would run the page's script again.
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    package_root = str(Path(__file__).parents[__name__.count(".")])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([*filter(None, sys.path), package_root])}
    pipes, finished = subprocess.PIPE, threading.Event()
    with subprocess.Popen(command, stdin=pipes, stdout=pipes, env=environment) as worker, ThreadPoolExecutor() as pool:
        exceeded = pool.submit(_watch, worker, finished)
        try:
            reply, _ = worker.communicate(request)
        finally:
            finished.set()
    endings = {0: None, OUT_OF_MEMORY: "memory"}
    return reply, exceeded.result() or endings.get(worker.returncode, "died")


def _watch(worker: "subprocess.Popen[bytes]", finished: threading.Event) -> str | None:
    """Ends the worker if it passes a limit, and says which. Only Linux would enforce a memory limit for us."""
    deadline = time.monotonic() + MAX_READING_SECONDS
    while not finished.wait(SECONDS_BETWEEN_LOOKS):
        too_large = _resident_bytes(worker.pid) > MAX_MEMORY_MEGABYTES * 1_000_000
        if too_large or time.monotonic() > deadline:
            worker.kill()
            return "memory" if too_large else "time"
    return None


def _resident_bytes(pid: int) -> int:
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        # On Windows a virtual environment's python.exe only starts the real one, which ends with it.
        family = [process, *process.children()] if psutil.WINDOWS else [process]
        return sum(member.memory_info().rss for member in family)
    return 0
