from engine.importing import without_idle_time
from engine.trace import Row


def rows(*starts, wait=None):
    return [
        Row(number, None, number, "tool", "api", start=start, duration=1, wait=wait)
        for number, start in enumerate(starts)
    ]


def test_long_pauses_shrink_to_a_call_s_length_and_overlaps_stay():
    assert [row.start for row in without_idle_time(rows(0, 0.5, 3600, 3601.5, 9000))] == [0, 0.5, 2.5, 4, 6]


def test_a_busy_timeline_keeps_its_true_scale():
    assert without_idle_time(rows(0, 4, 8)) is None


def test_the_wait_before_a_retry_is_not_idle():
    assert without_idle_time(rows(0, 101, 202, wait=100)) is None
