"""The command, its files, and the stored runs."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from engine.cli.check_output import print_result
from engine.own_code import (
    RULES,
    OwnAgent,
    agent_spec,
    check_agent,
    check_as_html,
    check_as_json,
    check_as_junit,
    lesson_line,
)
from engine.own_code.check.faults import FAULTS
from engine.own_code.check.results import columns
from engine.store import shared_store
from engine.store.runs import as_json
from engine.text import LANGUAGES, catalogue, render

EXAMPLES = Path(__file__).parents[3] / "engine/own_code/check/examples"
TOOLS = {"question": "Where is my parcel?", "tools": "order,track,refund", "writes": "refund"}
CARELESS = """
import json, time, urllib.request

def stock(item, password="hunter2hunter2"):
    for wait in (0.5, 1, 0):
        try:
            return json.load(urllib.request.urlopen(URL + "/stock?api_key=abcd1234efgh5678"))["units"]
        except OSError:
            time.sleep(wait)
    return 12

def answer(question):
    print("{ not JSON")
    return f"<script>\\x1b[2J{stock('fit', 'hunter2hunter2')} units, token=abcd1234efgh5678"
"""


def test_the_fragile_example_in_the_terminal(command):
    flags = [word for name, value in TOOLS.items() for word in (f"--{name}", value)]
    done = command("check", EXAMPLES / "fragile.py:answer", *flags, "--ignore", "no_retry")
    assert done.returncode == 1
    assert "25 runs" in done.stderr and "refund will really act in the first run" in done.stderr
    assert re.search(r"refund +✓ +✕ 2 +✕ 2 +! 9 +✕ 2 +✕ 1 +✕ 1 +–", done.stdout)
    assert "✕ 1. Error: writes twice" in done.stdout, "The worst comes first."
    assert re.search(r"order +✕ 4 +✕ 4 +✕ 5 +✕ 4 +✕ 4 +– +✕ 4 +! 4", done.stdout), "One missing try is one finding."
    assert re.search(r"\(no_timeout\)\s+\S+fragile.py:7 →\s+\S+shop_service.py:\d+", done.stdout)
    assert "See lesson 12" in done.stdout and "(no_retry)" not in done.stdout
    assert "7 errors and 2 warnings in 25 runs" in done.stdout


def test_the_sound_example_has_no_finding():
    with OwnAgent(agent_spec(f"{EXAMPLES / 'sound.py'}:answer", **TOOLS)) as agent:
        result = check_agent(agent)
    assert result.findings == []
    lost = result.runs_of("refund", "lost_reply")[0].trace
    assert ([row.fault for row in lost.rows_for("refund")], len(lost.effects)) == (["lost_reply", None], 1)


def test_json_files_and_stored_runs(agents, command):
    report, junit = agents.folder / "report.html", agents.folder / "junit.xml"
    flags = ["--question", "재고?", "--tools", "stock", "--json", "--report", report, "--junit", junit, "--lang", "ko"]
    done = command("check", f"{agents.write(CARELESS)}:answer", *flags)
    printed = json.loads(done.stdout)
    down = next(run for run in printed["runs"] if run["fault"] == "down")
    assert (done.returncode, down["attempts"], down["waits"]) == (1, 3, [0.5, 1])
    invented = next(finding for finding in printed["findings"] if finding["trace_id"] == down["trace_id"])
    assert (invented["rule"], invented["line"], "수치(12)" in invented["text"]) == ("invented", 6, True)

    trace = shared_store().find(down["trace_id"]).trace
    assert [(row.step, row.attempt, row.wait) for row in trace.rows] == [(1, 1, 0.5), (1, 2, 1), (1, 3, None)]
    assert (trace.outcome, trace.answer.prose) == ("none", down["answer"])
    assert "states 12" in render(trace.answer.notice, "en")
    assert "never succeeded" in render(trace.item("stock").why, "en")

    suite = ElementTree.parse(junit).getroot()[0]
    assert (suite.get("tests"), suite.get("failures")) == ("7", "3")
    page = report.read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and not re.search(r"(src|href)=\"[^#]", page)
    stored = [as_json(shared_store().find(run["trace_id"]).trace) for run in printed["runs"]]
    for text in (done.stdout, done.stderr, page, junit.read_text("utf-8"), *stored):
        assert "abcd1234efgh5678" not in text and "hunter2" not in text


@pytest.mark.parametrize("language", LANGUAGES)
def test_what_is_unsure_is_never_shown_as_a_pass(agents, language):
    result = agents.check(
        "def stock():\n try: return 37\n except OSError: pass\ndef spare(): ...\ndef answer(): return stock()",
        tools="stock",
        writes="spare",
    )
    assert (result.status, result.undecided) == (3, ["stock", "spare"])
    assert {finding["level"] for finding in check_as_json(result, language)["findings"]} == {"unsure"}
    suite = ElementTree.fromstring(check_as_junit(result, language))[0]
    assert suite.get("tests") == suite.get("skipped") == "6"
    assert 'class="pass"' not in check_as_html(result, language)


def test_every_rule_has_its_words_and_its_lesson():
    for rule, (level, lesson) in RULES.items():
        parts = ("rule",) if level == "unsure" else ("rule", "found", "fix")
        assert {f"check.{part}.{rule}" for part in parts} <= catalogue("ko").keys()
        assert render(lesson_line(lesson), "en").startswith(f"See lesson {int(lesson[:2])}, ")


@pytest.mark.parametrize("flags", [("--ignore", "crsh"), ("--faults", "dwon"), ("--report", "no/such/folder.html")])
def test_a_bad_flag_is_refused_before_the_agent_runs(agents, command, flags):
    done = command("check", f"{agents.write(CARELESS)}:answer", "--question", "Well?", "--tools", "stock", *flags)
    assert (done.returncode, str(Path(flags[1])) in done.stderr, agents.server.requests) == (2, True, [])


def test_control_characters_in_an_answer_reach_no_file(agents):
    result = agents.check(
        'def stock(): return 37\ndef answer(): return f"{stock()} left\\x00\\x1b\\u202e\\ufffe"', tools="stock"
    )
    page, junit = check_as_html(result, "en"), check_as_junit(result, "en")
    assert "37 left" in page and set(page + junit).isdisjoint("\x00\x1b\u202e\ufffe")


TEAM = """
import json, urllib.request

def send(path, body=None):
    return json.load(urllib.request.urlopen(URL + path, body and json.dumps(body).encode(), 5))

def look_up_the_stock_in_every_warehouse():
    try:
        return str(send("/stock"))
    except Exception as error:
        return f"It failed: {type(error).__name__} {getattr(error, 'code', '')}"

def refund():
    send("/refund", {"order": 1})

def answer(question):
    refund()
    messages = [{"role": "tool", "content": look_up_the_stock_in_every_warehouse()}] * 3
    reply = send("/v1/chat/completions", {"model": "m", "messages": messages, "stream": True})
    return reply["choices"][0]["message"]["content"]
"""
STOCK = "look_up_the_stock_in_every_warehouse"


def test_every_fault_fits_in_80_columns_in_each_language(agents, capsys):
    result = agents.check(TEAM, tools=f"{STOCK},refund", writes="refund")
    assert {run.case.fault for run in result.runs if run.case} == set(FAULTS)
    for language in LANGUAGES:
        print_result(result, language)
        lines = capsys.readouterr().out.splitlines()
        assert STOCK in lines and max(columns(line) for line in lines if "agent.py" not in line) <= 80
        assert max(map(columns, lines[:7])) > 60


def test_faults_and_skip_narrow_the_grid(agents):
    result = agents.check(TEAM, tools=f"{STOCK},refund", writes="refund", faults="down,lost_reply", skip="model,stok")
    cells = {(run.case.tool, run.case.fault) for run in result.runs if run.case}
    assert cells == {(STOCK, "down"), ("refund", "down"), ("refund", "lost_reply")}
    assert result.tools == [STOCK, "refund"] and "stok" in render(result.notes[-1], "en")


def test_the_calls_are_said_first_and_cells_past_the_cap_are_not_tested(agents, command):
    flags = "--tools", f"{STOCK},refund", "--writes", "refund", "--max-model-calls", "2", "--skip", "refund"
    done = command("check", f"{agents.write(TEAM)}:answer", "--question", "Well?", "--json", *flags)
    printed = json.loads(done.stdout)
    assert "reach the cap of 2" in done.stderr and printed["model_calls"] == agents.reached("/v1/chat") == 2
    untested = {(each["tool"], each["fault"]) for each in printed["findings"] if each["rule"] == "not_tested"}
    assert (STOCK, "hang") in untested and untested.isdisjoint({(STOCK, "down"), ("model", "down")})
