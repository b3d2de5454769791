import dataclasses
import math
import random
import secrets

import pytest

from engine.agent import run
from engine.inputs import InputError
from engine.presets import presets
from engine.store import StoreError, data_folder, new_visit, trace_id_in
from engine.store.runs import Store, pack, unpack
from engine.text import literal, render

ID = "7f3a" * 8


def ids(entries):
    return [entry.trace_id for entry in entries]


def copy_of(trace, question):
    return dataclasses.replace(trace, trace_id=secrets.token_hex(16), question=literal(question))


@pytest.mark.parametrize("name", presets())
def test_a_run_comes_back_equal(store, name):
    trace = run(presets()[name].scenario, listener=None)
    store.keep(trace, visit="ann", source="command_line")
    entry, found = store.find(trace.trace_id)
    assert found == trace
    assert (entry.visit, entry.source, entry.outcome) == ("ann", "command_line", trace.outcome)
    assert entry.question == trace.question


def test_whatever_a_model_sends_as_arguments_comes_back(keep):
    trace = keep()
    trace.rows[0].args = {"a": [1, 2.0, None, True, {"key": "x", "values": {}}], "b": math.inf, "c": "\ud83d\0한"}
    assert unpack(pack(trace)) == trace


def test_secrets_are_masked_before_they_are_stored(store, keep):
    tools = {"pay": {"fact": "password: hunter2!"}}
    trace = keep(story="custom", question="My card is 4111-1111-1111-1111", tools=tools)
    stored = repr(store.find(trace.trace_id))
    assert "[masked]" in stored
    assert "4111-1111" not in stored and "hunter2" not in stored


def test_a_visit_lists_its_own_runs_newest_first(store, keep):
    first, other, second = keep("ann"), keep("bo"), keep("ann")
    assert ids(store.runs_of("ann")) == [second.trace_id, first.trace_id]
    assert ids(store.runs_of("ann", limit=1)) == [second.trace_id]
    assert store.runs_of("") == store.runs_of("%") == []
    assert ids(store.all_runs()) == [second.trace_id, other.trace_id, first.trace_id]


def test_knowing_an_id_allows_opening_but_not_deleting(store, keep):
    anns, bos = keep("ann"), keep("bo")
    assert store.delete_own("bo", anns.trace_id) == 0
    assert store.delete_own("bo") == 1
    assert store.find(anns.trace_id).trace == anns
    with pytest.raises(InputError, match=bos.trace_id):
        store.find(bos.trace_id)


def test_keeping_a_run_again_does_not_change_its_owner(store, keep):
    trace = keep("ann")
    store.keep(trace, visit="bo", source="playground")
    assert [entry.visit for entry in store.all_runs()] == ["ann"]


def test_a_run_expires_after_seven_days_and_then_leaves_the_file(store, keep, clock):
    trace = keep(question="stock of OLDMARK?")
    clock.pass_days(6.99)
    assert store.find(trace.trace_id).trace == trace
    assert b"OLDMARK" in store.path.read_bytes()
    clock.pass_days(0.02)
    with pytest.raises(InputError, match="kept for 7 days"):
        store.find(trace.trace_id)
    assert b"OLDMARK" not in store.path.read_bytes()


def test_writing_also_clears_what_has_expired(store, keep, clock):
    keep(question="stock of OLDMARK?")
    clock.pass_days(8)
    keep()
    assert b"OLDMARK" not in store.path.read_bytes()


def test_deleted_runs_leave_no_bytes_behind_in_any_order(store, keep):
    luck, trace = random.Random(1), keep()
    runs = [copy_of(trace, f"MARK{number}X" + "?" * luck.randrange(900)) for number in range(120)]
    for each in runs:
        store.keep(each, visit="ann", source="playground")
    full_size = store.path.stat().st_size
    for each in luck.sample(runs, len(runs)):
        assert store.delete_own("ann", each.trace_id) == 1
        assert render(each.question, "en").rstrip("?").encode() not in store.path.read_bytes()
    assert store.path.stat().st_size < full_size / 10
    assert list(store.path.parent.iterdir()) == [store.path]


def test_past_the_cap_the_oldest_runs_go(store, keep, folder):
    (folder / "store.toml").write_text("max_megabytes = 1")
    luck, trace = random.Random(2), keep()
    runs = [copy_of(trace, luck.randbytes(20_000).hex()) for _ in range(30)]
    for each in runs:
        store.keep(each, visit="ann", source="playground")
        assert store.path.stat().st_size <= 1_000_000
    kept = ids(store.all_runs())
    assert 10 < len(kept) < 30
    assert kept == ids(reversed(runs))[: len(kept)]


def test_one_huge_run_does_not_push_out_all_the_others(store, keep, folder):
    (folder / "store.toml").write_text("max_megabytes = 1")
    trace = keep()
    with pytest.raises(StoreError, match="more than half"):
        store.keep(copy_of(trace, random.Random(3).randbytes(600_000).hex()), visit="ann", source="recorder")
    assert ids(store.all_runs()) == [trace.trace_id]


def test_the_operator_purges_by_age_or_everything(store, keep, clock):
    keep("ann")
    clock.pass_days(2)
    recent = [keep("ann"), keep("bo")]
    assert store.purge(older_than_days=1) == 1
    assert ids(store.all_runs()) == ids(reversed(recent))
    assert store.purge() == 2


def test_retention_is_read_from_the_folder_as_people_save_it(store, keep, clock, folder):
    (folder / "store.toml").write_text('\ufeffRetention_Days = "30"\r\n', encoding="utf-8")
    trace = keep()
    clock.pass_days(29)
    assert Store(folder, clock=clock).find(trace.trace_id).trace == trace
    assert "30 days" in render(store.settings().promise, "en")


@pytest.mark.parametrize("wrong", ["retention_day = 30", "retention_days = 0", "retention_days = 30 days", "version=2"])
def test_a_mistake_in_the_settings_deletes_nothing(store, keep, clock, folder, wrong):
    trace = keep()
    before = store.path.read_bytes()
    clock.pass_days(10)
    (folder / "store.toml").write_text(wrong)
    for action in (keep, store.all_runs, lambda: store.find(trace.trace_id)):
        with pytest.raises(StoreError, match=r"store\.toml"):
            action()
    assert store.path.read_bytes() == before


@pytest.mark.parametrize("way", ["file", "variable"])
def test_storing_can_be_switched_off(store, folder, monkeypatch, way):
    if way == "file":
        (folder / "store.toml").write_text("enabled = false")
    else:
        monkeypatch.setenv("RESILIENCE_STORE", " Off")
    assert store.keep(run(presets()["crash"].scenario, listener=None), visit="ann", source="playground") is False
    assert not store.path.exists()
    assert "switched off" in render(store.settings().promise, "en")


def test_looking_creates_nothing(tmp_path):
    store = Store(tmp_path / "absent")
    assert (store.all_runs(), store.purge(), store.delete_own("ann")) == ([], 0, 0)
    assert not (tmp_path / "absent").exists()


def test_a_blank_variable_means_the_users_data_folder(monkeypatch):
    monkeypatch.setenv("RESILIENCE_DATA_DIR", " ")
    assert "resilience-playground" in data_folder().parts


def test_ids_use_all_128_bits(keep):
    for numbers in ([int(new_visit(), 16) for _ in range(50)], [int(keep().trace_id, 16) for _ in range(50)]):
        assert all({number >> bit & 1 for number in numbers} == {0, 1} for bit in range(128))


@pytest.mark.parametrize(
    "typed",
    [
        f" {ID.upper()}\n",
        f"http://localhost:8501/traces?id={ID}&lang=ko",
        f"Partial · 3.2 s · seed 0 · trace {ID}",
        f"기록 번호 {ID}입니다.",
        "7f3a7f3a-7f3a-7f3a-7f3a-7f3a7f3a7f3a",
        "7f3a " * 8,
        "７ｆ３ａ" * 8,
    ],
)
def test_an_id_is_found_in_what_people_paste(typed):
    assert trace_id_in(typed) == ID


@pytest.mark.parametrize("typed", ["", "7f3a…", ID[:-1], ID + "0", f"{ID} {'0' * 32}", "%" * 32])
def test_part_of_an_id_or_two_ids_open_nothing(typed):
    with pytest.raises(InputError, match="trace id"):
        trace_id_in(typed)
