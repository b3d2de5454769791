"""Every spelling of the same times gives the same seconds between calls, a question, or no times at all."""

import contextlib
import json
import random
from datetime import datetime, timedelta

import numpy as np
import pytest

from engine.importing import ANSWERS, ReadOptions, UnreadTableError, import_bytes
from engine.text import render

# Two hours that run through midnight.
SECONDS = np.arange(150, 7200, 37)
MOMENTS = [datetime(2026, 5, 3, 23) + timedelta(seconds=int(second)) for second in SECONDS]


def log(cells, heading="timestamp", tools=None, **answers):
    rows = (f"{tool}\tok\t300\t{cell}" for tool, cell in zip(tools or "a" * len(cells), cells, strict=True))
    return import_bytes("\n".join([f"tool\tstatus\tms\t{heading}", *rows]).encode(), ReadOptions(**answers))


def spelled(spelling):
    halves = [spelling.replace("%P", "오전" if moment.hour < 12 else "오후") for moment in MOMENTS]
    return [moment.strftime(each) for moment, each in zip(MOMENTS, halves, strict=True)]


def since_first(imported):
    return pytest.approx(imported.calls.start - imported.calls.start[0], abs=0.01)


def told(imported):
    return " ".join(render(note, "en") for note in imported.notes)


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y%m%d%H%M%S", "%Y%m%d%H%M%S123", "%Y%m%d%H%M%S.123", "%Y%m%d%H%M%S%f", "%Y%m%d %H%M%S", "%Y%m%d_%H%M%S"),
        *("%Y%m%dT%H%M%SZ", "%Y%m%d-%H:%M:%S", "%y%m%d%H%M%S", "%y%m%d %H%M%S", "%Y-%m-%d %H%M%S", "%Y/%m/%d %H%M%S"),
        "%m%d%H%M%S",
        *("%Y-%m-%d_%H-%M-%S", "%Y-%m-%d %H:%M:%S,123", "%Y.%m.%d %H:%M:%S:123", "%y-%m-%d %H:%M:%S"),
        *("%Y. %m. %d. %P %I:%M:%S", "%Y년 %m월 %d일 (일) %P %I시 %M분 %S초", "%Y-%m-%d %I:%M:%S %P"),
        *("%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y %H:%M:%S", "%m-%d %H:%M:%S.123", "[%Y-%m-%d %H:%M:%S]"),
        *("%d/%b/%Y:%H:%M:%S +0900", "%a, %d %b %Y %H:%M:%S GMT", "%a %b %d %H:%M:%S KST %Y", "%b %d %H:%M:%S"),
        *("%d-%b-%y %I.%M.%S.000 %p", "%Y-%m-%d %H:%M:%S.5 +0900 KST", "%B %d, %Y @ %H:%M:%S.000"),
        *("%H:%M:%S", "%H:%M:%S.250", "%P %I:%M:%S", "%I:%M:%S %p", "%I:%M:%S", "%H%M%S", "%H%M%S123"),
        *("%M:%S.0", "%M:%S,0", "%M:%S"),
    ],
)
def test_any_spelling_gives_the_time_between_calls(spelling):
    assert since_first(log(spelled(spelling))) == SECONDS - SECONDS[0]


@pytest.mark.parametrize("spelling", ["%Y%m%d\t%H%M%S", "%y%m%d\t%H%M%S", "%Y-%m-%d\t%M:%S.0", "%Y%m%d\t%H:%M:%S"])
def test_a_date_and_a_time_in_two_columns(spelling):
    assert since_first(log(spelled(spelling), "날짜\t시간")) == SECONDS - SECONDS[0]


def test_numbers_that_a_spreadsheet_made_of_times():
    days = [f"{46145 + (82800 + second) / 86400:.8f}" for second in SECONDS]
    without_zeros = [str(int(cell)) for cell in spelled("%H%M%S")]
    assert since_first(log(days)) == SECONDS - SECONDS[0]
    assert since_first(log(without_zeros)) == SECONDS - SECONDS[0]


@pytest.mark.parametrize(("origin", "unit"), [(0, 1), (100_000, 1), (1_705_030_900, 1), (1_705_030_900_000, 1000)])
def test_plain_numbers_stay_numbers(origin, unit):
    assert since_first(log([origin + unit * second for second in SECONDS])) == SECONDS - SECONDS[0]


@pytest.mark.parametrize("spelling", ["%H:%M:%S", "%M:%S.0"])
def test_a_clock_starts_again_in_a_log_that_is_newest_first_or_a_little_out_of_order(spelling):
    for order in (np.arange(len(SECONDS))[::-1], np.arange(len(SECONDS) // 2 * 2) ^ 1):
        imported = log(np.array(spelled(spelling))[order].tolist())
        assert since_first(imported) == SECONDS[order] - SECONDS[order[0]]
        assert "again" in told(imported)


def test_rows_sorted_by_tool_lie_in_the_same_day():
    night = log(["22:00:00", "02:00:00"] * 2, tools="aabb")
    assert since_first(night) == [0, 14_400] * 2
    imported = log(spelled("%H:%M:%S") * 2, tools="a" * len(SECONDS) + "b" * len(SECONDS))
    assert since_first(imported) == np.tile(SECONDS - SECONDS[0], 2)


def test_a_call_may_run_through_the_hour():
    imported = log(["59:59.5\t00:00.5", "00:03.0\t00:04.5"], "start\tend", columns={"duration": ""})
    assert (imported.calls.duration_ms.tolist(), since_first(imported)) == ([1000, 1500], [0, 3.5])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1.78E+12"] * 3, "rounded"),
        (["2,02605E+13", "2,02606E+13"], "rounded"),
        (["2026-05-03 9:00"] * 5 + ["2026-05-03 9:01"] * 5, "to the minute"),
        (["20260503"] * 5, "to the minute or the day"),
        (np.random.default_rng(0).permutation(spelled("%M:%S.0")).tolist(), "not in order"),
        (["2026-05-03 09:00:00", "09:00:05"], "cannot be read"),
    ],
)
def test_times_that_are_lost_are_left_out(cells, cause):
    imported = log(cells)
    assert np.isnan(imported.calls.start).all()
    assert cause in told(imported)
    assert imported.layout.question is None


@pytest.mark.parametrize(
    ("cells", "gaps"),
    [
        (["01/02/2026", "02/02/2026"], {"day-first": 86_400, "month-first": 31 * 86_400}),
        (["02:30", "02:35"], {"hours-minutes": 300, "minutes-seconds": 5}),
        (["46145.25", "46145.75"], {"seconds": 0.5, "excel-days": 43_200}),
        (["143055", "143105"], {"seconds": 50, "hhmmss": 10}),
    ],
)
def test_what_can_be_read_two_ways_is_asked(cells, gaps):
    imported = log(cells)
    assert np.isnan(imported.calls.start).all()
    assert imported.layout.question == ("times", tuple(gaps))
    for answer, gap in gaps.items():
        answered = log(cells, times=answer)
        assert (since_first(answered), answered.layout.question) == ([0, gap], None)


def test_durations_that_rest_on_doubtful_times_wait_for_the_answer():
    with pytest.raises(UnreadTableError, match="durations are not known") as refusal:
        log(["02:30\t02:31", "02:35\t02:37"], "start\tend", columns={"duration": ""})
    assert refusal.value.layout.question.option == "times"


def test_no_mix_of_times_raises_anything_but_a_refusal():
    luck = random.Random(0)
    parts = [*":: -/.,T Z시분٣09", "", "05", "31", "59", "2026", "090015", "20260503", "1e9", "May", "PM", "오후"]
    for _ in range(300):
        shape = luck.choices(parts, k=luck.randint(1, 7))
        cells = ["".join(luck.choice(parts) if luck.random() < 0.1 else part for part in shape) for _ in range(6)]
        heading = luck.choice(["date\ttime", "start\tend", "start\tother"])
        with contextlib.suppress(UnreadTableError):
            rows = [f"{first}\t{second}" for first, second in zip(cells[:3], cells[3:], strict=True)]
            unknown = ~np.isfinite(log(rows, heading, times=luck.choice([None, *ANSWERS["times"]])).calls.start)
            assert unknown.all() or not unknown.any()


@pytest.mark.parametrize("form", ["{:,}", "{:.13E}", "'{}", '="{}"'])
def test_a_compact_date_as_a_spreadsheet_saves_it(form):
    assert since_first(log([form.format(int(cell)) for cell in spelled("%Y%m%d%H%M%S")])) == SECONDS - SECONDS[0]


def test_one_bad_compact_date_does_not_turn_the_others_into_epoch_numbers():
    imported = log(["20260503090015", "20260503090115", "20260503096100"])
    assert np.isnan(imported.calls.start).all() and "Row 4" in told(imported)


@pytest.mark.parametrize(
    ("start", "end"),
    [(20260503090059, 20260503090101), ("20260503090059250", "20260503090101250"), (1705030900, 1705030902)],
)
def test_compact_dates_in_spans(start, end):
    span = {"name": "execute_tool a", "span_id": "1", "start_time": start, "end_time": end}
    assert import_bytes(json.dumps([span]).encode()).calls.duration_ms.tolist() == [2000]
