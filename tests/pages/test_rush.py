import threading
from types import SimpleNamespace

import pytest

from pages.ui import rush


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(rush, "_last_click", 0.0)
    monkeypatch.setattr(rush, "time", clock)
    return clock


def test_a_click_on_the_heels_of_another_is_a_rush(clock):
    rushes = []
    for pause in (2 * rush.LULL, rush.LULL / 2, 2 * rush.LULL):
        clock.now += pause
        rushes.append(rush.note_click())
    assert rushes == [False, True, False]


@pytest.mark.parametrize(
    ("since_click", "counts", "expected"),
    [
        (rush.LULL / 2, (2 * rush.IN_A_LULL, 0, 0), []),
        (2 * rush.LULL, (rush.IN_A_LULL // 2, 0, 0), []),
        (2 * rush.LULL, (2 * rush.IN_A_LULL, 0, 0), [1]),
        (2 * rush.LULL, (2 * rush.IN_A_LULL, 0, rush.COLLECTIONS_PER_FULL_ONE), [2]),
    ],
)
def test_garbage_waits_for_a_lull(clock, monkeypatch, since_click, counts, expected):
    # An earlier test's page may have started the collector's own thread.
    by_thread = {threading.current_thread(): []}

    def collect(generation):
        by_thread.setdefault(threading.current_thread(), []).append(generation)

    clock.now = since_click
    monkeypatch.setattr(rush, "gc", SimpleNamespace(get_count=lambda: counts, collect=collect))
    rush._collect_in_a_lull()
    assert by_thread[threading.current_thread()] == expected
