"""When a class clicks at once, whatever can wait does so: counts in the background, and Python's garbage collector."""

import gc
import threading
import time
from functools import cache

from .server import wait_until

# In seconds. When a class clicks at once, the server turns to one visitor after another more often than this.
LULL = 0.15
# How many new objects are worth a collection. Forty clicks leave about 10,000.
IN_A_LULL, IN_A_RUSH = 5_000, 40_000
COLLECTIONS_PER_FULL_ONE = 20

_last_click = 0.0


def note_click() -> bool:
    """For work that a visitor waits for. It tells whether there is a rush."""
    global _last_click
    is_rush, _last_click = not _is_lull(), time.monotonic()
    return is_rush


def _is_lull() -> bool:
    return time.monotonic() > _last_click + LULL


def give_way_to_clicks(longest: float) -> None:
    """For work that can wait some seconds. Python runs one thread at a time, and has no priorities for them."""
    wait_until(_is_lull, longest)


@cache
def tune_garbage_collection() -> None:
    """A collection stops every visitor. Call this before the first page: their frozen data might never be freed."""
    gc.collect()
    # Imported modules are never garbage, and walking them would take a fifth of a second.
    gc.freeze()
    gc.set_threshold(IN_A_RUSH, 0, COLLECTIONS_PER_FULL_ONE)
    threading.Thread(target=_keep_collecting, name="garbage", daemon=True).start()


def _keep_collecting() -> None:
    never = threading.Event()
    while not never.wait(LULL):
        _collect_in_a_lull()


def _collect_in_a_lull() -> None:
    new_objects, _, collections = gc.get_count()
    if new_objects > IN_A_LULL and _is_lull():
        gc.collect(2 if collections >= COLLECTIONS_PER_FULL_ONE else 1)
