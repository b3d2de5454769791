"""`trace`, `list` and `purge`, and what `run` leaves for them."""

import json
import logging
import sys
import time

import pytest

from engine import Recording
from engine.cli import main


@pytest.fixture
def command(folder, clock, monkeypatch, capsys):
    """Gives the exit status, the output and the errors."""
    clock.now = time.time()
    logger = logging.getLogger("agent")
    level = logger.level
    monkeypatch.setattr(logger, "handlers", [])

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["resilience-playground", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    yield command
    logger.setLevel(level)


@pytest.fixture
def scenario(tmp_path):
    path = tmp_path / "flaky.toml"
    path.write_text('language = "ko"\n[tools.search_web]\nfailure_probability = 1\nretry = {attempts = 9}')
    return path


def test_trace_prints_what_run_printed(command, scenario):
    _, as_json, _ = command("run", scenario, "--json")
    assert command("trace", json.loads(as_json)["trace_id"], "--json") == (0, as_json, "")
    _, for_people, _ = command("run", scenario)
    assert command("trace", for_people.splitlines()[-1]) == (0, for_people, "")


def test_trace_prints_a_span_for_each_attempt(command, keep):
    trace = keep()
    otlp = json.loads(command("trace", trace.trace_id, "--otlp")[1])
    assert len(otlp["resourceSpans"][0]["scopeSpans"][0]["spans"]) == len(trace.rows)


def test_trace_prints_a_recording_without_an_agents_words(command):
    with Recording("Nightly sync") as recording:
        recording.call(int, "x")
    _, printed, _ = command("trace", recording.trace_id)
    assert "Nightly sync" in printed and "ValueError" in printed and "seed" not in printed


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["trace", "f" * 32], "f" * 32),
        (["trace", "7f3a"], "32 characters"),
        (["trace", "f" * 32, "--json", "--otlp"], "not both"),
        (["purge"], "exactly one"),
        (["purge", "f" * 32, "--all"], "exactly one"),
        (["purge", "f" * 32], "No stored run"),
        (["purge", ""], "not a trace id"),
        (["purge", "--older-than", "-1"], "older-than"),
    ],
)
def test_bad_input_is_refused_and_deletes_nothing(command, keep, store, arguments, complaint):
    keep()
    status, printed, errors = command(*arguments)
    assert (status, printed) == (2, "") and complaint in errors
    assert len(store.all_runs()) == 1


def test_the_operator_lists_and_purges_every_visit(command, keep):
    anns, bos = keep("ann", question="stock [bold]\x1b[2J"), keep("bo")
    listed = command("list")[1]
    assert anns.trace_id in listed and bos.trace_id in listed and "7 days" in listed
    assert "[bold]" in listed and "\x1b" not in listed
    assert [run["visit"] for run in json.loads(command("list", "--json", "--limit", 1)[1])["runs"]] == ["bo"]
    assert command("purge", "--older-than", 1)[1] == "Deleted 0 runs.\n"
    assert command("purge", anns.trace_id)[1] == "Deleted 1 run.\n"
    assert command("purge", "--all")[1] == "Deleted 1 run.\n"
    assert json.loads(command("list", "--json")[1])["runs"] == []


def test_a_damaged_store_never_stops_a_run(command, scenario, store):
    store.path.write_bytes(b"garbage" * 99)
    status, printed, errors = command("run", scenario, "--json")
    assert (status, json.loads(printed)["outcome"]) == (0, "partial")
    assert "Warning: This run was not stored" in errors and store.path.name in errors
    assert command("trace", json.loads(printed)["trace_id"])[0] == 2
    assert store.path.read_bytes() == b"garbage" * 99
