"""The examples in docs/scenarios.md and docs/library.md do what the pages say."""

import re
from pathlib import Path

import pytest

import engine
from engine.agent import run
from engine.scenario import AssistantSettings, Defences, RetrySettings, Scenario, ToolSettings, parse_scenario
from engine.scenario.tables import SavedCopySettings
from tests.support.scenarios import answer, column

DOCS = Path(__file__).parents[2] / "docs"
SCENARIOS, LIBRARY = ((DOCS / name).read_text("utf-8") for name in ("scenarios.md", "library.md"))


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def test_the_scenario_examples_run_as_described():
    search_down, refund, saved_copy = (run(parse_scenario(source)) for source in examples(SCENARIOS, "toml"))
    assert (column(search_down, "search_web", "wait"), search_down.outcome) == ([1.5, 3, 6, None], "partial")
    assert (refund.plan, refund.outcome, len(refund.effects)) == (["clerk"], "complete", 1)
    assert answer(saved_copy).count("As of 2 hours ago: Fit 5: 41 in stock. Not checked just now.") == 1


@pytest.mark.parametrize(
    "table", [Scenario, ToolSettings, RetrySettings, Defences, AssistantSettings, SavedCopySettings]
)
def test_every_key_of_the_format_is_documented(table):
    assert table.model_fields.keys() <= set(re.findall(r"`\[?(\w+)", SCENARIOS))


@pytest.mark.parametrize("example", examples(LIBRARY, "python"), ids=lambda example: example.splitlines()[-1][:30])
def test_a_library_example_prints_what_its_last_line_shows(example, capsys):
    exec(example, {})
    assert f"# {capsys.readouterr().out}" == example.splitlines(keepends=True)[-1]


def test_every_public_name_is_documented():
    assert [name for name in engine.__all__ if f"| `{name}` |" not in LIBRARY] == []
