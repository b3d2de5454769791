"""Runs a lesson's code in a process of its own, so that it cannot print into, hang or change the server."""

import os
import subprocess
import sys
import tempfile
import threading
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..text import Language, Message, redact, say
from .file_format import Snippet

MOST_SECONDS = 15
MOST_OUTPUT_BYTES = 20_000

_HERE = Path(__file__).parent
_ONE_AT_A_TIME = threading.Lock()


class Printout(NamedTuple):
    """`problem` says why the code did not run to its end."""

    text: str
    problem: Message | None


def run_snippet(snippet: Snippet, language: Language) -> Printout:
    # A whole class asks for the same output at once. The first starts a process, and the rest get its result.
    with _ONE_AT_A_TIME:
        return _printout(snippet.translated(snippet.source, language))


@lru_cache(maxsize=256)
def _printout(source: str) -> Printout:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, "lesson.py").write_text(source, "utf-8")
        command = [sys.executable, "-P", "-u", str(_HERE / "fast_forward.py"), "lesson.py"]
        # `import engine` works in a checkout and in an installed package alike.
        paths = os.pathsep.join(filter(None, [str(_HERE.parents[1]), os.environ.get("PYTHONPATH")]))
        environment = os.environ | {"PYTHONPATH": paths, "PYTHONIOENCODING": "utf-8", "NO_COLOR": "1"}
        with Path(folder, "output").open("w+b") as output:
            process = subprocess.Popen(
                command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
            problem = _wait_for(process, output.fileno())
            output.seek(0)
            text = output.read(MOST_OUTPUT_BYTES).decode(errors="replace")
    return Printout(redact(text.replace("\r\n", "\n").rstrip()), problem)


def _wait_for(process: subprocess.Popen[bytes], output: int) -> Message | None:
    try:
        for _ in range(MOST_SECONDS * 10):
            try:
                status = process.wait(0.1)
            except subprocess.TimeoutExpired:
                status = None
            if os.fstat(output).st_size > MOST_OUTPUT_BYTES:
                return say("lessons.check.too_much_output", most=MOST_OUTPUT_BYTES)
            if status is not None:
                return say("lessons.check.code_failed") if status else None
        return say("lessons.check.too_slow", seconds=MOST_SECONDS)
    finally:
        process.kill()
        process.wait()
