import ast
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest

from engine.resilience import GiveUp, Jitter, ScriptEntry
from engine.scenario import StoryName
from engine.text import bilingual, catalogue, figure, literal, render, say
from engine.trace import Layer, Outcome
from engine.trace.record import RowOutcome

ROOT = Path(__file__).parents[2]
ENGLISH, KOREAN = catalogue("en"), catalogue("ko")


def gaps(template):
    return {gap for _, gap, _, _ in Formatter().parse(template) if gap is not None}


def main_keys(templates):
    return {key for key in templates if not key.endswith("_one") or key.removesuffix("_one") not in templates}


def say_calls():
    """Each `say` in the source whose key is written out, or is a choice between two that are."""
    for path in [*ROOT.glob("app.py"), *ROOT.glob("engine/**/*.py"), *ROOT.glob("pages/**/*.py")]:
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "id", None) in ("say", "t", "tell") and call.args:
                first = call.args[0]
                for key in (first.body, first.orelse) if isinstance(first, ast.IfExp) else (first,):
                    if isinstance(key, ast.Constant) and isinstance(key.value, str):
                        yield f"{path.relative_to(ROOT)}:{call.lineno}", key.value, {word.arg for word in call.keywords}


def test_both_languages_have_the_same_keys():
    assert main_keys(ENGLISH) == main_keys(KOREAN)


def test_both_languages_have_the_same_gaps():
    shared = (main_keys(ENGLISH) & main_keys(KOREAN)) - {"text.bilingual"}
    assert [key for key in sorted(shared) if gaps(ENGLISH[key]) != gaps(KOREAN[key])] == []


@pytest.mark.parametrize("templates", [ENGLISH, KOREAN], ids=["en", "ko"])
def test_a_singular_needs_no_gap_that_its_plural_lacks(templates):
    singulars = templates.keys() - main_keys(templates)
    assert [key for key in singulars if gaps(templates[key]) - gaps(templates[key[:-4]]) - {"count"}] == []


def test_every_key_written_in_the_source_exists_and_gets_its_gaps_filled():
    calls = list(say_calls())
    assert len(calls) > 100
    assert [(place, key) for place, key, _ in calls if key not in ENGLISH] == []
    assert [(place, key) for place, key, given in calls if None not in given and gaps(ENGLISH[key]) - given] == []


@pytest.mark.parametrize(
    ("prefix", "values"),
    [
        ("names.layer", Layer),
        ("names.outcome", Outcome),
        ("names.row", RowOutcome),
        ("names.failure", ScriptEntry),
        ("names.jitter", Jitter),
        ("names.story", StoryName),
        ("names.gave_up", GiveUp),
        ("log.gave_up", GiveUp),
        ("run.ending", GiveUp),
    ],
)
def test_every_value_that_is_looked_up_by_name_has_a_text(prefix, values):
    assert [value for value in get_args(values) if f"{prefix}.{value}" not in ENGLISH] == []


def test_a_count_of_one_takes_the_singular():
    assert [render(say("run.result.written", count=count), "en")[-10:] for count in (1, 2)] == [
        " 1 report.",
        "2 reports.",
    ]


def test_a_users_braces_are_not_gaps():
    assert render(say("answer.question", question=literal("{0} {x:y}")), "en") == "Question: {0} {x:y}"


@pytest.mark.parametrize(
    ("word", "written"),
    [("검색", "검색은"), ("조회", "조회는"), ("Fit 5", "Fit 5는"), ("Fit 3", "Fit 3은"), ("api", "api은(는)")],
)
def test_a_korean_particle_fits_the_word_before_it(word, written):
    assert render(say("run.why.no_results", who=bilingual("", word)), "ko").startswith(written + " ")


@pytest.mark.parametrize(
    ("number", "written"), [(159_000, "159,000"), (0, "0"), (100.0, "100"), (1.256, "1.26"), (0.0004567, "0.000457")]
)
def test_figures_have_separators_and_a_short_wait_never_reads_as_zero(number, written):
    assert figure(number) == written
