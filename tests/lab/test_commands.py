import json
import sys
import tomllib

import pytest

from engine.cli import main


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    def call(name, settings, *options):
        (tmp_path / "scenario.toml").write_text(settings, "utf-8")
        monkeypatch.setattr(sys, "argv", ["engine", name, str(tmp_path / "scenario.toml"), *map(str, options)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return call


FLAKY = "[tools.search_web]\nfailure_probability = 0.4\n"
TUNE = ("--tool", "search_web", "--success", 0.99, "--p95")


def test_one_tool_alone_meets_the_same_luck_as_in_the_agent(command):
    agent = json.loads(command("simulate", FLAKY, "--runs", 200, "--seed", 4, "--json")[1])
    alone = json.loads(command("simulate", FLAKY, "--runs", 200, "--seed", 4, "--tool", "search_web", "--json")[1])
    assert agent["items"]["market"] == agent["outcomes"]["complete"] == alone["success_rate"] < 1
    assert agent["tools"]["search_web"]["attempts_per_run"] == alone["attempts_per_call"]


def test_a_single_run_gives_valid_json(command):
    assert json.loads(command("simulate", "", "--runs", 1, "--json")[1], parse_constant=pytest.fail)["runs"] == 1


@pytest.mark.parametrize(
    ("settings", "options", "words"),
    [
        (FLAKY, (), "Web search leaves the most answers"),
        (f'language = "ko"\n{FLAKY}', (), "가장 느린 실행의 시드"),
        (FLAKY, ("--tool", "search_web"), "Attempts per call: 1."),
        ('question = "Hello"', (), "No tool failed"),
    ],
)
def test_people_get_sentences_in_the_files_language(command, settings, options, words):
    assert words in command("simulate", settings, "--runs", 100, *options)[1]


def test_printed_advice_ends_in_a_table_to_paste(command):
    printed, data = command("tune", FLAKY, *TUNE, 6)[1], json.loads(command("tune", FLAKY, *TUNE, 6, "--json")[1])
    assert "Worst case" in printed
    pasted = tomllib.loads(FLAKY + printed[printed.index("[tools.") :])
    assert pasted == {"tools": {"search_web": {"failure_probability": 0.4, "retry": data["retry"]}}}


def test_an_impossible_target_is_an_answer_and_not_an_error(command):
    status, printed, _ = command("tune", FLAKY, *TUNE, 0.5)
    assert status == 0 and "No retry setting meets this target." in printed and "Possible: 99% success" in printed


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--runs", 0), "from 1 to 1,000,000"),
        (("--runs", 1_000_001), "from 1 to 1,000,000"),
        (("--runs", 10**30, "--tool", "search_web"), "10,000,000 for one tool"),
        (("--tool", "serch_web"), "Did you mean search_web?"),
    ],
)
def test_bad_input_is_refused_with_what_is_allowed(command, options, complaint):
    status, printed, errors = command("simulate", "", *options)
    assert (status, printed) == (2, "") and complaint in errors


@pytest.mark.parametrize(("success", "p95"), [(99, 5), (0, 5), ("nan", 5), (0.9, 0), (0.9, "inf")])
def test_a_senseless_target_is_refused(command, success, p95):
    status, _, errors = command("tune", FLAKY, "--tool", "search_web", "--success", success, "--p95", p95)
    assert status == 2 and "must be a number above 0" in errors


def test_tune_tells_what_a_fitted_tool_rests_on_and_asks_about_writes(command):
    fitted = 'story = "custom"\n[tools.api]\nsample = { calls = 12, doubts = ["may_write", "no_times"] }'
    options = ("--tool", "api", "--success", "99%", "--p95", "5000 ms")
    printed = command("tune", fitted, *options)[1]
    assert all(words in printed for words in ("whether a tool writes", "log of 12 calls", "no start times"))
    sample = json.loads(command("tune", fitted, *options, "--reads", "--json")[1])["sample"]
    assert (sample["calls"], sample["doubts"]) == (12, ["no_times"])


def test_tune_names_the_limit_and_prints_the_pace_to_paste(command, monkeypatch):
    monkeypatch.setattr("engine.resilience.rate_limits.ATTEMPTS_TO_PLAY", 5_000)
    source = 'story = "custom"\n[tools.api.rate_limit]\nkind = "token_bucket"\ncalls = 5\nper = 5\nsent_per_minute = 70'
    options = ("--tool", "api", "--success", "0.99", "--p95", "30")
    printed = command("tune", source, *options)[1]
    assert "at most 85.7% can succeed" in printed and "send at most 58 a minute" in " ".join(printed.split())
    answer = json.loads(command("tune", source, *options, "--json")[1])
    assert (answer["rate_limit"], answer["feasible"]) == (1, False)
    assert all(offer["success_rate"] < 0.86 for offer in answer["nearest"])
    table = printed[printed.index("[tools.api.pace]") :].split("\n\n")[0]
    assert tomllib.loads(table)["tools"]["api"]["pace"] == answer["paced"]["pace"]
