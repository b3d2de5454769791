"""A teacher's own files: good ones, broken ones, and ones as editors really save them."""

import unicodedata

import pytest

from engine.inputs import InputError
from engine.lessons import course, failures
from engine.lessons.folders import BUNDLED
from engine.lessons.lesson import parse_lesson
from engine.text import render

BUNDLED_COUNT = len(list(BUNDLED.glob("*.toml")))


def problems(found):
    assert all(render(problem, "ko") for problem in found.problems)
    return [render(problem, "en") for problem in found.problems]


def test_a_file_of_version_1_opens_and_holds(sample):
    assert failures(parse_lesson("old", sample)) == []


def test_new_files_follow_the_bundled_lessons_in_the_order_of_their_numbers(folder, sample):
    for name in ("10-later.toml", "2 Sooner.TOML", "._2 Sooner.TOML", "notes.txt"):
        (folder / name).write_text(sample, "utf-8")
    found = course()
    assert list(found.lessons)[BUNDLED_COUNT:] == ["sooner", "later"]
    assert found.problems == []


def test_without_the_variable_they_are_in_the_data_folder(tmp_path, monkeypatch, sample):
    monkeypatch.delenv("RESILIENCE_LESSONS_DIR")
    assert course().problems == []
    (tmp_path / "data" / "lessons").mkdir(parents=True)
    (tmp_path / "data" / "lessons" / "mine.toml").write_text(sample, "utf-8")
    assert course().find("mine").file.title.en == "A slow search"


def test_an_edit_shows_without_a_restart(folder, sample):
    for title in ("First", "Other"):
        (folder / "mine.toml").write_text(sample.replace("A slow search", title), "utf-8")
        assert course().find("mine").file.title.en == title


def test_a_file_with_a_bundled_id_takes_its_place(folder, sample):
    (folder / "two-layers.toml").write_text(sample, "utf-8")
    found = course()
    assert len(found.lessons) == BUNDLED_COUNT
    assert found.find("11").file.title.en == "A slow search"
    (note,) = found.notes
    assert render(note, "en").startswith("two-layers.toml takes the place of the bundled lesson two-layers")


@pytest.mark.parametrize("stem", ["3-1", "1", "01", "2026", "challenges"])
def test_a_file_named_like_a_place_has_its_own_link_and_takes_no_other(folder, sample, stem):
    (folder / f"{stem}.toml").write_text(sample, "utf-8")
    found = course()
    mine = list(found.lessons.values())[-1]
    assert found.find("1").id == "errors-have-kinds"
    assert found.find("challenges") is None
    assert found.find(mine.id) is mine
    assert mine.file.title.en == "A slow search"


@pytest.mark.parametrize("heading", ["[prediction]", "[scenario]", "[right]", "[[claims]]", "[code]"])
@pytest.mark.parametrize("key", ["notice", "changed", "title"])
def test_a_key_that_slipped_into_a_table_is_sent_to_the_top(sample, heading, key):
    lines = sample.splitlines()
    moved = lines.pop(next(place for place, line in enumerate(lines) if line.startswith(key)))
    lines.insert(lines.index(heading) + 1, moved)
    with pytest.raises(InputError, match=rf"`{key}` comes after the heading \[{heading.strip('[]')}\]"):
        parse_lesson("mine", "\n".join(lines))


@pytest.mark.parametrize("name", ["two-layers", " Two-Layers ", "11", "011", "11-two-layers"])
def test_a_link_may_name_a_lesson_in_several_ways(name):
    assert course().find(name).id == "two-layers"


def test_a_file_from_windows_or_a_mac_is_the_same_lesson(folder, sample):
    decomposed = unicodedata.normalize("NFD", sample).replace("\n", "\r\n")
    (folder / unicodedata.normalize("NFD", "느린-검색.toml")).write_bytes(decomposed.encode("utf-8-sig"))
    assert course().find("느린-검색").file == parse_lesson("clean", sample).file


def test_one_language_stands_in_for_the_other(sample):
    title = parse_lesson("mine", sample.replace('en = "A slow search", ', "")).file.title
    assert render(title.message, "en") == "느린 검색"


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("version = 1", "version = 2\nhologram = true", "A newer file needs a newer release"),
        ('answer = "B"', "answer = B", "Syntax error on line 13"),
        ('answer = "B"', 'answer = "C"', "prediction: answer: must be one of A, B, not 'C'"),
        ('answer = "B"', "", "prediction: these keys are missing: answer"),
        ("setup =", "setpu =", "Did you mean setup?"),
        ("setup =", "# setup =", "these keys are missing: setup"),
        ("changed =", "# changed =", "these keys are missing: changed"),
        ('"Allow 2 s"', '" "', "left.label: must not be empty"),
        ('"It makes the search faster", ', "", "prediction.choices: must have 2 to 6 entries"),
        ("timeout = 2", "timeout = -2", "[left], with the shared ones: retry.timeout: must be a number"),
        ("tools.search_web", "tools.serach_web", "Did you mean search_web?"),
        ("tools.search_web", "tools.mine", 'put story = "custom" under [scenario]'),
        ("version = 1", 'story = "custom"', "story: This setting belongs directly under [scenario]"),
        ("timeout = 2", "timeout = 2\nsettings.retry.seed = 1", "belongs directly under [scenario]"),
        ("timeout = 5", "timeout = 2", "The two sides have the same settings"),
        ("timeout = 5", "timeout = 5\nsettings.seed = 9", "different seeds"),
        ("[scenario]", "[storm]\n[scenario]", "A lesson with [storm] cannot have [scenario]"),
        ('take = "count"', 'take = "mean"', "claims[1].take: must be one of count"),
        ("left = 3\nright = 0", "", "claims[1]: a claim needs `left` or `right`"),
        ("left = 3", "left = {}", "claims[1].left: needs a value"),
        ("left = 3", "left.over = 3", "unknown key 'over'"),
        ("(2, 5):", "(2, 5)", "line 1 of the code is not valid Python"),
        ('"in time" =', '"on time" =', "'on time', which is not in `source`"),
        ('"제때 도착"', "'제때 \"도착'", "line 2 of the code is not valid Python"),
    ],
)
def test_a_broken_file_is_named_with_its_fault_and_the_rest_work(folder, sample, old, new, fault):
    assert old in sample
    (folder / "broken.toml").write_text(sample.replace(old, new), "utf-8")
    (folder / "sound.toml").write_text(sample, "utf-8")
    found = course()
    (problem,) = problems(found)
    assert problem.startswith("broken.toml: ")
    assert fault in problem
    assert list(found.lessons)[BUNDLED_COUNT:] == ["sound"]


def test_files_that_are_not_lessons_at_all_are_named_too(folder, sample):
    (folder / "a.toml").write_bytes(sample.encode("cp949"))
    (folder / "b.toml").mkdir()
    (folder / "c.toml").write_text(sample[: sample.index("inspect")].replace("changed", "notice") + NO_RUNS, "utf-8")
    (folder / "d.toml.txt").write_text(sample, "utf-8")
    (folder / "e.toml").write_text(sample, "utf-8")
    (folder / "9-e.toml").write_text(sample, "utf-8")
    faults = ["not UTF-8", "Cannot read", "needs two runs", "added .txt", "is that of 9-e.toml too"]
    for problem, name, fault in zip(problems(course()), "abcde", faults, strict=True):
        assert problem.startswith(f"{name}.toml")
        assert fault in problem


NO_RUNS = 'prediction = { question = "?", choices = ["yes", "no"], answer = "a" }'


def test_a_folder_that_is_not_there_is_reported(folder):
    folder.rmdir()
    found = course()
    assert "RESILIENCE_LESSONS_DIR" in problems(found)[0]
    assert len(found.lessons) == BUNDLED_COUNT
