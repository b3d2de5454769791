import csv
import io
import re

import pytest

from engine import Recording
from engine.agent import run
from engine.importing import as_rows, summarise
from engine.inputs import InputError
from engine.scenario import make_scenario
from engine.store import shared_store
from engine.text import say
from engine.views import trace_as_csv, trace_as_json, trace_as_otlp
from tests.support.trace_files import read

EXPORTS = {"json": trace_as_json, "csv": trace_as_csv, "otlp": trace_as_otlp}
TOOLS = {
    "=SUM(A1)": {"script": ["connection", "timeout", "ok"], "latency": 0.123456},
    "'-quoted": {"script": ["rate_limit"] * 3},
    "검색": {"script": ["empty"]},
    "bug": {"script": ["bug"]},
    "quota": {"script": ["quota"]},
    "no": {"script": ["refusal"]},
}


def facts(row):
    timing = (row.duration_ms, row.wait, row.gave_up)
    return (row.target, row.worker, row.args, row.attempt, row.outcome, row.error, row.transient, *timing)


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("settings", [{"story": "custom", "tools": TOOLS}, {}], ids=["custom", "shop"])
def test_an_export_comes_back_as_its_tool_rows(settings, export, language):
    trace = run(make_scenario(settings), listener=None)
    original = [row for row in trace.rows if row.layer == "tool"]
    imported = read(EXPORTS[export](trace, language))
    rows = as_rows(imported.calls)
    assert [facts(row) for row in rows] == [facts(row) for row in original]
    assert [row.start for row in rows] == pytest.approx([row.start - original[0].start for row in original], abs=1e-5)
    assert len({row.step for row in rows}) == len({row.step for row in original})
    left_out = [say("importing.note.other_layers", count=len(trace.rows) - len(original))]
    assert imported.notes == (left_out if export == "csv" else [])


def as_a_spreadsheet_saves(cell, mark):
    if cell in ("True", "False"):
        return cell.upper()
    return f"{float(cell):.10g}".replace(".", mark) if re.fullmatch(r"\d+\.\d+", cell) else cell


@pytest.mark.parametrize(
    ("separator", "mark", "encoding"), [(",", ".", "cp949"), (";", ",", "utf-8-sig"), ("\t", ",", "utf-16")]
)
def test_the_csv_survives_a_spreadsheet(separator, mark, encoding):
    # Every duration has three decimals, so that column alone cannot tell 123,456 from a hundred thousand.
    trace = run(make_scenario({"story": "custom", "tools": {"검색": TOOLS["=SUM(A1)"]}}), listener=None)
    exported, saved = trace_as_csv(trace, "ko"), io.StringIO()
    rows = csv.reader(io.StringIO(exported.decode("utf-8-sig")))
    csv.writer(saved, delimiter=separator).writerows([as_a_spreadsheet_saves(c, mark) for c in row] for row in rows)
    assert as_rows(read(saved.getvalue().encode(encoding)).calls) == as_rows(read(exported).calls)


def test_each_simulated_failure_is_recognised():
    trace = run(make_scenario({"story": "custom", "tools": TOOLS}), listener=None)
    kinds = {call.failure for call in read(trace_as_json(trace)).calls}
    assert kinds == {None, "connection", "timeout", "rate_limit", "bug", "quota", "refusal"}


@pytest.mark.parametrize("export", EXPORTS)
def test_a_recording_of_one_s_own_functions_can_be_imported(export):
    failures = [ConnectionError("reset")]

    def fetch(order):
        if failures:
            raise failures.pop()
        return order

    with Recording("Nightly sync") as recording:
        recording.call(fetch, "A-17", base_delay=0)
    _, trace = shared_store().find(recording.trace_id)
    rows = as_rows(read(EXPORTS[export](trace, "en")).calls)
    assert [(row.target, row.args, row.attempt, row.error) for row in rows] == [
        ("fetch", {"order": "A-17"}, 1, "ConnectionError"),
        ("fetch", {"order": "A-17"}, 2, None),
    ]


@pytest.mark.parametrize("export", EXPORTS)
def test_a_backup_is_a_service_of_its_own_and_a_saved_copy_is_no_call(export):
    down = {"failure_probability": 1, "retry": {"attempts": 2}}
    tools = {"a": down | {"backup": down, "saved_copy": {"age": 60}}}
    trace = run(make_scenario({"story": "custom", "tools": tools}), listener=None)
    found = summarise(read(EXPORTS[export](trace, "en")).calls)
    assert [(tool.count, tool.failures) for tool in found] == [(2, 2), (2, 2)]


def test_a_run_that_called_nothing_is_not_taken_for_a_table():
    with Recording() as recording:
        pass
    with pytest.raises(InputError, match="tool call"):
        read(trace_as_json(shared_store().find(recording.trace_id).trace))
