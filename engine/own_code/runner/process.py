"""The worker process, seen from its parent."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO

from ...inputs import InputError
from ...text import say
from .worker import messages
from .worker.messages import Ready, Timed

OLDEST_PYTHON = [3, 11]
START_SECONDS = 60
# The worker sees its input close, and ends the programs that the agent started before it ends itself.
LEAVING_SECONDS = 1
# What `receive` gives when it has waited in vain.
SILENCE = Timed(0.0, None)

_SCRIPT = Path(__file__).parent / "worker" / "launch.py"


class WorkerProcess:
    def __init__(self, python: str) -> None:
        # A fixed hash seed keeps the order of a set, and so a run, the same from one worker to the next.
        environment = {"PYTHONHASHSEED": "0", **os.environ, "PYTHONIOENCODING": "utf-8"}
        if ((folder := Path(python).absolute().parent) / "conda-meta").is_dir():
            # Conda on Windows, whose libraries find their DLLs only as `conda activate` would have it.
            folders = (folder, folder / "Library" / "bin", folder / "Scripts", os.environ.get("PATH", ""))
            environment["PATH"] = os.pathsep.join(map(str, folders))
        try:
            self._process = subprocess.Popen(
                [python, str(_SCRIPT)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=environment,
                start_new_session=True,
            )
        except OSError:
            raise InputError(say("check.problem.python", python=python)) from None
        assert self._process.stdin and self._process.stdout
        self._input = self._process.stdin
        self.scratch = tempfile.TemporaryDirectory(prefix="resilience-scratch-", ignore_cleanup_errors=True)
        self._inbox: queue.SimpleQueue[Timed | None] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=(self._process.stdout,), daemon=True).start()
        greeting = self.receive(START_SECONDS)
        if not (greeting and isinstance(greeting.message, Ready) and greeting.message.version >= OLDEST_PYTHON):
            self.close()
            raise InputError(say("check.problem.python", python=python))

    def send(self, message: object) -> None:
        with contextlib.suppress(OSError):  # It has gone, as the next `receive` will tell.
            messages.write(self._input, message)

    def receive(self, patience: float) -> Timed | None:
        """None once it has gone. It waits for `patience` real seconds."""
        try:
            return self._inbox.get(timeout=patience)
        except queue.Empty:
            return SILENCE

    def close(self) -> None:
        try:
            with contextlib.suppress(OSError):
                self._input.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(LEAVING_SECONDS)
        finally:
            if sys.platform != "win32":
                with contextlib.suppress(OSError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            elif self._process.poll() is None:
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(self._process.pid)], capture_output=True)
            self._process.wait()
            self.scratch.cleanup()

    def _read(self, output: IO[bytes]) -> None:
        with output, contextlib.suppress(ValueError):
            while isinstance(message := messages.read(output), Timed):
                self._inbox.put(message)
        self._inbox.put(None)
