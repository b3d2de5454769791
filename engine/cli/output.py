"""Printing. Users' text is never read as markup, and cannot steer the terminal."""

import errno
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..inputs import InputError
from ..text import Language, Message, printable, printable_json, render, say

# A pipe has no width, and rich's default of 80 would wrap every row.
PIPE_WIDTH = 160

_WRITE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


def print_json(data: object) -> None:
    print(printable_json(data))


def print_text(text: str = "", *, flush: bool = False) -> None:
    print(printable(text), flush=flush)


def print_messages(language: Language, *messages: Message | None) -> None:
    for message in filter(None, messages):
        print_text(render(message, language))


def print_or_save(text: str, output: Path | None, *, made_from: Path | None) -> None:
    """For `--output`, which exists because `>` in Windows PowerShell writes UTF-16."""
    if output is None:
        print_text(text)
        return
    try:
        if made_from and output.exists() and output.samefile(made_from):
            raise InputError(say("output.is_the_input", path=str(output)))
        output.write_text(printable(text) + "\n", "utf-8")
    except OSError as error:
        raise InputError(say("output.unwritable", path=str(output), reason=error.strerror)) from None


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    # Imported here, so that a command with no table starts sooner.
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(Text(printable(heading)), overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else printable(str(cell))) for cell in row))
    Console(width=None if sys.stdout and sys.stdout.isatty() else PIPE_WIDTH).print(table)


@contextmanager
def progress_bar() -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("", total=1)
        yield lambda share: bar.update(task, completed=share)


def print_aside(text: str) -> None:
    """On standard error, where it does not mix with the result."""
    print(printable(text), file=sys.stderr, flush=True)


def complain(problem: str) -> None:
    try:
        print_aside(f"Error: {problem}")
    except OSError:
        _discard(sys.stderr)


@contextmanager
def reporting_lost_output() -> Iterator[None]:
    """Turns a full disk behind `>` into a sentence, and a reader that has left (`| head`) into a quiet exit."""
    try:
        try:
            yield
        finally:
            # Short output is still in the buffer, and would fail only as Python exits.
            print(end="", flush=True)
    except OSError as error:
        if _reader_has_left(error):
            _discard(sys.stdout)
            sys.exit(1)
        if error.errno not in _WRITE_ERRORS or error.filename:
            raise
        _discard(sys.stdout)
        raise InputError(say("output.lost", reason=error.strerror)) from None


def _reader_has_left(error: OSError) -> bool:
    if error.errno != errno.EINVAL:
        return error.errno == errno.EPIPE
    # Windows says EINVAL of a closed pipe, and of much else. One more write tells which it was.
    try:
        os.write(sys.stdout.fileno(), b"\n")
    except OSError:
        return True
    return False


def _discard(stream: TextIO) -> None:
    """What could not be written stays in the buffer, and Python would try it again on the way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
