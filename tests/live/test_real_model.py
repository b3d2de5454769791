"""Opt-in: a real model, served on this computer. docs/live.md says how to start one."""

import os
import re

import pytest

from engine.live.run import LiveRun
from engine.scenario import make_scenario

ADDRESS = os.environ.get("RESILIENCE_TEST_MODEL_URL")


@pytest.mark.skipif(not ADDRESS, reason="set RESILIENCE_TEST_MODEL_URL to a server of SmolLM2-135M-Instruct")
def test_a_tiny_model_that_calls_no_tools_confirms_nothing(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", ADDRESS)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    monkeypatch.setenv("RESILIENCE_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
    trace = LiveRun(make_scenario({"story": "price"}), model=True).result()
    assert [row.outcome for row in trace.rows if row.layer == "model"] == ["ok"] * 3
    assert [item.reason for item in trace.items] == ["not_looked_up"] * 2
    # It decodes greedily, and invents a price in dollars.
    price = re.search(r"\$(\d+(?:,\d{3})*)", trace.answer.prose)[1]
    assert price in trace.answer.unsupported
