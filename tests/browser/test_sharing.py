import csv
import json
from urllib.parse import urlsplit

from playwright.sync_api import expect

from engine.scenario import parse_scenario
from tests.support.browser import choose, press, run_to_the_end, settle, switch_language
from tests.support.server import running_app


def downloaded(page, label, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def test_a_link_opens_the_same_run_in_a_fresh_browser_on_a_cold_server(visit, tmp_path):
    page = visit()
    choose(page, "preset", "Search is rate-limited")
    page.get_by_role("textbox", name="Question").fill("핏 3 가격은? 카드 4111 1111 1111 1111")
    press(page, "new_luck")
    page.get_by_text("Plain view").click()
    settle(page)
    switch_language(page, "한국어")
    facts = run_to_the_end(page).locator(".facts").inner_text()
    told = page.locator(".picture > svg").get_attribute("aria-label")
    press(page, "share")
    link = page.get_by_test_id("stCode").inner_text().strip()
    assert len(link) < 2_000

    with running_app(tmp_path) as cold:
        fresh = visit(f"{cold}/?{urlsplit(link).query}")
        assert run_to_the_end(fresh).locator(".facts").inner_text() == facts
        assert fresh.locator(".picture > svg").get_attribute("aria-label") == told
        expect(fresh.get_by_text("핏 3 가격은? 카드 [masked]").first).to_be_visible()


def test_each_download_holds_the_run_and_leaves_it_on_the_page(visit, tmp_path):
    page = visit(locale="ko-KR")
    trace_id = run_to_the_end(page).locator(".id").inner_text()
    press(page, "downloads")
    run = json.loads(downloaded(page, "기록(JSON)", tmp_path).read_text("utf-8"))
    assert (run["trace_id"], run["outcome"]) == (trace_id, "partial")
    with downloaded(page, "표(CSV)", tmp_path).open(encoding="utf-8-sig", newline="") as file:
        assert [row["result"] for row in csv.DictReader(file)] == [row["result"] for row in run["attempts"]]
    report = downloaded(page, "보고서(HTML)", tmp_path)
    expect(page.locator(".answer .id")).to_have_text(trace_id)

    page.context.set_offline(True)
    page.goto(report.as_uri())
    page.locator(".skip").click()
    expect(page.locator(".player .answer")).to_contain_text("확인되지 않음")
    expect(page.locator(".player figure")).to_contain_text("0.5초")
    expect(page.locator(".attempts tbody tr")).to_have_count(len(run["attempts"]))
    expect(page.locator("pre")).to_contain_text("seed = 2420")


def test_settings_are_saved_and_loaded_and_a_bad_file_changes_nothing(visit, tmp_path):
    page = visit()
    page.get_by_text("Save or load").click()
    saved = downloaded(page, "Save these settings", tmp_path).read_bytes()
    assert parse_scenario(saved).tool("search_web").failure_probability == 0.7

    def load(name, content):
        page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})

    load("bad.toml", b"[retry]\nbase_dalay = 1")
    expect(page.get_by_role("alert")).to_contain_text("base_dalay")
    expect(page.locator(".forecast").first).to_contain_text("still fails 34.3%")
    for name, content in [("notes.docx", saved), ("huge.toml", b"#" * 2_000_000)]:
        load(name, content)
        expect(page.locator(".not-taken")).to_be_visible()
        expect(page.get_by_text("base_dalay")).to_be_hidden()
    load("changed.toml", saved.replace(b"0.7", b"0.9"))
    expect(page.locator(".forecast").first).to_contain_text("still fails 72.9%")
    expect(page.locator(".not-taken")).to_be_hidden()
