"""What was stored in any release must open whole in every later one.

`fixtures/format-1.sqlite3` is never rewritten. Its runs are dated 2100, so that they do not expire.
"""

import json
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path
from string import Formatter

import pytest

from engine.agent import run
from engine.cli.trace_output import print_trace
from engine.presets import presets
from engine.store.runs import as_json, message_from
from engine.text import LANGUAGES, catalogue, render
from engine.views import trace_as_otlp

FIXTURES = Path(__file__).parent / "fixtures"
# A stored trace names its sentences by key. Lines are added to this list, and never changed or removed.
SENTENCES = {
    key: set(gaps) for key, *gaps in map(str.split, (FIXTURES / "sentences.txt").read_text("utf-8").splitlines())
}
# The parts of the catalogues that traces draw on.
STORED_PREFIXES = (
    *("text.", "run.", "story.", "answer.omitted.", "traces.recorded.untitled", "traces.recorded.cut_short"),
    *("traces.recorded.failed", "live.stopped.", "live.note.", "live.search.", "live.model.", "library."),
    *("check.run.title", "check.run.case", "check.run.turn", "check.run.as_date", "check.fault.", "check.item."),
    *("live.answer.", "names.layer.synthesizer", "input.data_", "own_agent.run_label"),
    # A checked or marked run holds what was found in it.
    *("check.found.", "check.unsure.", "check.doubt.", "check.ending.", "exercises.trial.", "exercises.miss."),
    *("check.line.new_key", "check.line.no_key", "check.line.other_layer"),
)


def as_written(path):
    with closing(sqlite3.connect(path)) as database:
        rows = database.execute("SELECT trace_id, trace FROM runs").fetchall()
    return {trace_id: json.loads(zlib.decompress(packed)) for trace_id, packed in rows}


def holds(now, then):
    """Everything written then is still there. Fields may have been added since."""
    if isinstance(then, dict):
        return isinstance(now, dict) and all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def messages_in(data):
    if isinstance(data, dict) and data.keys() == {"key", "values"}:
        yield data
    for entry in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from messages_in(entry)


def gaps_of(key):
    templates = [catalogue(language).get(each, "") for language in LANGUAGES for each in (key, key + "_one")]
    return {gap for template in templates for _, gap, _, _ in Formatter().parse(template) if gap}


@pytest.fixture
def old_runs(store):
    shutil.copy(FIXTURES / "format-1.sqlite3", store.path)
    return as_written(store.path)


def test_every_run_of_format_1_opens_whole(store, old_runs, capsys):
    assert {entry.trace_id for entry in store.all_runs()} == old_runs.keys()
    for trace_id, written in old_runs.items():
        entry, trace = store.find(trace_id)
        if entry.source == "recorder":
            assert written.pop("scenario") == {"version": 1}, "It held no setting of the user's."
        assert holds(json.loads(as_json(trace)), written)
        for message in messages_in(written):
            assert all(isinstance(render(message_from(json.dumps(message)), each), str) for each in LANGUAGES)
        assert len(trace_as_otlp(trace)["resourceSpans"][0]["scopeSpans"][0]["spans"]) == len(written["rows"])
        print_trace(trace, as_json=False)
        assert trace_id in capsys.readouterr().out


def test_the_fixture_covers_every_kind_of_run(store, old_runs):
    runs = [store.find(trace_id) for trace_id in old_runs]
    assert {entry.source for entry, _ in runs} == {"playground", "command_line", "recorder"}
    assert any(trace.live_model for _, trace in runs)
    for language in LANGUAGES:
        traces = [trace for _, trace in runs if trace.story_name and trace.language == language]
        assert {trace.scenario.story for trace in traces} == {"shop", "price", "leave", "custom"}
        assert {trace.outcome for trace in traces} == {"complete", "partial", "none", "crashed"}
        assert {item.status for trace in traces for item in trace.items} >= {"invented", "hidden", "unconfirmed"}


def test_a_store_of_format_1_takes_new_runs(store, old_runs, keep):
    keep()
    assert len(store.all_runs()) == len(old_runs) + 1


def test_no_sentence_that_a_trace_can_hold_is_removed_or_has_its_gaps_changed():
    for language in LANGUAGES:
        assert SENTENCES.keys() - catalogue(language).keys() == set()
    assert {key: gaps_of(key) for key in SENTENCES} == SENTENCES


def test_every_sentence_that_a_trace_can_hold_is_listed(old_runs):
    fresh = [json.loads(as_json(run(preset.scenario, listener=None))) for preset in presets().values()]
    keys = {message["key"] for message in messages_in([*fresh, *old_runs.values()])}
    keys |= {key for key in catalogue("en") if key.startswith(STORED_PREFIXES) and not key.endswith("_one")}
    missing = [" ".join([key, *sorted(gaps_of(key))]) for key in sorted(keys - SENTENCES.keys())]
    assert not missing, "Add these lines to fixtures/sentences.txt:\n" + "\n".join(missing)
