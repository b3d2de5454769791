"""The agent's terminal. `input()` gives the question, and what is printed may be the answer."""

import builtins
import contextlib
import io
import re
import sys
from collections import deque
from typing import Any, NoReturn

from .messages import Answered
from .parent import parent
from .patching import Function, patch
from .virtual_time import scheduler

# Only the latest writes are kept, since a loop may print without end.
MOST_WRITES = 50_000

# Colours, and the address in an object's `repr`, whose digits would pass for figures that the agent made up.
_NO_TEXT = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]| at 0x[0-9a-fA-F]+")


class ConversationOver(BaseException):
    """Not an Exception, which the `try` in a chat loop would catch."""


class _Screen(io.RawIOBase):
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self.written: deque[bytes] = deque(maxlen=MOST_WRITES)

    def write(self, data: Any) -> int:
        self.written.append(bytes(data))
        return len(self.written[-1])

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        """It stays open, since each wrapper that an agent puts around `sys.stdout.buffer` closes it in the end."""

    def stream(self) -> Any:
        return io.TextIOWrapper(self, "utf-8", "replace", write_through=True)

    def text(self) -> str:
        return _NO_TEXT.sub("", b"".join(self.written).decode(errors="replace")).replace("\r\n", "\n").strip()


class _Keyboard(io.RawIOBase):
    """For an agent that reads `sys.stdin` itself."""

    _typed = b""

    def readinto(self, buffer: Any) -> int:
        with contextlib.suppress(EOFError):
            self._typed = self._typed or f"{console.next_line()}\n".encode()
        taken, self._typed = self._typed[: len(buffer)], self._typed[len(buffer) :]
        buffer[: len(taken)] = taken
        return len(taken)

    def readall(self) -> bytes:
        return b"" if console.was_asked else self.readline()

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0


class Console:
    """`answer` is what had been printed when the agent came back for a second question."""

    def __init__(self) -> None:
        self._output, self._errors = _Screen(1), _Screen(2)
        self._question = ""
        self.has_keyboard, self.was_asked = True, False
        self.answer: str | None = None

    def install(self) -> None:
        self.reset()

        @patch(builtins, "input")
        def typed(_: Function, prompt: object = "") -> str:
            return self.next_line()

    def reset(self) -> None:
        """For a program that starts from its top, and may wrap or detach the streams once more."""
        sys.stdin = io.TextIOWrapper(io.BufferedReader(_Keyboard()), "utf-8")
        sys.stdout, sys.stderr = self._output.stream(), self._errors.stream()

    def begin(self, question: str) -> None:
        self.printed()
        self._output.written.clear()
        self._errors.written.clear()
        self._question, self.was_asked, self.answer = question, False, None

    def printed(self) -> str:
        with contextlib.suppress(Exception):
            sys.stdout.flush()
        return self._output.text()

    def last_complaint(self) -> str:
        return self._errors.text().rpartition("\n")[2]

    def need_keyboard(self) -> None:
        if not self.has_keyboard:
            scheduler.stop("keyboard")

    def next_line(self) -> str:
        self.need_keyboard()
        if not self._question:
            raise EOFError("input()")
        if not self.was_asked:
            self.was_asked = True
            return self._question
        if self.answer is not None:  # A bare `except:` has swallowed the end.
            parent.tell(Answered(self.answer))
            scheduler.stop("answered")
        self.answer = self.printed()
        raise ConversationOver


class NoPasswordError(EOFError):
    pass


def refuse_passwords(getpass: Any) -> None:
    """Or the question would be taken for a key."""

    @patch(getpass, "getpass")
    def refuse(_: Function, prompt: str = "", *args: object, **kwargs: object) -> NoReturn:
        console.need_keyboard()
        raise NoPasswordError(prompt)


console = Console()
