import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from engine.cli import _application
from engine.exercises import EXERCISES, mark
from engine.exercises.student_files import starter
from engine.lessons import course
from engine.store import shared_store
from engine.text import LANGUAGES, render

SOLUTIONS = Path(__file__).parent / "solutions"
STARTERS_MISS = {
    "back-off": {"no_wait"},
    "bare-except": {"retried"},
    "empty-string": {"invented"},
    "one-worker-down": {"lacks"},
    "book-once": {"no_key"},
    "retry-after": {"not_as_asked"},
}
SLEEP = "time.sleep(base_delay * 2**attempt)"
CALL = "return safe_call(get_price, attempts=4, base_delay=0.5)"
KEY = "key = str(uuid.uuid4())"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def misses(name, source):
    file = Path("내 풀이.py")
    file.write_text(source, "utf-8")
    marks = mark(EXERCISES[name], file)
    assert all(render(each.title, language) + render(each.miss, language) for each in marks for language in LANGUAGES)
    return {each.miss.key.rpartition(".")[2] for each in marks if each.miss}


def solution(name, old="", new=""):
    source = (SOLUTIONS / EXERCISES[name].file_name).read_text("utf-8")
    assert old in source
    return source.replace(old, new)


def command(*arguments):
    return CliRunner().invoke(_application(), ["exercise", *arguments])


@pytest.mark.parametrize("name", EXERCISES)
def test_the_starter_misses_for_its_own_mistake_and_the_model_solution_passes(name):
    assert misses(name, starter(EXERCISES[name], "ko")) == STARTERS_MISS[name]
    assert misses(name, solution(name)) == set()


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("back-off", CALL, 'return "Our price is 159,000 won."', {"never_calls"}),
        ("back-off", CALL, 'return "It failed."', {"never_calls"}),
        ("back-off", CALL, 'safe_call(get_price)\n    return "It failed."', {"lacks"}),
        ("back-off", CALL, 'safe_call(get_price)\n    return "It is 159,000 won."', {"lacks", "invented"}),
        ("back-off", CALL, 'return safe_call(get_price) + " Or it failed."', {"false_alarm"}),
        ("back-off", CALL, "print(safe_call(get_price))", {"no_text"}),
        ("back-off", CALL, "return safe_call(get_prize)", {"first_run"}),
        ("back-off", CALL, f"input(); input(); {CALL}", {"first_run"}),
        ("back-off", CALL, 'try: get_price(1)\n    except TypeError: return "It failed."', {"wrong_call"}),
        ("back-off", SLEEP, "with __import__('contextlib').suppress(BaseException): input()", {"keyboard"}),
        ("back-off", SLEEP, "time.sleep(base_delay)", {"lacks", "same_waits"}),
        ("back-off", "attempt < attempts - 1", "True", {"last_wait"}),
        ("back-off", "attempts=4", "attempts=8", {"too_many"}),
        ("bare-except", "except Exception as", "except PermissionError as", {"crashed"}),
        ("bare-except", "(ConnectionError, TimeoutError)", "OSError", {"retried"}),
        ("bare-except", "(ConnectionError, TimeoutError)", "ConnectionError", {"no_retry"}),
        ("bare-except", "for attempt in range(3)", "while attempt := 1", {"endless"}),
        ("empty-string", ' or "The search found nothing."', "", {"invented"}),
        ("empty-string", "found nothing", "failed", {"not_a_failure"}),
        ("empty-string", "failed: {error}", "found nothing", {"silent", "same_answer"}),
        ("one-worker-down", 'f"The {name} could not be confirmed."', '""', {"silent"}),
        ("one-worker-down", "except Exception", "except ConnectionError", {"crashed"}),
        ("book-once", "guest, key", "guest, str(uuid.uuid4())", {"new_key"}),
        ("book-once", KEY, 'key = "my-key"', {"shared_key"}),
        ("book-once", "range(3)", "range(1)", {"no_retry"}),
        ("book-once", "could not be confirmed", "is done", {"silent"}),
        ("retry-after", 'getattr(error, "retry_after", 0.5 * 2**attempt)', "20", {"not_as_asked"}),
        ("retry-after", 'getattr(error, "retry_after", 0.5 * 2**attempt)', "error.retry_after", {"crashed"}),
    ],
)
def test_a_half_right_or_cheating_solution_misses(name, old, new, expected):
    assert misses(name, solution(name, old, new)) == expected


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("back-off", SLEEP, f"import random; {SLEEP}; time.sleep(random.random() / 10)"),
        ("back-off", CALL, f"{CALL}\n\nprint(answer())"),
        ("back-off", "def answer", "async def answer"),
        ("back-off", f"answer():\n    {CALL}", "answer(attempts=4):\n    return safe_call(get_price, attempts)"),
        ("back-off", "The lookup failed", "4번 시도했지만 가격을 가져오지 못했습니다"),
        ("empty-string", "The search found nothing.", "Sorry, I could not find any prices."),
        ("empty-string", "The search found nothing.", "검색 결과가 없습니다. 오류는 아닙니다."),
        ("back-off", CALL, 'return {"text": safe_call(get_price), "error": None, "waited": "3500 ms at most"}'),
        ("book-once", KEY, "key = uuid.uuid4()"),
        ("book-once", KEY, "import random; key = random.random()"),
        ("book-once", KEY, 'key = f"friday-{guest}"'),
    ],
)
def test_a_right_solution_in_other_words_passes(name, old, new):
    assert misses(name, solution(name, old, new)) == set()


def test_a_shop_of_the_students_own_is_not_used():
    Path("practice_shop.py").write_text('def get_price():\n    return "It never fails."\n')
    assert misses("back-off", starter(EXERCISES["back-off"], "en")) == {"no_wait"}


def test_from_the_list_to_a_pass():
    assert [name for name in EXERCISES if name not in command().output] == []
    assert command("book-once", "--lang", "ko").exit_code == 0
    assert "Ann has booking number" in subprocess.check_output([sys.executable, "book_once.py"], text=True)

    missed = command("book-once", "book_once.py")
    assert (missed.exit_code, "2 of 4 trials" in missed.output) == (1, True)
    assert len(shared_store().find(re.search(r"traces\?id=(\w+)", missed.output)[1]).trace.effects) == 3
    assert re.search(r"lesson=([\w-]+)", missed.output)[1] in course().lessons

    Path("book_once.py").write_text(solution("book-once"), "utf-8-sig", newline="\r\n")
    assert command("book-once").exit_code == 2
    passed = command("5", "book_once.py", "--lang", "ko")
    assert (passed.exit_code, "✓ 통과" in passed.output) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "source", "problem"),
    [
        (["backoff"], "", "back-off"),
        (["back-off", "nowhere.py"], "", "There is no file nowhere.py"),
        (["back-off", "mine.txt"], "", "cannot be marked"),
        (["back-off", "mine.py"], "\ndef answer(:", "SyntaxError.* mine.py:2"),
        (["back-off", "mine.py"], "def reply(): ...", "has no function answer"),
    ],
)
def test_bad_input_is_a_sentence(arguments, source, problem):
    Path("mine.py").write_text(source)
    done = command(*arguments)
    assert (done.exit_code, bool(re.search(problem, done.output))) == (2, True), done.output
