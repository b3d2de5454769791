"""The visitor's upload. It is read once, is theirs alone, and outlasts a change of page or a reload."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from streamlit.runtime.uploaded_file_manager import UploadedFile

from engine.fitting import Reading, Upload, read_isolated
from engine.importing import ReadOptions, shown

from .persistence import persist_in_memory

LONGEST_FILE_NAME = 80


@dataclass(slots=True)
class Request:
    """One reading of the file in the box. A click meanwhile starts a second run of the page, which waits for it."""

    options: ReadOptions = field(default_factory=ReadOptions)
    reading: Reading | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)
    id: str = field(default_factory=lambda: secrets.token_hex(4))


@dataclass
class Box:
    """A file that is refused leaves the last good `upload` in place."""

    upload: Upload | None = None
    request: Request = field(default_factory=Request)
    removals: int = 0

    @property
    def key(self) -> str:
        """Only a new key empties the box."""
        return f"upload-file-{self.removals}"

    def read_again(self, options: ReadOptions | None = None) -> None:
        self.request = Request(options or ReadOptions())

    def read(self, file: UploadedFile) -> Reading:
        request = self.request
        with request.lock:
            if request.reading is None:
                request.reading = read_isolated(shown(file.name, LONGEST_FILE_NAME), file.getvalue(), request.options)
        if request is self.request:
            self.upload = request.reading.upload or self.upload
        return request.reading


def _take_over(earlier: Box) -> None:
    box().upload = earlier.upload


box: Callable[[], Box] = persist_in_memory("upload-box", Box, _take_over)


def upload() -> Upload | None:
    return box().upload


def forget() -> None:
    current = box()
    current.upload, current.request = None, Request()
    current.removals += 1
