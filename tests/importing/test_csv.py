import pytest

from engine.importing import ReadOptions, UnreadTableError, as_rows, import_bytes
from engine.inputs import InputError
from engine.text import render
from tests.support.trace_files import figures, read

HEADER = "tool,status,duration_ms\n"
CLEAN = HEADER + "검색,ok,100.5\n검색,error,1300.5\n검색,ok,2200.5\nstock,ok,10\n"
EXPECTED = {"검색": (3, 1, 1300.5), "stock": (1, 0, 10)}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

SAVED = {
    "excel utf-8": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "korean excel": CLEAN.replace("\n", "\r\n").encode("cp949"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "pipes": CLEAN.replace(",", " | "),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": HEADER + '검색,ok,"100,5"\n검색,error,"1300,5"\n검색,ok,"2200,5"\nstock,ok,10',
    "thousands points": EUROPEAN.replace("1300", "1.300"),
    "thousands spaces": EUROPEAN.replace("1300", "1\u202f300"),
    "thousands commas": CLEAN.replace("1300.5", '"1,300.5"'),
    "letter case": CLEAN.replace(HEADER, "Tool, STATUS ,Duration (ms)\n").replace(",ok", ", OK "),
    "wrapped heading": CLEAN.replace("duration_ms", '"Duration\n(ms)"'),
    "korean words": CLEAN.replace(HEADER, "도구,상태,소요 시간(ms)\n").replace("ok", "성공").replace("error", "실패"),
    "http codes": CLEAN.replace("ok", "200 OK").replace("error", "503"),
    "title": "[May] tool calls, by status; draft\n\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "blank rows": CLEAN.replace("\n", "\n,,\n \n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "joined files": CLEAN.replace("stock", "\ufeff" + HEADER + "# June\nstock"),
    "units in cells": CLEAN.replace("duration_ms", "duration").replace(".5", ".5 ms").replace(",10\n", ",0.01s\n"),
    "seconds": "tool,status,latency_s\n검색,ok,0.1005\n검색,error,1.3005\n검색,ok,2.2005\nstock,ok,1e-2\n",
    "other columns": "no,duration_ms,name,status,tool\n"
    + "1,100.5,a,ok,검색\n2,1300.5,b,error,검색\n3,2200.5,c,ok,검색\n4,10,d,ok,stock",
    "decomposed korean": CLEAN.replace("검색,error", "\u1100\u1165\u11b7\u1109\u1162\u11a8,error"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_equals_the_clean_one(way):
    assert figures(SAVED[way]) == figures(CLEAN) == EXPECTED


@pytest.mark.parametrize("encoding", ["cp949", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["검색", "값", "재고 조회", "똠방각하", "날씨API", "결제", "휴가신청", "예약"])
def test_the_shortest_korean_files(name, encoding):
    assert list(figures(f"{HEADER}{name},ok,1".encode(encoding))) == [name]


@pytest.mark.parametrize("name", ["×", "½", "αβγ", "検索", "Größe 検索"])
def test_utf_8_that_is_also_valid_korean_stays_utf_8(name):
    assert list(figures(f"{HEADER}{name},ok,1".encode())) == [name]


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        *((word, None) for word in ("Success", "passed", "TRUE", "ok.", "ＯＫ", "정상", "✅", "201", "HTTP 304")),
        *((word, "other") for word in ("FAILED", "false", "오류", "❌")),
        ("429 Too Many Requests", "rate_limit"),
        ("500.0", "connection"),
        ("404", "refusal"),
        ("2xx", None),
        ("5XX", "connection"),
        ("실패함", "other"),
        ("timed out", "timeout"),
        ("시간 초과", "timeout"),
        ("rate_limited", "rate_limit"),
        ("KeyError", "bug"),
    ],
)
def test_words_for_the_status(status, kind):
    assert read(f"{HEADER}a,{status},1").calls[0].failure == kind


@pytest.mark.parametrize(
    "status", ["0", "1", "x", "pending", "no error", "not ok", "ok after timeout", "connected", "?"]
)
def test_a_status_that_could_mean_either_is_not_guessed(status):
    with pytest.raises(InputError, match=r"Row 3, column 'status'"):
        read(f"{HEADER}a,ok,1\na,{status},1")


@pytest.mark.parametrize(
    ("columns", "cells", "kind"),
    [
        ("status,status_code", "error,401", "refusal"),
        ("status,status_code", "error,", "other"),
        ("status,status_code", "timeout,500", "timeout"),
        ("success,status", "false,200", "other"),
        ("success,status,http_status", "0,failed,429", "rate_limit"),
        ("status,error_type,error_message", "error,HTTPError,429 Too Many Requests", "rate_limit"),
        ("status,message", "error,timed out", "timeout"),
        ("status,message", "ok,timed out once", None),
    ],
)
def test_a_second_column_of_a_sort_adds_to_the_first(columns, cells, kind):
    imported = read(f"tool,ms,{columns}\na,5,{cells}")
    assert (imported.calls[0].failure, imported.notes) == (kind, [])


def test_a_failing_code_beside_ok_is_pointed_out():
    imported = read("tool,status,status_code,ms\na,ok,200,5\na,ok,404,5")
    assert [call.failure for call in imported.calls] == [None, None]
    assert "Row 3, column 'status_code': '404' stands beside" in render(imported.notes[0], "en")


@pytest.mark.parametrize(
    ("headings", "first", "second"),
    [
        ("date,time", "2026-05-31,23:59:58", "2026-06-01,00:00:01"),
        ("날짜,시각", "2026. 5. 31.,오후 11:59:58", "2026. 6. 1.,오전 12:00:01"),
        ("date,timestamp", "2026-05-31,2026-05-31 23:59:58", "2026-06-01,2026-06-01 00:00:01"),
    ],
)
def test_a_date_in_a_column_of_its_own_counts(headings, first, second):
    before, after = read(f"tool,status,ms,{headings}\na,ok,5,{first}\na,ok,5,{second}").calls
    assert after.start - before.start == 3


def test_one_and_zero_are_clear_under_the_heading_success():
    assert figures("tool,success,ms\na,1,5\na,0,5\na,1,5") == {"a": (3, 1, 5)}


def test_so_are_o_and_x():
    assert figures("도구,성공 여부,소요 시간(ms)\na,O,5\na,X,5\na,o,5") == {"a": (3, 1, 5)}


def test_a_column_named_layer_in_someone_else_s_file_drops_no_row():
    assert figures("tool,status,duration_ms,layer\na,ok,5,tool\na,error,5,model") == {"a": (2, 1, 5)}


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (HEADER + 'a,ok,"1,234"', "Row 2, column 'duration_ms': in '1,234' the mark"),
        ("tool;status;duration_ms\na;ok;7\na;ok;1.234", "Row 3, column 'duration_ms': in '1.234' the mark"),
        ("Title\n\n" + HEADER + "a,ok,n/a", "Row 4, column 'duration_ms': 'n/a' is not a duration"),
        ("tool;status;duration_ms;start\na;ok;1,234;0.5", "Row 2, column 'duration_ms': in '1,234' the mark"),
        ("layer,target,outcome,duration_ms\nworker,a,ok,5\n,b,ok,5", "Row 3, column 'layer': the cell is empty"),
        ("layer,target,outcome,duration_ms\ntol,b,ok,5", "Row 2, column 'layer': 'tol' is not one of planner"),
        (HEADER + "a,ok,-5", "Row 2, column 'duration_ms'"),
        (HEADER + "a,ok,1780000000000", "longer than a year"),
        (HEADER + "a,ok,1\nTotal,,1", "Row 3, column 'status': the cell is empty"),
        (HEADER + ",ok,1", "Row 2, column 'tool': the cell is empty"),
        (HEADER + "a,ok", "Row 2, column 'duration_ms': the cell is empty"),
        (HEADER + "a,ok,100,5", "Row 2, column 4"),
        ("tool,status,duration_ms,error\na,ok,100,5,", "Row 2, column 5"),
        ('tool,status,duration_ms,error\na,error,1,"oops\nb,ok,2,\n', "Row 2: a quotation mark"),
        ("tool,status,duration\na,ok,5", "Row 2, column 'duration': '5' has no unit"),
        ("tool,status,Status,duration_ms\na,ok,error,5", "different cells: 'status', 'Status'"),
        ("tool,duration_ms\na,5", "no column for: status"),
        (HEADER, "no tool calls"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_place(content, told):
    with pytest.raises(InputError, match=told):
        read(content)


@pytest.mark.parametrize(
    ("rows", "durations"),
    [
        ("a;ok;1,234\na;ok;0,5", [1.234, 0.5]),
        ("a;ok;1.234\na;ok;0,5", [1234, 0.5]),
        ("a;ok;1.234\na;ok;0.5", [1.234, 0.5]),
    ],
)
def test_clear_cells_settle_unclear_ones(rows, durations):
    assert [call.duration_ms for call in read(f"tool;status;duration_ms\n{rows}").calls] == durations


def with_starts(first, second):
    return read(f"tool;status;duration_ms;start\na;ok;500;{first}\nb;ok;500;{second}")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("0", "90"),
        ("10,5", "100,5"),
        ("1780000000000", "1780000090000"),
        ("2026-05-01T09:00:00+09:00", "2026-05-01 00:01:30Z"),
        ("2026-05-01 오전 11:59:00", "2026-05-01 오후 12:00:30"),
        ("2026. 5. 1. 9:00", "2026. 5. 1. 9:01:30"),
        ("01/02/2026 11:59 AM", "01/02/2026 12:00:30 PM"),
        ("31.05.2026 23:59", "01.06.2026 00:00:30"),
        ("1 May 2026 09:00", "1 May 2026 09:01:30"),
        ("09:00:00", "09:01:30"),
    ],
)
def test_starts_place_calls_on_the_timeline(first, second):
    imported = with_starts(first, second)
    assert ([row.start for row in as_rows(imported.calls)], imported.notes) == ([0, 90], [])


@pytest.mark.parametrize(
    ("first", "second", "row"),
    [("01/02/2026", "02/02/2026", 3), ("46143,375", "46143,5", 3), ("0", "later", 3), ("2026-05-01", "", 3)],
)
def test_a_doubtful_start_costs_the_timeline_and_no_call(first, second, row):
    imported = with_starts(first, second)
    assert [row.start for row in as_rows(imported.calls)] == [0, 0.5]
    assert render(imported.notes[0], "en").startswith(f"Row {row}, column 'start'")


def test_whatever_is_skipped_or_merged_is_told():
    imported = read("May\ntool,status,duration_ms,error\nSearch,ok,1,-\n# June\nsearch,ok,1,slow\nsearch,error,1,")
    assert [call.tool for call in imported.calls] == ["search"] * 3
    title, comment, contradiction, merged = (render(note, "en") for note in imported.notes)
    assert "row 2" in title
    assert "Row 4" in comment
    assert "Row 5, column 'error'" in contradiction
    assert merged.endswith("one tool: search.")


def test_a_doubled_heading_needs_a_choice_only_if_its_cells_differ():
    assert figures("tool,status,duration_ms,status\na,error,5,error") == {"a": (1, 1, 5)}
    content = b"tool,failed,duration_ms,failed\na,false,5,true"
    with pytest.raises(UnreadTableError, match=r"'failed', 'failed \(2\)'. Choose"):
        import_bytes(content)
    for label, failed in (("failed", False), ("failed (2)", True)):
        assert import_bytes(content, ReadOptions(columns={"status": label})).calls.failed.tolist() == [failed]
