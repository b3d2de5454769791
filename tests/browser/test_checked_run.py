"""A run of somebody's own agent, as `check` stores it, on the Traces page."""

from pathlib import Path

from playwright.sync_api import expect

from engine.own_code import OwnAgent, agent_spec, trace_of
from engine.store import new_visit
from engine.store.runs import Store
from tests.support.own_agents import play
from tests.support.server import running_app

SOUND = Path(__file__).parents[2] / "engine/own_code/check/examples/sound.py"


def test_it_plays_with_its_waits_its_answer_and_the_tool_that_never_succeeded(visit, tmp_path):
    spec = agent_spec(f"{SOUND}:answer", question="Well?", tools="order,track,refund", writes="refund")
    with OwnAgent(spec) as agent:
        trace = trace_of(play(agent, "track", "down"), spec)
    Store(tmp_path / "data").keep(trace, visit=new_visit(), source="command_line")
    with running_app(tmp_path) as address:
        page = visit(f"{address}/traces?id={trace.trace_id}")
        expect(page.locator(".own-answer blockquote")).to_contain_text("I could not confirm where the parcel is.")
        marks = ["✓ order", "✕ track never succeeded, in 3 attempts.", "✓ refund"]
        expect(page.locator(".own-answer li")).to_have_text(marks)
        expect(page.locator(".timeline .attempt.failed")).to_have_count(3)
        expect(page.locator(".timeline .wait")).to_have_count(2)
