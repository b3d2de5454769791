import math
import re

import pytest

from engine.agent import run
from engine.inputs import InputError
from engine.lab import FREQUENCIES, frequency_words, how_often, how_often_html, hundred, hundred_html
from engine.presets import presets
from engine.scenario import make_scenario
from engine.simulation import Stopped
from engine.text import LANGUAGES, render
from tests.support.scenarios import scenario

FIRST = presets()["first-look"].scenario
RUN_BY_RUN = scenario(story="price", search_web={"failure_probability": 0.8}, planner={"latency_spread": 1})


def ending(settings, seed):
    trace = run(settings.changed({("seed",): seed}), listener=None)
    if trace.answer and trace.answer.misleads:
        return "misled"
    return {"complete": "whole", "partial": "partial"}.get(trace.outcome, "nothing")


def own(tools, **more):
    return make_scenario({"story": "custom", "tools": tools, **more})


def notes(table):
    return " ".join(render(note, "en") for note in table.notes)


def test_the_marks_are_within_one_of_the_formula():
    chances = [tool.failure_probability ** FIRST.tool_policy(name).attempts for name, tool in FIRST.tools.items()]
    assert abs(hundred(FIRST).counts["whole"] - 100 * math.prod(1 - chance for chance in chances)) <= 1


@pytest.mark.parametrize("name", presets())
def test_each_mark_of_a_preset_plays_a_run_that_ends_that_way(name):
    settings = presets()[name].scenario
    marks = hundred(settings)
    shown = re.findall(r'odds-mark (\w+)" data-seed="(\d+)"', hundred_html(marks, "en"))
    assert len(shown) == 100 and not marks.is_rough
    assert all(ending(settings, int(seed)) == mark for mark, seed in shown[::20] + shown[-1:])


def test_watching_a_run_leaves_the_marks_alone():
    assert hundred(FIRST.changed({("seed",): 5})) is hundred(FIRST)


def test_the_legend_tells_before_and_after_and_only_the_present_plays():
    now = hundred(FIRST.changed({("retry", "attempts"): 6}))
    page = hundred_html(now, "ko", hundred(FIRST))
    assert f"{hundred(FIRST).counts['whole']} → {now.counts['whole']}" in page
    assert len(re.findall(r'<i [^>]*data-seed="\d+"', page)) == 100


def test_a_rare_harm_is_not_rounded_away():
    rare = own({"api": {"failure_probability": 0.1}}, defences={"describe_failures": False})
    assert hundred(rare).counts["misled"] == 0
    assert "misled</span> <b>&lt;1</b>" in hundred_html(hundred(rare), "en")


def test_whole_answers_do_not_hide_a_write_that_happens_twice():
    assert "For 100, a change is made twice" in hundred_html(hundred(presets()["booked-twice"].scenario), "en")


def test_a_rough_count_says_so_until_a_thorough_one_takes_its_place(monkeypatch):
    rough = hundred(RUN_BY_RUN)
    assert rough.is_rough and f"±{rough.margin}" in hundred_html(rough, "en")

    def stop(_):
        raise Stopped

    with pytest.raises(Stopped):
        hundred(RUN_BY_RUN, thorough=True, progress=stop)
    assert hundred(RUN_BY_RUN) is rough
    monkeypatch.setitem(hundred.__globals__, "ENOUGH_RUNS", rough.runs + 50)
    assert hundred(RUN_BY_RUN, thorough=True).runs == hundred(RUN_BY_RUN).runs == rough.runs + 50


def test_each_row_is_watched_on_the_same_luck_and_shows_what_helps():
    table = how_often(FIRST, 1_000)
    assert [(name, ending(each, each.seed)) for name, each, _ in table.options] == [
        ("as_it_is", "partial"),
        ("patience", "whole"),
        ("backup", "whole"),
    ]
    assert len({option.scenario.seed for option in table.options}) == 1
    now, patient, _ = (option.marks for option in table.options)
    assert patient.slowest > now.slowest == 3.9 and patient.calls > now.calls
    assert sum(now.out_of(1_000).values()) == 1_000
    assert f">{now.out_of(1_000)['whole']}<" in how_often_html(table, "en")
    assert "made-up failure rates" in notes(table) and "staged to hit" not in notes(table)


def test_a_staged_failure_is_not_passed_off_as_a_usual_day_and_spares_the_backup():
    table = how_often(own({"api": {"failure_probability": 1}}), 50)
    assert [option.marks.counts["whole"] for option in table.options] == [0, 0, 100]
    assert "not a usual day" in notes(table)


def test_a_write_gets_no_backup_and_more_retries_only_if_a_repeat_is_recognised():
    pay = {"<b>pay</b>": {"writes": True, "failure": "lost_reply", "failure_probability": 0.3}}
    with_keys = how_often(own(pay), 1_000)
    assert [option.name for option in with_keys.options] == ["as_it_is", "patience"]
    assert re.search(r"up to (29|30)[.\d]*% of questions, the assistant sends a change again", notes(with_keys))
    without = how_often(own(pay, defences={"idempotency_keys": False}), 1_000)
    assert [option.name for option in without.options] == ["as_it_is"]
    page = how_often_html(without, "en")
    assert "Done twice" in page and "<b>pay" not in page and "&lt;b&gt;pay" in page


def test_patience_lifts_the_limits_that_would_make_more_retries_useless():
    table = how_often(own({"api": {"script": ["rate_limit"], "retry_after": 45}}), 10)
    assert [option.marks.counts["whole"] for option in table.options[:2]] == [0, 100]


@pytest.mark.parametrize("questions", [0, -5, 10**9])
def test_an_impossible_number_of_questions_is_refused(questions):
    with pytest.raises(InputError):
        how_often(FIRST, questions)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_frequency_has_words_of_its_own(language):
    said = [render(frequency_words(value), language) for value in (*FREQUENCIES.values(), 0.17)]
    assert len(set(said)) == len(said) and "17%" in said[-1]
