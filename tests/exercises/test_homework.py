import csv
import io
import json
import os
import sys
import tempfile
import unicodedata
from pathlib import Path

import pytest
from typer.testing import CliRunner

from engine.cli import _application
from engine.exercises import EXERCISES, collect_homework, homework, marking
from engine.exercises.student_files import starter

BACK_OFF = EXERCISES["back-off"]
RIGHT = (Path(__file__).parent / "solutions" / "back_off.py").read_text("utf-8")
KOREAN = RIGHT.replace("The lookup failed", "가격 조회에 실패했습니다")


@pytest.fixture(autouse=True)
def in_the_homework_folder(tmp_path, monkeypatch):
    (tmp_path / "class").mkdir()
    monkeypatch.chdir(tmp_path / "class")


def hand_in(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def command(*arguments):
    return CliRunner().invoke(_application(), ["exercise", *arguments])


def marked(files, *flags):
    hand_in(files)
    done = command("back-off", ".", "--csv", "marks.csv", *flags)
    assert done.exit_code == 0, done.output
    content = Path("marks.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    return {row.pop("file"): row for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))}, done.output


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]})


def test_a_class_is_marked_trial_by_trial():
    files = {"김.py": RIGHT, "=lee.py": starter(BACK_OFF, "ko"), "park.hwp": "", "practice_shop.py": "", "._김.py": "x"}
    rows, printed = marked(files)
    assert {name: list(row.values())[:-1] for name, row in rows.items()} == {
        "'=lee.py": list("01100"),
        "김.py": list("11111"),
    }
    assert rows["'=lee.py"]["reason"].startswith("The service is down for 3 s: It tried again at once")
    assert printed.startswith("This runs the students' code on this computer")
    assert all(part in printed for part in ("1/2 ✕ =lee.py", "2/2 ✓ 김.py", "1 of 2 passed", ".ipynb: park.hwp\n"))


def test_a_broken_file_costs_only_its_own_row_whose_reason_names_that_file(monkeypatch):
    monkeypatch.setattr(marking, "CPU_SECONDS", 1.0)
    shop = "import practice_shop, os, sys\n"
    broken = {
        "flood.py": (shop + "while True: print('x' * 10_000)", "got nowhere at flood.py:2"),
        "김/syntax.py": ("def (", f"at {Path('김/syntax.py')}:1"),
        "input.py": (shop + "input(); input()", "keyboard at input.py:2"),
        "asked.py": (shop + "def answer(question): ...", "without arguments"),
        "null.ipynb": (notebook("%%exercise back-off\n\0"), "at null.ipynb:1"),
        "typo.py": ("from practice_shop import get_prize", "at typo.py:1"),
        "guest.py": (shop + "def answer(): practice_shop.book_room('Kim')", "at practice_shop.py:"),
        "value.py": (shop + "answer = 1", "no function answer()"),
        "exit.py": (shop + "def answer(): sys.exit(1)", "SystemExit"),
        "died.py": (shop + "os._exit(0)", "process ended"),
        "empty.py": ("", "not run"),
        "picture.py": (bytes(range(128, 256)) + b"\0\x81", "not text"),
        "zipped.py": (b"PK\3\4\0\0\0", "not text"),
        "damaged.ipynb": ("[]", "not a Jupyter notebook"),
        "other.ipynb": (notebook("%%exercise book-once\n" + RIGHT), "no cell"),
    }
    rows, _ = marked({name: source for name, (source, _) in broken.items()} | {"zoe.py": RIGHT})
    assert [name for name, row in rows.items() if row["passed"] == "1"] == ["zoe.py"]
    assert {name: rows[name]["reason"] for name, (_, why) in broken.items() if why not in rows[name]["reason"]} == {}
    foreign = (tempfile.gettempdir(), BACK_OFF.file_name, marking._ENTRY_NAME, "--question")
    assert [row["reason"] for row in rows.values() if any(word in row["reason"] for word in foreign)] == []


def test_a_right_solution_passes_however_it_was_saved_and_named():
    files = {
        "random.py": ("import random\nrandom.random()\n" + KOREAN).replace("\n", "\r\n").encode("cp949"),
        "Kim 20/__init__.PY": ("# coding: cp949\n" + KOREAN).encode("utf-16"),
        "lab (1).ipynb": notebook("%%exercise back-off\n", "%%exercise 1\n" + KOREAN, "%%exercise nothing\n"),
    }
    rows, _ = marked(files, "--lang", "ko")
    assert {name: row["passed"] for name, row in rows.items()} == dict.fromkeys(files, "1")
    assert "연결이 한 번 거부될 때" in rows["random.py"]


def test_one_students_file_cannot_change_anothers_mark():
    spoils = f"import practice_shop\nopen({str(Path('b.py').resolve())!r}, 'w').close()\nopen('left.txt', 'w').close()"
    rows, _ = marked(
        {"a.py": spoils, "b.py": RIGHT, "copier.py": "import practice_shop\nfrom d import *", "d.py": RIGHT}
    )
    assert [row["passed"] for row in rows.values()] == list("0101")
    assert "ModuleNotFoundError" in rows["copier.py"]["reason"]
    assert not Path("left.txt").exists()


def test_a_program_that_is_no_solution_is_not_run():
    rows, _ = marked({"tidy.py": f"open({str(Path('ran').resolve())!r}, 'w').close()"})
    assert ("not run" in rows["tidy.py"]["reason"], Path("ran").exists()) == (True, False)


def test_a_fault_in_the_marking_costs_one_row(monkeypatch):
    monkeypatch.setattr(homework, "mark_code", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in marked({"a.py": RIGHT})[0]["a.py"]["reason"]


def test_korean_names_are_whole():
    names = [unicodedata.normalize("NFD", "김민수.py")]
    if sys.platform == "linux":
        names.append(os.fsdecode("이서연.py".encode("cp949")))
    hand_in(dict.fromkeys(names, ""))
    found = [name for name, _ in collect_homework(BACK_OFF, Path()).solutions]
    assert found == ["김민수.py", "이서연.py"][: len(names)]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("back-off . --csv a.py", "ends in .csv"),
        ("back-off a.py --report a.py", "ends in .html"),
        ("back-off nowhere --csv marks.csv", "folder that exists"),
        ("back-off . --report r.html", "one solution"),
        ("back-off . --csv nowhere/marks.csv", "Cannot write"),
        ("back-off . --python nowhere", "could not be started"),
        ("back-off zipped", "unpack it"),
        ("back-off --notebook lab.ipynb", "name none"),
    ],
)
def test_a_slip_is_a_sentence_and_loses_nothing(arguments, problem):
    hand_in({"a.py": RIGHT, "zipped/all.zip": ""})
    done = command(*arguments.split())
    assert (done.exit_code, problem in done.output, "1/1" in done.output) == (2, True, False), done.output
    assert Path("a.py").read_text("utf-8") == RIGHT


def test_a_report_plays_every_trial_and_links_to_no_server():
    hand_in({"a.py": starter(BACK_OFF, "en").replace("The lookup", "<img src=x> The lookup")})
    done = command("back-off", "a.py", "--report", "report.html")
    page = Path("report.html").read_text("utf-8")
    assert (done.exit_code, page.count('data-packed="'), "2 of 4 trials" in page) == (1, 4, True)
    assert "localhost" not in done.output + page and "<img" not in page and "“&lt;img src=x&gt; The" in page
