"""What code makes a request: its libraries, which decide the fix that fits, and the layer that is retrying it."""

import inspect
import sys
import time
import traceback
from types import FrameType

from . import user_code
from .messages import Caller, Request

_OURS = f"{__package__}."
_STANDARD_CLIENTS = ("urllib", "http")
_ASYNC = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR

# The calls that were running when each request last failed.
_failed_in: dict[tuple[str, str], set[FrameType]] = {}


def caller_of(request: Request) -> Caller:
    frames = _running()
    own = [frame for frame in frames if _is_users(frame)]
    packages = dict.fromkeys(user_code.package(frame) for frame in frames if frame not in own)
    libraries = [name for name in packages if name not in sys.stdlib_module_names or name in _STANDARD_CLIENTS]
    is_async = any(frame.f_code.co_flags & _ASYNC for frame in own[:1] or frames)
    beneath = frames[: frames.index(own[0])] if own else []
    called = user_code.package(beneath[-1]) if beneath else ""
    return Caller(libraries, called, is_async, _retrying_layer(request, frames), time.time())


def note_failure(request: Request) -> None:
    _failed_in[request.url, request.body] = set(_running())


def _retrying_layer(request: Request, frames: list[FrameType]) -> str:
    """The innermost call that has been running since the request last failed is the one that sends it again."""
    earlier = _failed_in.get((request.url, request.body), ())
    frame = next((frame for frame in frames if frame in earlier), None)
    if frame is None:
        return ""
    if _is_users(frame):
        return f"{frame.f_code.co_name}()"
    # An event loop or a pool of threads only carries a retry that something else has asked for.
    return "" if user_code.package(frame) in sys.stdlib_module_names else user_code.package(frame)


def _running() -> list[FrameType]:
    """Innermost first, without the worker's own."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    return [frame for frame in frames if not str(frame.f_globals.get("__name__")).startswith(_OURS)]


def _is_users(frame: FrameType) -> bool:
    return user_code.is_users(frame.f_code.co_filename)
