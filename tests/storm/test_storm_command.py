import json
import subprocess
import sys
import tomllib

import pytest

from engine.inputs import InputError
from engine.storm import dump_storm, make_storm, storm_figures

SMALL = 'model = "overload"\nrate = 28\ncapacity = 30\nseconds = 40\noutage = [5, 15]\nqueue_limit = 9\n'


@pytest.fixture
def storm(tmp_path):
    def run(content, *flags):
        (tmp_path / "storm.toml").write_text(content, "utf-8")
        command = [sys.executable, "-m", "engine", "storm", tmp_path / "storm.toml", *flags]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    return run


def test_json_is_the_figures_under_the_given_seed(storm):
    printed = json.loads(storm("\ufeff" + SMALL, "--json", "--seed", "7").stdout)
    assert printed == storm_figures(tomllib.loads(SMALL) | {"seed": 7})


def test_people_get_a_verdict_and_a_comparison(storm):
    printed = storm(SMALL, "--compare").stdout
    assert all(words in printed for words in ("calls were lost", "No cure", "Queue limit"))
    assert "Decorrelated jitter" in storm('model = "contention"\nclients = 5', "--compare").stdout


def test_a_whole_retry_table_gives_the_same_race_and_a_note(storm):
    waits = 'model = "contention"\nclients = 8\n[retry]\njitter = "full"\n'
    clean, pasted = storm(waits, "--json"), storm(waits + "attempts = 2\ntimeout = 0.001\n", "--json")
    assert (pasted.returncode, pasted.stdout, clean.stderr) == (0, clean.stdout, "")
    assert "no effect: attempts, timeout" in pasted.stderr


def test_too_much_work_is_bad_input(storm):
    result = storm('model = "overload"\nrate = 1e6\nseconds = 86400')
    assert (result.returncode, result.stdout) == (2, "")
    assert "5,000,000" in result.stderr


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", 'model = "contention" or'),
        ('model = "flood"', "contention, overload"),
        ('version = 2\nmodel = "flood_2"\nnew_key = 1', "newer release"),
        ('model = "contention"\nrate = 5', "unknown key 'rate'"),
        ('model = "contention"\nclients = 0', "clients: must be a whole number"),
        ('model = "contention"\n[retry]\nattempts = 0', "retry.attempts: must be"),
        ('model = "overload"\ncapacity = 0', "capacity: must be a number above 0"),
        ('model = "overload"\nrate = nan', "rate: must be"),
        ('model = "overload"\noutage = [20, 10]', "outage: must be a start and an end"),
        ('model = "overload"\nbudget = 0.1', "budget: must be a table"),
        ('model = "overload"\n[breaker]\nopen_fro = 1', "Did you mean open_for"),
    ],
)
def test_a_mistake_is_named(content, words):
    with pytest.raises(InputError, match=words):
        make_storm(tomllib.loads(content))


def test_case_spaces_and_quoted_numbers_do_not_matter():
    assert make_storm({"Model": " Overload ", "RATE": "50"}) == make_storm({"model": "overload", "rate": 50})


@pytest.mark.parametrize("content", ['model = "contention"', SMALL + "[budget]\n[breaker]\n[backoff]\n"])
def test_a_saved_storm_opens_whole(content):
    saved = make_storm(tomllib.loads(content))
    assert make_storm(tomllib.loads(dump_storm(saved))) == saved
