import json
import pickle
import sys
import threading

import pytest

from engine.fitting import upload
from engine.importing import ReadOptions
from engine.text import render

CALLS = b"tool,status,ms\n" + b"a,ok,5\na,503,5\n" * 20


def read(content=CALLS):
    return upload.read_isolated("may.csv", content, ReadOptions())


def test_the_worker_brings_back_the_figures_or_the_refusal():
    assert [(tool.count, tool.failures) for tool in read().upload.tools] == [(40, 20)]
    refused = read(b"route,rc\na,200")
    assert (refused.layout.header, render(refused.refusal, "en")[:24]) == (["route", "rc"], "may.csv: Found no column")


@pytest.mark.parametrize(
    ("limit", "told"), [("MAX_MEMORY_MEGABYTES", "more than 0 MB of memory"), ("MAX_READING_SECONDS", "than 0 seconds")]
)
def test_a_worker_past_a_limit_is_stopped(monkeypatch, limit, told):
    monkeypatch.setattr(upload, limit, 0)
    monkeypatch.setattr(upload, "SECONDS_BETWEEN_LOOKS", 0.001)
    assert told in render(read(CALLS * 10_000).refusal, "en")


def test_a_worker_that_dies_or_never_starts_is_a_sentence_and_frees_its_turn(monkeypatch, tmp_path):
    monkeypatch.setattr(upload, "_SLOTS", threading.BoundedSemaphore(1))
    (tmp_path / "psutil.py").write_text("import os; os._exit(134)")
    monkeypatch.syspath_prepend(tmp_path)
    assert "stopped unexpectedly" in render(read().refusal, "en")
    monkeypatch.setattr(sys, "executable", str(tmp_path / "absent"))
    assert "stopped unexpectedly" in render(read().refusal, "en")


def test_an_upload_that_gets_no_turn_is_told_so(monkeypatch):
    monkeypatch.setattr(upload, "_SLOTS", threading.Semaphore(0))
    monkeypatch.setattr(upload, "MAX_WAIT_SECONDS", 0)
    assert "busy" in render(read().refusal, "en")


def test_what_comes_back_does_not_grow_with_the_file(monkeypatch):
    monkeypatch.setattr(upload, "MOST_CALLS", 10)
    small, large = (upload.read_upload("may.csv", CALLS * times, ReadOptions()) for times in (250, 1_000))
    assert (large.upload.whole.count, len(large.upload.whole.failed)) == (40_000, 10)
    assert len(pickle.dumps(large)) < 1.1 * len(pickle.dumps(small))


def test_of_many_tools_the_worst_come_back_and_the_summary_has_them_all():
    def uploaded(tools):
        rows = "".join(f"/orders/{number},ok,5\n" for number in range(tools))
        return upload.read_upload("may.csv", f"tool,status,ms\n{rows}last,503,5".encode(), ReadOptions()).upload

    small, large = uploaded(5_000), uploaded(15_000)
    assert (large.tools[0].name, len(large.tools), large.tool_count) == ("last", upload.MOST_TOOLS, 15_001)
    assert len(json.loads(large.summary_json())["tools"]) == 15_001
    assert len(pickle.dumps(large)) < 1.2 * len(pickle.dumps(small))
