"""A lesson that says something untrue is found out."""

import subprocess
import sys
from pathlib import Path

import pytest

from engine.lessons import comparison, course, failures
from engine.lessons.file_format import Expectation
from engine.lessons.folders import BUNDLED
from engine.lessons.lesson import parse_lesson
from engine.text import render


@pytest.mark.parametrize(
    ("expected", "values", "holds"),
    [
        (3, [3.0000000001], True),
        (3, [3, 3], False),
        (0, [], False),
        ([], [], True),
        ([], [0], False),
        ([1, 2], [2, 1], False),
        ({"at_least": 0}, [0, 5], True),
        ({"at_least": 1}, [], False),
        ({"at_most": 0}, [0, 1], False),
        ({"at_most": 9}, ["text"], False),
        ({"contains": "b"}, ["a", "abc"], True),
        ({"contains": "b"}, [], False),
        ({"contains": "a", "lacks": "b"}, ["a", "abc"], False),
    ],
)
def test_expectations(expected, values, holds):
    assert Expectation.model_validate(expected).met_by(values) is holds


@pytest.mark.parametrize(
    ("old", "new", "failure"),
    [
        ("left = 3", "left = 4", "claims[1].left: `attempts` should be [4], and is [3]."),
        ("right = 0", "right.at_least = 1", "claims[1].right: `attempts` should be at_least 1.0, and is [0]."),
        ('read = "attempts"', 'read = "atempts"', "Did you mean attempts?"),
        ("{ target =", "{ tagret =", "Did you mean target?"),
        ('read = "duration"', 'read = "duration.ms"', "'ms' cannot be read from a plain value"),
        ('take = "count"', 'take = "sum"', 'take = "sum" needs numbers'),
        ('["2 too late", "5 in time"]', '["5 in", "2 "]', "'2' was not printed, or not in this order"),
        ("3 < timeout", "3 < timeuot", "NameError"),
        ('story = "price"', 'story = "price"\nworkers.assistant.outage = [90, 99]', "no exact formula"),
    ],
)
def test_an_untrue_lesson_opens_and_is_told_why(sample, old, new, failure):
    assert old in sample
    found = failures(parse_lesson("mine", sample.replace(old, new)))
    assert failure in render(found[0], "en")
    assert render(found[0], "ko")


def test_a_count_far_from_the_formula_is_reported(sample):
    workers_fail_too = sample.replace("timeout = 5", "timeout = 1\nsettings.defences.catch_tool_errors = false")
    assert any("far from the formula" in render(each, "en") for each in failures(parse_lesson("x", workers_fail_too)))


def test_the_table_shows_what_happened_and_not_what_was_claimed(sample):
    (row,) = comparison(parse_lesson("mine", sample.replace("left = 3", "left = 99")), "en")
    assert (row.left, row.right) == ("3", "0")


@pytest.mark.parametrize(
    ("new", "status", "said"),
    [("left = 3", 0, "✓ mine: A slow search"), ("left = 4", 1, "should be [4]"), ("left = ", 2, "mine.toml: Syntax")],
)
def test_the_command_tells_by_its_exit_status(folder, sample, new, status, said):
    (folder / "mine.toml").write_text(sample.replace("left = 3", new), "utf-8")
    command = [sys.executable, "-m", "engine", "lessons", str(folder / "mine.toml")]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, encoding="utf-8")
    assert done.returncode == status
    assert said in done.stdout + done.stderr


def test_the_command_goes_on_after_a_file_that_it_cannot_read(folder, sample):
    (folder / "a.toml").write_text("title = oops", "utf-8")
    (folder / "two-layers.toml").write_text(sample, "utf-8")
    files = [str(folder / name) for name in ("a.toml", "gone.toml", "two-layers.toml")]
    command = [sys.executable, "-m", "engine", "lessons", *files]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, encoding="utf-8")
    assert done.returncode == 2
    assert "✓ two-layers" in done.stdout
    assert "takes the place of the bundled lesson" in done.stdout
    assert "a.toml" in done.stderr
    assert "gone.toml" in done.stderr


@pytest.mark.parametrize(("settings", "limit"), [("rate = 0.1\nseconds = 4000", "3,600"), ("rate = 9000", "1,000,000")])
def test_a_storm_that_the_page_cannot_draw_fails_the_check(settings, limit):
    text = (BUNDLED / "15-retry-storm.toml").read_text("utf-8").partition("[[claims]]")[0]
    text = text.replace("seconds = 120\n", "").replace("rate = 200", settings)
    left, _ = (render(failure, "en") for failure in failures(parse_lesson("long", text)))
    assert left.startswith("The page cannot draw the storm of [left]")
    assert limit in left


def test_a_mean_is_shown_as_one():
    calls, _ = comparison(course().find("why-jitter"), "en")
    assert calls.left.endswith(" (mean of 10 trials)")
