import json
from pathlib import Path

import pytest

from engine.agent import run
from engine.scenario import dump_scenario, load_scenario, masked, parse_scenario
from engine.scenario.limits import MAX_QUESTION_LENGTH
from engine.views import trace_as_json
from tests.support.scenarios import always, random_scenario, scenario

HERE = Path(__file__).parent


def test_a_version_1_file_gives_the_run_that_it_always_gave():
    pinned = json.loads((HERE / "version_1.json").read_text("utf-8"))
    trace = run(load_scenario(HERE / "version_1.toml"))
    assert len(trace.rows) == len(pinned["rows"])
    for row, expected in zip(trace.rows, pinned["rows"], strict=True):
        assert [getattr(row, name) for name in pinned["columns"]] == pytest.approx(expected, abs=1e-6)
    assert {item.id: item.reason for item in trace.items} == pinned["reasons"]
    assert len(trace.effects) == pinned["effects"]


def test_a_saved_scenario_opens_as_it_was_with_its_tools_in_order():
    for settings in [*map(random_scenario, range(150)), load_scenario(HERE / "version_1.toml")]:
        opened = parse_scenario(dump_scenario(settings))
        assert (opened, opened.tool_names) == (settings, settings.tool_names)


def test_a_saved_file_has_its_version_and_only_what_differs_from_the_defaults():
    assert dump_scenario(scenario(seed=4, max_steps=5)) == "version = 1\nseed = 4\n"


@pytest.mark.parametrize(
    "text", ["5$ or 10$, 20~25, ![x](y)", 'a "b"\n\\c\t\x1b[0m', "a." * 900, "재고 🙂 {0}"], ids=len
)
def test_a_users_text_survives_saving_exactly(text):
    settings = scenario(story="custom", question=text, tools={'a."b" c': {"fact": text}})
    assert parse_scenario(dump_scenario(settings)) == settings and settings.question == text


def test_no_secret_leaves_a_run_or_a_saved_file(caplog):
    caplog.set_level("DEBUG", logger="agent")
    secret = "password=hunter2"
    tools = {secret: always("bug", guess=secret), "b": {"label": secret, "fact": {"ko": secret}, "worker": secret}}
    settings = scenario(story="custom", question=secret, tools=tools, planner=always("bug"), off=["report_failures"])
    trace = run(settings)
    assert "hunter2" not in repr(trace) + repr(trace_as_json(trace)) + dump_scenario(settings) + caplog.text
    assert [item.status for item in trace.items] == ["invented", "confirmed"]


def test_names_that_differ_only_in_their_secrets_stay_apart_and_keep_their_settings():
    tools = {"token=one": always("bug"), "token=two": {}}
    settings = scenario(story="custom", tools=tools, workers={"token=two_worker": {"latency": 2}})
    trace = run(settings)
    assert [item.status for item in trace.items] == ["unconfirmed", "confirmed"]
    assert [row.duration for row in trace.rows if row.layer == "worker"] == [0.8, 2.3]
    assert masked(masked(settings)) == masked(settings)


def test_a_question_that_masking_makes_longer_can_still_be_saved_and_opened():
    settings = scenario(question=("pw=a " * MAX_QUESTION_LENGTH)[:MAX_QUESTION_LENGTH])
    assert parse_scenario(dump_scenario(settings)).question.startswith("pw=[masked] pw=[masked]")
