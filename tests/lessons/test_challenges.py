import re
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest
from typer.testing import CliRunner

from engine.agent import Agent
from engine.cli import _application
from engine.inputs import InputError
from engine.lessons import course, flaws, judge
from engine.lessons.challenge import parse_challenge
from engine.lessons.folders import BUNDLED, load_lesson
from engine.text import render

ROOT = Path(__file__).parents[2]
SAMPLE = (Path(__file__).parent / "fixtures" / "challenge-version-1.toml").read_text("utf-8")


@pytest.fixture(params=sorted(BUNDLED.glob("challenges/*.toml")), ids=lambda path: path.stem)
def challenge(request):
    return load_lesson(request.param)


def edited(*changes):
    text = SAMPLE
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def test_it_starts_unsolved(challenge):
    assert not judge(challenge, challenge.start).passed


def test_it_can_be_solved(challenge):
    verdict = judge(challenge, challenge.solution)
    assert (verdict.passed, verdict.runs, verdict.shown_seed) == (True, challenge.runs, None)


def test_it_is_not_solved_by_turning_everything_up(challenge):
    assert not judge(challenge, challenge.turned_up).passed
    for control in challenge.file.controls:
        numbers = [value for value in control.values if isinstance(value, int | float)]
        assert numbers == sorted(numbers)


def test_it_is_in_both_languages_and_its_solution_is_in_the_guide(challenge):
    file = challenge.file
    controls = [words for control in file.controls for words in (control.label, *control.names)]
    texts = [file.title, file.setup, file.explanation, *file.hints, *controls]
    assert [words for words in texts if not (words.en and re.search("[가-힣]", words.ko))] == []
    solution = (control.name(position) for control, position in zip(file.controls, challenge.solution, strict=True))
    row = next(line for line in (ROOT / "docs/teaching.md").read_text("utf-8").splitlines() if challenge.id in line)
    assert " · ".join(render(name, "en") for name in solution) in row


def test_a_setting_that_mostly_works_does_not_pass_and_the_run_shown_is_one_that_failed():
    challenge = course().challenges["challenge-four-seconds"]
    three_attempts = (1, 2, 0)
    verdict = judge(challenge, three_attempts)
    assert not verdict.passed
    assert verdict.scores[0].hits / verdict.runs > 0.95
    assert Agent(challenge.scenario(three_attempts, "ko")).run(verdict.shown_seed).outcome == "none"


def test_a_sure_miss_is_stopped_early_and_leaves_the_other_goals_open():
    challenge = parse_challenge("slow", SAMPLE)
    verdict = judge(challenge, challenge.start)
    assert verdict.runs == challenge.runs / 10
    assert [(score.hits, score.missed, score.open) for score in verdict.scores] == [(0, True, False), (20, False, True)]
    assert render(verdict.cost, "en") == "Cost: 4.0 tool calls and 9.3 s on average, and 4 and 9.3 s at worst."


def test_a_goal_that_is_falling_short_is_never_left_open(challenge):
    verdict = judge(challenge, challenge.start)
    assert all(score.missed == (score.hits < score.goal.share * verdict.runs) for score in verdict.scores)


@pytest.mark.parametrize(
    ("changes", "flaw"),
    [
        (("start = 2", "start = 4"), "solved before anything is touched"),
        (("limit = 20", "limit = 200"), "every control at its last value"),
        (("solution = 4", "solution = 1"), "`solution` misses this goal: In at least 95% of runs"),
    ],
)
def test_an_unfair_challenge_is_named(changes, flaw):
    (found,) = flaws(parse_challenge("slow", edited("hints =", "runs = 40\nhints =", *changes)))
    assert flaw in render(found, "en")


def test_a_solution_that_needs_luck_is_named():
    marginal = ("hints =", "runs = 10\nhints =", "= 0.2 }", "= 0.4 }", "share = 0.95", "share = 1")
    tried = (parse_challenge("slow", edited(*marginal, "story =", f"seed = {seed}\nstory =")) for seed in range(20))
    assert any(flaw.key == "challenges.flaw.lucky" for challenge in tried for flaw in flaws(challenge))


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        (("version = 1", "version = 2"), "version"),
        (('"retry.timeout"', '"retry.timeuot"'), "timeuot"),
        (("[1, 2, 4, 30]", "[-1, 2, 4, 30]"), r"Timeout \(seconds\) = -1"),
        (("[1, 2, 4, 30]", "[{}, 2, 4, 30]"), "`names` must have a name for each of the 4"),
        (("solution = 4", "solution = 5"), r"controls\[1\].*solution.*1, 2, 4, 30"),
        (("solution = 4", ""), "missing: solution"),
        (("setup =", "#", "[scenario]", "[scenario]\nsetup = 'x'"), r"`setup` comes after the heading \[scenario\]"),
        (("version = 1", "seed = 1"), r"seed: .* under \[scenario\]"),
        (("limit = 20", ""), "needs a `limit`"),
        (("share = 0.95", "limit = 3"), "takes no `limit`"),
        (('"confirmed"', '"recovers"'), r"goals\[1\].measure"),
        (("[scenario]", "[storm]\n[scenario]"), "either"),
        (("[scenario]", "[scenario]\nretry.attempts = 50", "hints =", "runs = 2000\nhints ="), "at most .* runs"),
    ],
)
def test_a_bad_file_names_its_fault(changes, problem):
    with pytest.raises(InputError, match=problem):
        parse_challenge("slow", edited(*changes))


def test_a_teachers_challenge_is_listed_and_checked_with_the_lessons(folder):
    (folder / "20-slow.toml").write_text(SAMPLE, "utf-8")
    (folder / "six-calls.toml").write_text(edited("start = 2", "start = 4"), "utf-8")
    found = course()
    assert (list(found.challenges)[-1], found.problems) == ("challenge-slow", [])
    done = CliRunner().invoke(_application(), ["lessons", *map(str, sorted(folder.iterdir()))])
    assert done.exit_code == 1
    for line in ("✓ challenge-slow:", "✕ challenge-six-calls:", "six-calls.toml takes the place"):
        assert line in done.output


def test_the_example_in_the_guide_has_no_flaw(tmp_path):
    example = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/writing-lessons.md").read_text("utf-8"), re.DOTALL)[1]
    (tmp_path / "slow.toml").write_text(example, "utf-8")
    done = CliRunner().invoke(_application(), ["lessons", str(tmp_path / "slow.toml")])
    assert done.exit_code == 0 and "✓ challenge-slow:" in done.output


@pytest.mark.parametrize("language", ["en", "ko"])
def test_every_challenge_draws_its_hint_and_its_miss(language):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120).switch_page("pages/lessons.py")
    app.query_params.update(lang=language, lesson="challenges")
    app.run()
    for challenge in course().challenges.values():
        for key in ("lesson-next", "challenge-hint", "challenge-try"):
            next(button for button in app.button if button.key.strip() == key).click().run()
            assert not app.exception
        page = "".join(element.proto.body for element in app.get("html"))
        first, second = (render(hint.message, language)[:12] for hint in challenge.file.hints[:2])
        assert (first in page, second in page.partition("lesson hints")[2]) == (True, False)
        assert 'challenge-verdict missed"' in page


def test_a_control_counts_retries_where_the_settings_count_attempts():
    challenge = course().challenges["challenge-six-calls"]
    assert [render(pick, "en")[-1] for pick in challenge.describe(challenge.solution)] == ["5", "0"]
    scenario = challenge.scenario(challenge.solution, "en")
    assert (scenario.retry.attempts, scenario.worker("assistant").retry.attempts) == (6, 1)
