"""The Traces page's stored runs, as several visitors meet them."""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import pytest
from playwright.sync_api import expect

from engine.scenario import make_scenario, scenario_token
from engine.store.runs import Store
from tests.support.browser import go_to, press, run_to_the_end, settle, switch_language, widget
from tests.support.server import running_app

FIXTURE = Path(__file__).parents[1] / "store/fixtures/format-1.sqlite3"
QUESTION = "Fit 5 market price? Is it 5$ or 10$ or 20~25 ![x](y) <b>"
SEARCH_DOWN = make_scenario({"question": QUESTION, "tools": {"search_web": {"failure_probability": 1}}})


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A server of our own, since these tests change its data folder."""
    folder = tmp_path_factory.mktemp("traces")
    with running_app(folder) as address:
        yield address, folder / "data"


@pytest.fixture
def address(server):
    return server[0]


@pytest.fixture
def data(server):
    shutil.rmtree(server[1], ignore_errors=True)
    server[1].mkdir()
    return server[1]


def enter(page, text):
    widget(page, "trace-id").locator("input").fill(text)
    press(page, "open-trace")


def test_a_second_visitor_cannot_list_or_delete_a_run_but_opens_it_by_id(visit, address, data):
    ann = visit(f"{address}/?s={scenario_token(SEARCH_DOWN)}")
    card = run_to_the_end(ann)
    trace_id, link = card.locator(".id").inner_text(), card.locator("a.id").get_attribute("href")
    go_to(ann, "Traces")
    expect(ann.locator(".stored-run code")).to_have_text(trace_id)
    expect(ann.locator(".stored-run .asked")).to_have_text(QUESTION)

    bo = visit(f"{address}/traces")
    expect(bo.get_by_text("You have no stored runs")).to_be_visible()
    expect(bo.get_by_text("kept for 7 days")).to_be_visible()
    assert trace_id not in bo.content()
    enter(bo, trace_id[:8])
    expect(bo.get_by_role("alert")).to_contain_text("is not a trace id")
    enter(bo, f" {trace_id.upper()} ")
    expect(bo.locator(".failed-steps")).to_contain_text("ConnectionError")
    expect(bo.get_by_role("button", name="Delete")).to_have_count(0)
    assert bo.url.endswith(f"id={trace_id}")
    bo.go_back()
    expect(bo.get_by_text("You have no stored runs")).to_be_visible()

    press(ann, f"delete-{trace_id}")
    expect(ann.get_by_text("Deleted 1 run.")).to_be_visible()
    bo.goto(link)
    expect(bo.get_by_role("alert")).to_contain_text("No stored run has the id")


def test_a_link_replays_the_run_and_points_at_what_failed(visit, address, data):
    card = run_to_the_end(visit(f"{address}/?s={scenario_token(SEARCH_DOWN)}"))
    page = visit(card.locator("a.id").get_attribute("href"))
    expect(page.locator(".failed-steps h2")).to_have_text("1 step failed")
    page.locator(".skip").dispatch_event("click")
    expect(page.locator(".pointed")).to_have_count(3)
    assert page.locator(".answer").first.inner_text() == card.inner_text()
    with page.expect_download() as download:
        press(page, "download-otlp")
    assert "resourceSpans" in json.loads(download.value.path().read_text())
    switch_language(page, "한국어")
    expect(page.locator(".failed-steps h2")).to_have_text("1개 단계가 실패했습니다")
    press(page, "reopen")
    expect(widget(page, "question").locator("input")).to_have_value(QUESTION)


def test_deleting_all_spares_other_visitors(visit, address, data):
    shutil.copy(FIXTURE, Store(data).path)
    others = Store(data).all_runs()
    page = visit(address)
    for _ in range(2):
        press(page, "run")
    go_to(page, "Traces")
    expect(page.locator(".stored-run")).to_have_count(2)
    page.get_by_role("button", name="Delete all").click()
    press(page, "delete-all")
    expect(page.get_by_text("Deleted 2 runs.")).to_be_visible()
    assert Store(data).all_runs() == others


def test_a_recording_in_the_first_format_opens(visit, address, data):
    shutil.copy(FIXTURE, Store(data).path)
    entry = next(entry for entry in Store(data).all_runs() if entry.source == "recorder" and entry.failures)
    page = visit(f"{address}/traces?id={entry.trace_id}")
    expect(page.locator(".failed-steps")).to_contain_text("refund declined: it has been shipped.")
    expect(page.locator(".pointed")).to_have_count(entry.failures)


def test_a_damaged_store_warns_and_one_switched_off_says_so(visit, address, data):
    Store(data).path.write_text("garbage" * 99)
    page = visit(address)
    expect(run_to_the_end(page).locator("a.id")).to_have_count(0)
    expect(page.get_by_text("This run was not stored")).to_be_visible()
    go_to(page, "Traces")
    expect(page.get_by_text("file is damaged")).to_be_visible()
    assert str(data) not in page.content()

    Store(data).path.unlink()
    (data / "store.toml").write_text("enabled = false")
    page.reload()
    settle(page)
    expect(page.get_by_text("Storing is switched off")).to_be_visible()


def test_a_locked_store_does_not_hold_up_the_answer(visit, address, data):
    shutil.copy(FIXTURE, Store(data).path)
    page = visit(address)
    with contextlib.closing(sqlite3.connect(Store(data).path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        expect(run_to_the_end(page).locator("a.id")).to_have_count(0)
        expect(page.get_by_text("this run is not stored yet")).to_be_visible()
