"""Tells the user's files from libraries, and finds the user's lines in a stack."""

import functools
import re
import sys
import sysconfig
import traceback
from collections.abc import Collection, Iterable
from pathlib import Path
from types import FrameType, ModuleType

from .messages import Place

_ENGINE = Path(__file__).resolve().parents[3]
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()
_CELL = re.compile(r"(.*\.ipynb)#(\d+)")

# The agent's own folder counts as the user's wherever it is.
agent_folders: set[Path] = set()


@functools.cache
def is_users(file: str) -> bool:
    if file.startswith("<"):
        return False
    path = Path(file).resolve()
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return path.parent in agent_folders or not (installed or {_ENGINE, _STANDARD_LIBRARY} & {*path.parents})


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
