"""The Playground and the Lab of a server that was started with `--agent`."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.live.settings import Allowance
from engine.own_code import ServedAgent
from engine.scenario import make_scenario
from tests.support.loopback import serving
from tests.support.own_agents import HELPERS, Agents, shop
from tests.support.playground import drawn, playground, text

PLAIN = """
def stock(): return send("/stock")
def order(): return send("/order", {"units": 1})
def answer(question): return question + safely(stock) + safely(order)
"""
WITH_A_MODEL = """
def stock(): return send("/stock")
def order(): return send("/order", {"units": 1})
def answer(question):
    send("/v1/completions", {"model": "m", "prompt": "Well?"})
    return safely(stock) + safely(order)
"""


@pytest.fixture
def serve(tmp_path, monkeypatch):
    with serving(shop) as service, contextlib.ExitStack() as stack:
        monkeypatch.setenv("SHOP_URL", service.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr("engine.live.settings.MODEL_RUNS", Allowance(3600))
        agents = Agents(tmp_path, service)

        def start(source):
            agent = stack.enter_context(
                agents.open(HELPERS + source, tools="stock,order", writes="order", replays_models=False)
            )
            stack.enter_context(ServedAgent.serving(agent))
            return agents

        yield start


def finished(app):
    while app.get("progress"):
        time.sleep(0.1)
        drawn(app)
    return text(app)


def test_a_link_sets_the_failures_but_not_the_question_or_the_retries(serve):
    serve(PLAIN)
    tools = {"Stock": {"failure_probability": 1, "retry": {"attempts": 5}}, "other": {}}
    app = playground({"story": "custom", "question": "From a link", "tools": tools})
    assert [slider.label for slider in app.slider] == ["Failure chance"] * 2
    page = text(drawn(app.button(key="run").click()))
    assert "Well?That failed." in page
    assert "stock was tried once" in page
    assert "no effect: question, retry" in page
    assert "no tool called other" in page
    assert "say nothing of order" in page


def test_a_lessons_settings_play_on_the_built_in_agent_and_say_so(serve):
    serve(PLAIN)
    app = playground({"story": "leave"})
    assert "This is the built-in agent, not agent.py:answer" in text(app)
    assert "See what agent.py:answer does" in text(drawn(app.button(key="own-back").click()))


def test_visitors_share_the_agent_and_its_write_happens_once(serve):
    agents = serve(PLAIN)
    scenario = make_scenario({"story": "custom", "tools": {"stock": {"failure_probability": 0.5}}})

    def answer(seed):
        return ServedAgent.current.play(scenario, seed).trace.answer.prose

    alone = [answer(seed) for seed in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(answer, range(8))) == alone
    assert len(set(alone)) == 2
    assert agents.reached("/order") == 1


def test_with_a_model_many_runs_need_the_button_and_stop_at_the_hourly_cap(serve, monkeypatch):
    monkeypatch.setenv("RESILIENCE_LIVE_RUNS_PER_HOUR", "7")
    agents = serve(WITH_A_MODEL)
    app = drawn(playground().switch_page("pages/lab.py"))
    drawn(app.slider[-1].set_value(0.0))  # The model's own chance of failing, since a failed request is never sent.
    assert (app.button(key="own-start").label, agents.reached("/v1/completions")) == ("Run 5 times", 1)
    assert "From 5 runs" in finished(drawn(app.button(key="own-start").click()))
    drawn(app.slider[0].set_value(80.0))
    assert ("From 5 runs" in text(app), agents.reached("/v1/completions")) == (False, 6)
    page = finished(drawn(app.button(key="own-start").click()))
    assert "From 2 runs" in page
    assert "used up its runs" in page
    assert "used up its runs" in text(drawn(playground().button(key="run").click()))
    assert agents.reached("/v1/completions") == 8
