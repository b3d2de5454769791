"""Reads an upload in a process of its own, so that no file can exhaust or stall the server that others are using."""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from ..importing import ReadOptions, limits
from ..text import say
from .upload import Reading, read_upload, refused

SECONDS_BETWEEN_LOOKS = 0.1
OUT_OF_MEMORY = 3

_SLOTS = threading.BoundedSemaphore(limits.MOST_READ_AT_ONCE)


def read_isolated(name: str, content: bytes, options: ReadOptions) -> Reading:
    """As `read_upload`. Whatever becomes of the worker, the answer is an upload or a sentence."""
    if not _SLOTS.acquire(timeout=limits.MAX_WAIT_SECONDS):
        return refused(name, say("importing.worker.busy"))
    try:
        reply, problem = _ask_worker(pickle.dumps((name, content, options)))
    except OSError:
        reply, problem = b"", "died"
    finally:
        _SLOTS.release()
    if problem:
        figures = {"megabytes": limits.MAX_MEMORY_MEGABYTES, "seconds": limits.MAX_READING_SECONDS}
        return refused(name, say(f"importing.worker.{problem}", **figures))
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
    deadline = time.monotonic() + limits.MAX_READING_SECONDS
    while not finished.wait(SECONDS_BETWEEN_LOOKS):
        too_large = _resident_bytes(worker.pid) > limits.MAX_MEMORY_MEGABYTES * 1_000_000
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
