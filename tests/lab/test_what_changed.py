import pytest

from engine.lab import what_changed
from engine.presets import presets
from engine.text import render

FIRST = presets()["first-look"].scenario
SEARCH = ("tools", "search_web")


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({(*SEARCH, "retry", "attempts"): 4}, "Web search retries 2 → 3"),
        ({(*SEARCH, "failure_probability"): 0.07}, "Web search failure chance 70% → 7%"),
        ({(*SEARCH, "retry", "base_delay"): 2}, "Web search base delay 0.5 → 2 s"),
        ({(*SEARCH, "failure"): "timeout"}, "Web search: Kind of failure Connection error → Timeout"),
        ({(*SEARCH, "script"): ["ok"]}, "Web search: Outcomes of the first attempts edited"),
        ({(*SEARCH, "backup"): {}}, "Web search: It has a backup off → on"),
        ({("retry", "attempts"): 1}, "Retries 2 → 0"),
        ({("retry", "deadline"): 2}, "Deadline (s) not set → 2"),
        ({("defences", "describe_failures"): False}, "Describe a failure in a sentence on → off"),
        ({("planner", "retry", "attempts"): 4}, "Planner: Retries not set → 3"),
        ({("parallel",): False, ("max_steps",): 2}, "Workers run at the same time on → off, and 1 more"),
    ],
)
def test_a_change_is_told_in_the_sidebars_words(changes, told):
    assert render(what_changed(FIRST, FIRST.changed(changes)), "en") == told
