"""Every lesson that comes with the app is run, and held to what it says."""

import re
import socket
from pathlib import Path

import pytest
from pydantic import BaseModel

from engine.agent import run
from engine.lessons import Words, comparison, course, failures, run_snippet, worker_odds
from engine.lessons.folders import BUNDLED, load_lesson
from engine.lessons.lesson import parse_lesson
from engine.views import trace_as_json

FILES = sorted(BUNDLED.glob("*.toml"))
DOCS = Path(__file__).parents[2] / "docs"
TEACHING, WRITING = ((DOCS / name).read_text("utf-8") for name in ("teaching.md", "writing-lessons.md"))
HANGUL = re.compile("[가-힣]")


@pytest.fixture(params=FILES, ids=lambda path: path.stem)
def lesson(request):
    return load_lesson(request.param)


def texts_in(value):
    if isinstance(value, Words):
        yield value
    elif isinstance(value, BaseModel | tuple):
        for part in vars(value).values() if isinstance(value, BaseModel) else value:
            yield from texts_in(part)


def dotted_keys(table, prefix=""):
    for key, value in table.items():
        yield from dotted_keys(value, f"{prefix}{key}.") if isinstance(value, dict) and value else [prefix + key]


def test_the_list_numbers_them_as_their_files_do():
    found = course()
    assert found.problems == []
    assert [found.number(load_lesson(path)) for path in FILES] == [int(path.name[:2]) for path in FILES]
    assert len(FILES) >= 21


def test_its_claims_hold_and_its_code_prints_what_it_promises(lesson):
    assert lesson.file.claims or not lesson.sides
    assert lesson.file.code.prints
    assert failures(lesson) == []


def test_it_is_in_both_languages(lesson):
    for text in texts_in(lesson.file):
        is_figure_or_code = not re.search("[a-z]", re.sub("`.*?`", "", text.en))
        assert is_figure_or_code or HANGUL.search(text.ko or ""), text.en
        assert not HANGUL.search(text.en)
    assert HANGUL.search(lesson.file.code.translated(lesson.file.code.source, "ko"))


def test_its_sides_differ_in_one_setting_or_each_try_one_remedy(lesson):
    changed = {key for side in (lesson.file.left, lesson.file.right) if side for key in dotted_keys(side.settings)}
    assert len(changed) == (2 if lesson.id == "a-backup" else 1 if lesson.sides else 0)


def test_its_runs_go_the_same_way_in_korean(lesson):
    for side in lesson.sides:
        if not side.is_storm:
            english, korean = (run(side.scenario(language), listener=None) for language in ("en", "ko"))
            assert [(row.target, row.start, row.outcome) for row in english.rows] == [
                (row.target, row.start, row.outcome) for row in korean.rows
            ]
            assert [item.status for item in english.items] == [item.status for item in korean.items]


def test_the_guide_links_to_it_and_gives_its_answer(lesson):
    row = next(line for line in TEACHING.splitlines() if re.match(rf"\| \d+ `{lesson.id}`", line))
    assert f"**{lesson.file.prediction.answer}**" in row


def test_the_example_in_the_guide_holds():
    assert failures(parse_lesson("example", re.search(r"```toml\n(.*?)```", WRITING, re.DOTALL)[1])) == []


def test_errors_have_kinds_is_code_alone_and_finally_runs_every_time():
    lesson = course().find("errors-have-kinds")
    assert lesson.sides == ()
    assert run_snippet(lesson.file.code, "en").text.count("finally") == 6


def test_the_table_shows_the_real_waits_in_the_readers_language():
    rows = comparison(course().find("retry-and-back-off"), "ko")
    assert rows[0][1:] == ("0.1 · 0.2 · 0.4", "1.5 · 3 · 6")
    assert rows[-1][1:] == ("미확인으로 표시", "확인됨")


def test_blocked_search_needs_no_network(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    blocked, sample = (run(side.scenario("en"), listener=None) for side in course().find("search-is-blocked").sides)
    assert (blocked.outcome, sample.outcome) == ("partial", "complete")


def test_four_workers_fail_as_often_as_the_formula_says():
    unisolated, isolated = course().find("one-worker-down").sides
    one, *_, four = worker_odds(isolated, 2000)
    assert (one.formula, four.formula) == ("1 − 0.9", "1 − 0.9⁴")
    assert (one.by_formula, four.by_formula) == pytest.approx((0.1, 0.3439))
    assert (one.share, four.share) == pytest.approx((0.1, 0.3439), abs=0.03)

    scenario = unisolated.scenario("en")
    crashes = sum(run(scenario.changed({("seed",): seed}), listener=None).outcome == "crashed" for seed in range(100))
    assert crashes == worker_odds(isolated, 100)[-1].counted


@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_password_in_the_question_is_never_recorded(language):
    for side in course().find("reading-a-trace").sides:
        assert "tulip" in side.settings["question"][language]
        assert "tulip" not in str(trace_as_json(run(side.scenario(language), listener=None)))


def test_the_plans_closing_exercise_takes_six_retries():
    quick = course().find("retry-and-back-off").sides[0].scenario("en")
    outcomes = [run(quick.changed({("retry", "attempts"): 1 + retries}), listener=None).outcome for retries in (5, 6)]
    assert outcomes == ["partial", "complete"]
