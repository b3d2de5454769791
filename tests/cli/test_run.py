import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SEARCH_DOWN = "[tools.search_web]\nfailure_probability = 1\n"


@pytest.fixture
def command(tmp_path):
    def run_file(source, *flags, **environment):
        file = tmp_path / "시나리오 1.toml"
        file.write_text(source, "utf-8")
        return subprocess.run(
            [sys.executable, "-m", "engine", "run", str(file), *flags],
            cwd=ROOT,
            env=os.environ | {"RESILIENCE_DATA_DIR": str(tmp_path / "data")} | environment,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    return run_file


def test_people_get_a_table_and_an_answer_and_the_log_goes_to_standard_error(command):
    done = command(SEARCH_DOWN)
    assert done.returncode == 0
    assert re.search(r"search_web .* 3 +✕ ConnectionError +300 +gave up", done.stdout)
    assert "Market prices: Not confirmed." in done.stdout and "sample" not in done.stdout
    assert re.findall(r"^[A-Z]+", done.stderr, re.MULTILINE) == ["WARNING", "WARNING", "ERROR"]


def test_the_json_has_the_keys_that_the_manual_lists_and_takes_the_seed_given(command):
    printed = json.loads(command("seed = 1\n" + SEARCH_DOWN, "--json", "--seed", "7", "--log-level", "DEBUG").stdout)
    assert (printed["version"], printed["seed"], printed["outcome"]) == (1, 7, "partial")
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs" / "library.md").read_text("utf-8")))
    assert {*printed, *printed["attempts"][0], *printed["items"][0], *printed["reports"][0]} <= documented


def test_a_simulated_crash_is_an_outcome_and_shows_what_was_lost(command):
    done = command(SEARCH_DOWN + "[defences]\ncatch_tool_errors = false\nisolate_workers = false")
    assert done.returncode == 0 and "Traceback" not in done.stderr
    assert "crashed with ConnectionError" in done.stdout and "159,000" in done.stdout.partition("What was lost")[2]


def test_korean_is_printed_whatever_the_terminals_encoding(command):
    assert "확인되지 않음" in command('language = "ko"\n' + SEARCH_DOWN, PYTHONIOENCODING="cp1252").stdout


def test_a_users_text_is_masked_is_not_markup_and_cannot_steer_the_terminal(command):
    done = command('story = "custom"\nquestion = "\\u001b[2J 5$ ![x](y) pw=hunter2"\n[tools."[/red]:smile:"]')
    assert "5$ ![x](y) pw=[masked]" in done.stdout and "[/red]:smile:_worker" in done.stdout
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize(
    ("source", "flags", "named"),
    [("[retry]\nattempts = 0", [], "retry.attempts"), ("", ["--seed", "-1"], "seed"), ("", ["--seed", "x"], "--seed")],
)
def test_bad_input_is_status_2_with_a_message_and_no_traceback(command, source, flags, named):
    done = command(source, *flags)
    assert (done.returncode, done.stdout) == (2, "")
    assert named in done.stderr and "Traceback" not in done.stderr


def test_help_names_the_flags(command):
    done = command("", "--help")
    assert done.returncode == 0 and "--seed" in done.stdout and "--json" in done.stdout


def test_the_manuals_examples_run(tmp_path):
    examples = re.findall(r"^python (-m engine run .+)$", (ROOT / "docs" / "library.md").read_text("utf-8"), re.M)
    assert examples
    for example in examples:
        environment = os.environ | {"RESILIENCE_DATA_DIR": str(tmp_path)}
        done = subprocess.run([sys.executable, *example.split()], cwd=ROOT, env=environment, capture_output=True)
        assert done.returncode == 0 and b"159,000" in done.stdout
