"""Logs whose columns, fields or encoding are not the documented ones."""

import csv
import io
import json
import math

import pytest

from engine.importing import ReadOptions, UnreadTableError, as_rows, import_bytes
from engine.inputs import InputError
from engine.text import render
from tests.support.trace_files import figures, read

ONE_OF_TWO = {"a": (2, 1, 150)}
LINES = [
    {"event": "startup"},
    {"tool_name": "a", "span_id": "1", "success": True, "duration_ms": 100, "error": None},
    {"tool_name": "a", "span_id": "2", "success": False, "duration_ms": 200, "error": {"type": "KeyError"}},
]


@pytest.mark.parametrize(
    "content",
    [
        "timeStamp,elapsed,label,responseCode,success,Latency\n"
        "1780000000000,100,a,200,true,9\n1780000001000,200,a,503,false,9",
        "tool,ok,ms\na,1,100\na,0,200",
        "tool,is_error,ms\na,false,100\na,TRUE,200",
        "tool,ms,error\na,100,\na,200,KeyError",
        "tool,status_code,ms,error\na,200,100,\na,,200,ReadTimeout",
        "tool,status,start,end\na,ok,09:00:00,09:00:00.1\na,error,09:00:01,09:00:01.2",
        "tool,status,ms,error\na,ok,100,\na,error,200,\na,error,5,GraphInterrupt",
        "tool,status,ms,output\na,ok,100,fine\na,ok,200,Error: no",
        "\n".join(map(json.dumps, LINES)),
        json.dumps({"calls": LINES}),
    ],
)
def test_other_ways_of_logging_two_calls_of_which_one_failed(content):
    assert figures(content) == ONE_OF_TWO


def test_jmeter_names_the_exception_in_place_of_a_code():
    row = "a,9,Non HTTP response code: java.net.UnknownHostException,false"
    assert read(f"label,elapsed,responseCode,success\n{row}").calls[0].failure == "connection"


@pytest.mark.parametrize("nothing", ["", "-", "N/A", "null"])
def test_a_failed_call_needs_no_duration(nothing):
    content = f"tool,status,duration_ms\na,ok,100\na,error,{nothing}"
    assert (figures(content), read(content).notes) == ({"a": (2, 1, 100)}, [])


def test_a_call_id_groups_attempts():
    calls = read("tool,status,ms,call_id\na,503,5,x\na,ok,5,y\na,ok,5,x\na,ok,5,\na,ok,5,").calls
    assert calls.call_id.tolist() == [0, 1, 0, -1, -1]
    assert [(row.step, row.attempt) for row in as_rows(calls)] == [(1, 1), (2, 1), (1, 2), (3, 1), (4, 1)]


def test_attempts_that_count_from_zero():
    assert read("tool,status,ms,attempt\na,503,5,0\na,ok,5,1\na,ok,5,").calls.attempt.tolist() == [1, 2, 0]


@pytest.mark.parametrize(
    "content",
    ["Log, May\n\nroute;rc;spent\na;200;0,1\na;500;0,2", '[{"route": "a", "rc": 200, "spent": 0.1}]'],
    ids=["csv", "json"],
)
def test_unknown_headings_are_offered_and_can_be_picked(content):
    with pytest.raises(UnreadTableError) as refusal:
        read(content)
    assert refusal.value.layout.header == ["route", "rc", "spent"]
    picks = {"tool": "route", "status": "rc", "duration": "spent"}
    call = import_bytes(content.encode(), ReadOptions(columns=picks, unit="s")).calls[0]
    assert (call.tool, call.failure, call.duration_ms) == ("a", None, 100)


def test_a_log_of_one_service_needs_no_tool_column():
    call = import_bytes(b"status,wait_ms\n503,7", ReadOptions(columns={"tool": "", "duration": "wait_ms"})).calls[0]
    assert (call.tool, call.duration_ms, call.start) == ("service", 7, None)


def test_a_refusal_in_json_lines_names_the_entry():
    with pytest.raises(InputError, match="Entry 2, field 'status': 'maybe'"):
        read([{"tool": "a", "status": status, "ms": math.pi} for status in ("ok", "maybe")])


@pytest.mark.parametrize(
    ("name", "encoding", "chosen", "told"),
    [
        ("café", "cp1252", None, "read as Windows-1252, which gives 'café'"),
        ("검색", "cp949", None, "read as CP949, which gives '검색'"),
        ("größe", "cp1252", None, "read as CP949, which gives 'gr秤e'"),
        ("größe", "cp1252", "cp1252", "read as Windows-1252, which gives 'größe'"),
        ("検索", "cp932", "shift_jis", "which gives '検索'"),
        ("책", "cp949", "cp949", "which gives '책'"),
        ("a", "utf-16-le", "utf-16-le", "read as utf_16_le"),
    ],
)
def test_an_encoding_other_than_utf_8_is_named_and_can_be_chosen(name, encoding, chosen, told):
    (note,) = import_bytes(f"tool,status,ms\n{name},ok,1".encode(encoding), ReadOptions(chosen)).notes
    assert told in render(note, "en")


def test_control_characters_in_any_cell_are_harmless():
    (row,) = as_rows(read("tool,status,ms,error\nOrder\x0blook\0up\u202e\uffff,error,1,\x1b[2Jno\x07 stock").calls)
    assert (row.target, render(row.result, "en").isprintable()) == ("Order lookup", True)


@pytest.mark.parametrize(
    ("status", "error", "kind"),
    [
        ("error", "KeyError: 'timeout'", "bug"),
        ("error", "OSError: timed out", "timeout"),
        ("000", "ECONNRESET", "connection"),
    ],
)
def test_a_row_s_kind_of_failure(status, error, kind):
    assert read(f"tool,status,ms,error\na,{status},5,{error}").calls[0].failure == kind


def test_json_lines_with_start_events_returned_errors_and_ever_new_arguments():
    lines = [{"tool": "a", "status": "ok", "ms": 5, "args": {f"key{number}": 1}} for number in range(300)]
    lines += [
        {"tool": "a", "event": "start"},
        {"tool": "a", "status": "error", "ms": 5, "error": "timed out"},
        {"tool": "a", "status": "ok", "ms": 5, "result": {"error": "rate limit"}},
    ]
    calls = read(lines).calls
    assert (len(calls), [call.failure for call in calls if call.failure]) == (302, ["timeout", "rate_limit"])


def test_an_end_and_a_duration_give_the_start():
    calls = read("tool,status,ms,end\na,ok,500,2026-05-31 09:00:01\na,ok,2000,2026-05-31 09:00:10").calls
    assert calls[1].start - calls[0].start == 7.5


@pytest.mark.parametrize("nothing", ["\\N", "NULL", "(null)", "<NA>", "None", "#N/A", "undefined", "-"])
def test_a_database_s_empty_cell_is_no_error_and_no_id(nothing):
    imported = read(f"tool,error,ms,call_id\na,{nothing},100,{nothing}\na,timeout,{nothing},{nothing}")
    assert [(call.failure, call.call_id) for call in imported.calls] == [(None, ""), ("timeout", "")]
    with pytest.raises(InputError, match="does not say whether"):
        read(f"tool,status,ms\na,{nothing},5")


@pytest.mark.parametrize(
    ("separator", "cell"), [(",", '"1,064"'), (",", '"1,064 ms"'), ("\t", "1,064"), (";", "1.064"), (",", "1\u2009064")]
)
def test_a_mark_among_whole_milliseconds_sets_off_thousands(separator, cell):
    content = "tool,status,ms\na,ok,413\na,ok,".replace(",", separator) + cell
    assert read(content).calls.duration_ms.tolist() == [413, 1064]


@pytest.mark.parametrize(
    ("content", "as_thousands"),
    [
        ('tool,status,ms\na,ok,"1,064"', 1064),
        ("tool;status;ms\na;ok;413\na;ok;1,064", 1064),
        ('tool,status,duration_s\na,ok,20\na,ok,"1,064"', 1_064_000),
    ],
)
def test_a_mark_that_nothing_settles_is_asked_about(content, as_thousands):
    with pytest.raises(UnreadTableError) as refusal:
        read(content)
    option, answers = refusal.value.layout.question
    durations = [
        import_bytes(content.encode(), ReadOptions(**{option: each})).calls[-1].duration_ms for each in answers
    ]
    assert durations == [as_thousands, as_thousands / 1000]


RESULTS = [{"남은연차": 12}, "맑음", None, 404, [1], {"오류": None, "값": 1}, {"오류": "TimeoutError"}, {"오류": ""}]
TRACED = [{"걸음": 1, "도구": "a", "인자": {"이름": "김"}, "결과": result, "ms": 5} for result in RESULTS]


def as_csv(rows, write=lambda value: value):
    text = io.StringIO()
    csv.writer(text).writerows([rows[0], *([write(v) if type(v) is dict else v for v in r.values()] for r in rows)])
    return text.getvalue()


@pytest.mark.parametrize(
    "content",
    [TRACED, {"기록": TRACED}, "\n".join(map(json.dumps, TRACED)), as_csv(TRACED), as_csv(TRACED, json.dumps)],
    ids=["json", "wrapped", "json lines", "csv", "csv of json"],
)
def test_the_rows_of_a_wrapper_that_logs_arguments_and_results(content):
    imported = read(content)
    assert [call.failure for call in imported.calls] == [None] * 6 + ["timeout", "other"]
    assert as_rows(imported.calls)[0].args == {"이름": "김"}
    assert [note.key for note in imported.notes] == ["importing.note.by_result"]


def test_a_result_may_also_be_a_status():
    assert figures("도구,인자,결과,ms\na,x,성공,100\na,y,실패,200") == ONE_OF_TWO
    with pytest.raises(InputError, match="'대기' does not say"):
        read("도구,인자,결과,ms\na,x,성공,100\na,y,실패,200\na,z,대기,5")


def test_a_result_may_give_its_cause_under_another_key():
    rows = [{"도구": "a", "결과": {"오류": "HTTPError", "내용": "429 Too Many Requests"}, "ms": 5}]
    assert read(rows).calls[0].failure == read(as_csv(rows)).calls[0].failure == "rate_limit"
