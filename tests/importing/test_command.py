import json
import sys

import pytest

from engine.cli import main
from engine.scenario import parse_scenario

CALLS = "May\ntool,status,duration_ms\n[red]검색,ok,100\n[red]검색,429,300\n" + "stock,ok,10\n" * 30


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Gives the exit status, the output and the errors."""
    (tmp_path / "calls.csv").write_text(CALLS, encoding="utf-8")
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["resilience-playground", "import", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return command


def test_json_has_each_tool_s_figures_and_notes_go_to_standard_error(command):
    status, output, errors = command("calls.csv", "--json")
    assert json.loads(output)["tools"]["[red]검색"] == {
        "calls": 2,
        "failures": 1,
        "kinds": {"rate_limit": 1},
        "failure_rate": 0.5,
        "interval": pytest.approx([0.0945, 0.9055], abs=1e-4),
        "too_few": True,
        "p50_ms": 200,
        "p95_ms": 290,
    }
    assert (status, "taken for a title" in errors) == (0, True)


def test_the_scenario_says_in_comments_how_far_to_trust_it(command):
    _, output, _ = command("calls.csv", "--scenario")
    assert parse_scenario(output).tool("[red]검색").failure == "rate_limit"
    assert "# [red]검색: 1 of 2 calls failed, 50% (95% interval 9.5% to 90.5%)." in output
    assert "lower bound" in output
    assert "(under 30): [red]검색." in output


def test_people_get_the_calls_and_the_summary(command):
    _, output, _ = command("calls.csv")
    assert all(
        part in output for part in ("[red]검색", "✕ HTTP 429", "first 20 of 32", "Rate limit × 1", "lower bound")
    )


def test_the_scenario_is_saved_in_utf_8(command, tmp_path):
    assert command("calls.csv", "--scenario", "--output", "fitted.toml")[:2] == (0, "")
    assert (tmp_path / "fitted.toml").read_text("utf-8") == command("calls.csv", "--scenario")[1]


def test_unknown_headings_are_listed_and_flags_pick_among_them(command, tmp_path):
    (tmp_path / "log.csv").write_bytes("Maß;Ergebnis;Dauer\ngröße;503;0,5\n".encode("cp1252"))
    status, _, errors = command("log.csv")
    assert (status, "'Ergebnis', 'Dauer'" in errors, "--column tool=HEADING" in errors) == (2, True, True)
    picks = ["--column", "tool=Maß", "--column", "status=ergebnis", "--column", "duration=Dauer", "--unit", "s"]
    _, output, _ = command("log.csv", "--json", "--encoding", "Windows-1252", *picks)
    assert json.loads(output)["tools"]["größe"]["p50_ms"] == 500


@pytest.mark.parametrize("form", ["--json", "--scenario"])
def test_a_saved_result_names_the_encoding_too(command, tmp_path, form):
    (tmp_path / "log.csv").write_bytes("tool,status,ms\ncafé,ok,5\n".encode("cp1252"))
    _, output, errors = command("log.csv", form)
    assert all("read as Windows-1252, which gives 'café'" in text for text in (output, errors))


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["absent.csv"], "Cannot read"),
        (["calls.csv", "--json", "--scenario"], "not both"),
        (["calls.csv", "--output", "fitted.toml"], "give --scenario"),
        (["calls.csv", "--column", "speed=a"], "NAME=HEADING"),
        (["calls.csv", "--column", "tool=endpoint"], "no column 'endpoint'"),
        (["calls.csv", "--unit", "days"], "--unit"),
        (["calls.csv", "--encoding", "klingon"], "not the name of an encoding"),
        (["calls.csv", "--encoding", "ascii"], "not text in ascii"),
    ],
)
def test_bad_input_ends_with_status_2(command, arguments, told):
    status, output, errors = command(*arguments)
    assert (status, output, told in errors) == (2, "", True)


def test_a_question_names_the_flags_that_answer_it(command, tmp_path):
    (tmp_path / "log.csv").write_text('tool,status,ms,start\na,ok,"1,064",02:30\na,ok,"1,064",02:35\n')
    status, _, errors = command("log.csv")
    assert (status, "--decimal point, --decimal comma" in " ".join(errors.split())) == (2, True)
    _, output, _ = command("log.csv", "--json", "--decimal", "point")
    assert json.loads(output)["notes"][-1].endswith("--times hours-minutes, --times minutes-seconds")
    _, output, errors = command("log.csv", "--json", "--decimal", "point", "--times", "minutes-seconds")
    assert (json.loads(output)["tools"]["a"]["p50_ms"], errors) == (1064, "")
