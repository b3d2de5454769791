"""Tells the user's files from libraries, finds the user's lines in a stack, and says what code makes a request."""

import functools
import inspect
import re
import sys
import sysconfig
import time
import traceback
from collections.abc import Collection, Iterable
from pathlib import Path
from types import FrameType, ModuleType

from .messages import Caller, Place, Request

_ENGINE = Path(__file__).resolve().parents[3]
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()
# `pip install --target` puts libraries in a folder of any name.
_WITH_LIBRARIES = {Path(folder).resolve() for folder in sys.path if any(Path(folder).glob("*.dist-info"))}
_CELL = re.compile(r"(.*\.ipynb)#(\d+)")

# The agent's own folder counts as the user's wherever it is.
agent_folders: set[Path] = set()


@functools.cache
def is_users(file: str) -> bool:
    if file.startswith("<"):
        return False
    path = Path(file).resolve()
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    others = {_ENGINE, _STANDARD_LIBRARY, *(_WITH_LIBRARIES - agent_folders)}
    return path.parent in agent_folders or not (installed or others & {*path.parents})


def is_users_own(module: ModuleType) -> bool:
    """Narrower than `is_users`: a library that is installed from a clone, or kept in the project, is still one."""
    file = Path(vars(module).get("__file__") or "")
    depth = module.__name__.count(".") + (file.stem == "__init__")
    return len(file.parents) > depth and file.parents[depth] in agent_folders


def is_called_by_user(frame: FrameType) -> bool:
    """Directly or through the standard library, and not through another library."""
    for each, _ in traceback.walk_stack(frame):
        name = package(each)
        if is_users(each.f_code.co_filename):
            return True
        if name not in sys.stdlib_module_names and name != __package__:
            break
    return False


def is_called_from(packages: Collection[str]) -> bool:
    """Whether one of them stands between here and the user's nearest line."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if is_users(frame.f_code.co_filename):
            break
        if package(frame) in packages:
            return True
    return False


def stack(frame: FrameType | None = None) -> list[Place]:
    """The user's lines that led here, outermost first."""
    return _places(traceback.walk_stack(frame or sys._getframe()))[::-1]


def raised_at(error: BaseException) -> list[Place]:
    if isinstance(error, SyntaxError) and error.filename:
        return [place(error.filename, error.lineno or 1, "")]
    return _places(traceback.walk_tb(error.__traceback__))


def cell_file(notebook: Path, number: int) -> str:
    """The name under which a notebook's cell is compiled."""
    return f"{notebook}#{number}"


def place(file: str, line: int, function: str) -> Place:
    cell = _CELL.fullmatch(file)
    return Place(cell[1], line, function, int(cell[2])) if cell else Place(file, line, function)


def package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _places(frames: Iterable[tuple[FrameType, int]]) -> list[Place]:
    return [
        place(frame.f_code.co_filename, line or frame.f_code.co_firstlineno, frame.f_code.co_name)
        for frame, line in frames
        if is_users(frame.f_code.co_filename)
    ]


# A request's libraries decide the fix that fits, and the layers that retry it show whether retries are stacked.

_OURS = f"{__package__}."
_STANDARD_CLIENTS = ("urllib", "http")
_ASYNC = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR

# The calls that were running when each request last failed.
_failed_in: dict[tuple[str, str], set[FrameType]] = {}


def caller_of(request: Request, started_in: Collection[str]) -> Caller:
    frames = _running()
    own = [frame for frame in frames if is_users(frame.f_code.co_filename)]
    is_async = any(frame.f_code.co_flags & _ASYNC for frame in own[:1] or frames)
    beneath = frames[: frames.index(own[0])] if own else []
    called = package(beneath[-1]) if beneath else ""
    around = list(dict.fromkeys([*libraries(frames), *sorted(started_in)]))
    return Caller(around, called, is_async, _retrying_layer(request, frames), time.time())


def libraries(frames: list[FrameType] | None = None) -> list[str]:
    """Those in `frames`, or else those that are running, innermost first."""
    packages = dict.fromkeys(package(each) for each in frames or _running() if not is_users(each.f_code.co_filename))
    return [name for name in packages if name not in sys.stdlib_module_names or name in _STANDARD_CLIENTS]


def note_failure(request: Request) -> None:
    _failed_in[request.url, request.body] = set(_running())


def _retrying_layer(request: Request, frames: list[FrameType]) -> str:
    """The innermost call that has been running since the request last failed is the one that sends it again."""
    earlier = _failed_in.get((request.url, request.body), ())
    frame = next((frame for frame in frames if frame in earlier), None)
    if frame is None:
        return ""
    if is_users(frame.f_code.co_filename):
        return f"{frame.f_code.co_name}()"
    # An event loop or a pool of threads only carries a retry that something else has asked for.
    return "" if package(frame) in sys.stdlib_module_names else package(frame)


def _running() -> list[FrameType]:
    """Innermost first, without the worker's own."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    return [frame for frame in frames if not str(frame.f_globals.get("__name__")).startswith(_OURS)]
