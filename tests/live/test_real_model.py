"""Opt-in: granite-4.0-350m, a real model that calls tools, served on this computer."""

import os

import pytest

from engine.live import LiveRun, check_connection
from engine.scenario import make_scenario
from engine.text import render
from engine.views import answer_text

ADDRESS = os.environ.get("RESILIENCE_TEST_MODEL_URL")
pytestmark = pytest.mark.skipif(not ADDRESS, reason="set RESILIENCE_TEST_MODEL_URL to a server of granite-4.0-350m")


@pytest.fixture(autouse=True)
def granite(monkeypatch, fresh_limits):
    monkeypatch.setenv("OPENAI_BASE_URL", ADDRESS)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    monkeypatch.setenv("RESILIENCE_MODEL", os.environ.get("RESILIENCE_TEST_MODEL", "granite"))
    monkeypatch.setenv("RESILIENCE_MODEL_OPTIONS", '{"temperature": 0, "max_tokens": 400}')
    monkeypatch.setenv("RESILIENCE_LIVE_SECONDS", "900")


def asked(question, **settings):
    return LiveRun(make_scenario({"story": "price", "question": question} | settings), model=True).result()


def test_the_connection_test_passes():
    works, text = check_connection()
    assert works, render(text, "en")


def test_it_calls_a_tool_which_is_retried_and_answers_from_the_result():
    trace = asked("What is our price for the Fit 5?", tools={"get_product_info": {"script": ["connection"]}})
    assert [row.outcome for row in trace.rows_for("get_product_info")] == ["failed", "ok"]
    assert {row.outcome for row in trace.rows if row.layer == "model"} == {"ok"}
    assert trace.item("price").status == "confirmed"
    assert "159,000" in trace.answer.prose


def test_with_every_tool_down_it_confirms_nothing():
    down = {"failure_probability": 1}
    trace = asked("What is our price for the Fit 5?", tools={"get_product_info": down, "search_web": down})
    assert "gave_up" in [item.reason for item in trace.items]
    assert trace.outcome == "none"


def test_a_reply_that_meets_the_token_limit_is_not_used(monkeypatch):
    monkeypatch.setenv("RESILIENCE_MODEL_OPTIONS", '{"temperature": 0, "max_tokens": 2}')
    trace = asked("What is our price for the Fit 5?")
    assert {row.error for row in trace.rows} == {"CutOffError"}
    assert trace.answer.prose is None
    assert "cut off at a token limit" in answer_text(trace.answer, "en")
