"""What a pack holds. The browser tests play them."""

import base64
import gzip
import html
import json
import re
import shutil
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from benchmarks.run_cost import largest_scenario
from engine import Recording, play
from engine.agent import run
from engine.cli.commands import pack
from engine.inputs import InputError
from engine.packs import report_html, situations_html
from engine.presets import situations, starters
from engine.scenario import dump_scenario, make_scenario
from engine.store import new_visit, shared_store

SECRET = "sk-proj-abcdefghijklmnopqrstuvwxyz0123456789ABCD"
PACKS = {
    "report": lambda scenario: report_html(run(scenario, listener=None), "ko"),
    "handout": lambda scenario: report_html(run(scenario, listener=None), "ko", plain=True),
    "situations": lambda scenario: situations_html(scenario, "ko"),
}
every_pack = pytest.mark.parametrize("make", PACKS.values(), ids=PACKS)


def runs_in(page):
    return [json.loads(gzip.decompress(base64.b64decode(data))) for data in re.findall(r'data-packed="(.*?)"', page)]


def without_scripts(page):
    """What is left to read."""
    markup = r"<style.*?</style>|<template.*?</template>|<script.*?</script>|<[^>]*>"
    return " ".join(html.unescape(re.sub(markup, " ", page, flags=re.DOTALL)).split())


def saying_everywhere(text):
    tool = {"label": text, "fact": text, "worker": text[:60], "script": ["connection"], "failure_probability": 0.5}
    assistant = {"name": text, "reply": text, "contact": text}
    return make_scenario({"story": "custom", "question": text, "assistant": assistant, "tools": {text[:60]: tool}})


@every_pack
def test_users_text_stays_text_and_nothing_is_fetched(make):
    hostile = '</title></script><script>alert(1)</script><img src="//x">'
    page = make(saying_everywhere(hostile))
    assert hostile in without_scripts(page)
    assert re.findall(r"<script|<img|<link|@import|url\(", page) == ["<script"]
    assert not any("<img" in each["answer"] + each["timeline"] for each in runs_in(page))


@every_pack
def test_a_secret_is_masked_on_paper_and_in_the_players_data(make):
    page = make(saying_everywhere(f"key {SECRET}"))
    assert "[masked]" in page
    assert SECRET[8:20] not in page + json.dumps(runs_in(page))


@every_pack
def test_control_characters_become_spaces(make):
    pasted = "Order\x0blookup\x00\x1b\x85\u202eend"
    tools = {"a": {"label": pasted, "fact": pasted}}
    page = make(make_scenario({"story": "custom", "question": pasted, "tools": tools}))
    assert "Order lookup end" in without_scripts(page)
    assert set(page) & set("\x0b\x00\x1b\x85\u202e") == set()


def test_the_largest_run_is_whole_in_the_player_and_under_2_mb():
    trace = run(largest_scenario(), listener=None)
    page = report_html(trace, "ko")
    assert len(page.encode()) < 2_000_000
    assert len(runs_in(page)[0]["rows"]) == len(trace.rows)
    assert f"나머지 {len(trace.rows) - 1_000:,}줄" in without_scripts(page)


def test_a_pack_that_would_be_too_large_gives_up_its_paper_copies_and_still_plays(monkeypatch):
    scenario = make_scenario({})
    whole = situations_html(scenario, "en")
    monkeypatch.setattr("engine.views.player.page.MOST_BYTES", len(whole.encode()) - 10_000)
    page = situations_html(scenario, "en")
    assert len(page.encode()) < len(whole.encode()) - 10_000
    assert len(runs_in(page)) == len(runs_in(whole))
    assert "too large to print" in without_scripts(page) and "too large" not in without_scripts(whole)


def test_the_runs_that_the_first_release_stored_all_play(tmp_path):
    store = shared_store()
    store.path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).parents[1] / "store/fixtures/format-1.sqlite3", store.path)
    entries = store.all_runs()
    assert entries
    for entry in entries:
        (data,) = runs_in(play(entry.trace_id).html)
        assert len(data["rows"]) == len(store.find(entry.trace_id).trace.rows)


@pytest.fixture
def packed(tmp_path):
    application = typer.Typer()
    application.command()(pack.command)

    def pack_with(*arguments):
        output = tmp_path / "수업 자료.html"
        CliRunner().invoke(application, [*map(str, arguments), "--output", str(output)], catch_exceptions=False)
        return output.read_text("utf-8")

    return pack_with


def test_the_command_packs_the_opening_run_when_it_is_given_no_file(packed):
    packed()
    page = packed("--lang", "ko")  # Over the first.
    assert "4개 중 3개 확인" in without_scripts(page)
    assert runs_in(page)[0]["run"] not in page  # It is not stored, so its id would lead nowhere.


def test_the_command_packs_every_situation_on_the_files_own_assistant(packed, tmp_path):
    own, file = starters()["refund"].scenario, tmp_path / "refund.toml"
    file.write_text(dump_scenario(own), "utf-8")
    page = packed(file, "--situations", "--questions", 250)
    assert re.findall(r'class="showing situation" data-name="(.*?)"', page) == list(situations(own))
    assert len({each["scene"]["assistant"] for each in runs_in(page)}) == 1
    assert 'value="250"' in page
    with pytest.raises(InputError, match="--situations"):
        packed(file, "--questions", 250)


def test_play_takes_a_scenario_file_or_the_id_of_any_stored_run(tmp_path):
    file = tmp_path / "down.toml"
    file.write_text("[tools.search_web]\nfailure_probability = 1")
    for path in (file, str(file)):
        assert "Not confirmed" in without_scripts(play(path).html)
    assert "확인되지 않음" in play(file, language="ko", plain=True)._repr_html_()

    trace = run(make_scenario({"language": "ko"}), listener=None)
    shared_store().keep(trace, visit=new_visit(), source="command_line")
    with Recording("mine") as recording:
        recording.call(len, "abc")
    for trace_id, language in [(trace.trace_id, "ko"), (recording.trace_id, "en")]:
        (data,) = runs_in(play(trace_id).html)
        assert (data["run"], data["language"]) == (trace_id, language)


@pytest.mark.parametrize(("given", "named"), [("missing.toml", "missing.toml"), ("0" * 32, "0" * 32), ("typo", "typo")])
def test_play_names_what_it_could_not_open(given, named):
    with pytest.raises(ValueError, match=named):
        play(given)


def test_a_handout_tells_of_a_scripted_failure_and_prints_one_reply_once():
    down = {"script": ["connection"] * 3}
    tools = {"orders": down, "stock": down, "refund": {"writes": True}}
    page = report_html(run(make_scenario({"story": "custom", "tools": tools}), listener=None), "en", plain=True)
    assert page.count("<blockquote>") == 1
    assert without_scripts(page).count(" 0% ") == 1  # The refund's.
