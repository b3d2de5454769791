import csv
import io
import tomllib
from pathlib import Path

from playwright.sync_api import expect

from engine.inputs import pack
from engine.storm import make_storm
from tests.support.browser import PHONE, choose, go_to, press, settle, switch_language, widget


def switch_cure(page, cure):
    widget(page, f"storm-cure-{cure}").locator("label").first.click()
    settle(page)


def first_chart(page):
    return page.get_by_test_id("stVegaLiteChart").first


def downloaded(page, key):
    with page.expect_download() as download:
        page.locator(f".st-key-{key} button:visible").click()
    return Path(download.value.path()).read_text("utf-8-sig")


def test_the_trap_then_a_cure_that_fails_and_one_that_works(visit):
    page = visit("/storm")
    expect(page.get_by_text("had still not recovered")).to_be_visible()
    switch_cure(page, "backoff")
    expect(page.get_by_text("Backoff with jitter: this doesn't help")).to_be_visible()
    switch_cure(page, "backoff")
    switch_cure(page, "breaker")
    expect(page.get_by_text("The service recovered at 24 s")).to_be_visible()
    expect(first_chart(page).get_by_text("half-open")).to_be_visible()
    expect(page.get_by_text("Circuit breaker: closed from 0 s, open from")).to_be_visible()

    rows = list(csv.DictReader(io.StringIO(downloaded(page, "storm-series"))))
    last = {row["cures"]: int(row["goodput"]) for row in rows if row["second"] == "119"}
    assert last["none"] == 0
    assert last["breaker"] > 200


def test_settings_outlast_a_language_a_page_and_a_link(visit):
    page = visit("/storm")
    choose(page, "storm-preset", "Spare capacity")
    switch_cure(page, "budget")
    go_to(page, "Playground")
    go_to(page, "Storm")
    switch_language(page, "한국어")
    expect(page.get_by_text("38초에 서비스가 회복했습니다")).to_be_visible()

    press(page, "storm-share")
    link = page.get_by_test_id("stPopoverBody").locator("code").inner_text()
    saved = make_storm(tomllib.loads(downloaded(page, "storm-save")))
    assert (saved.rate, saved.cures) == (200, ("budget",))
    expect(visit(link, viewport=PHONE).get_by_text("38초에 서비스가 회복했습니다")).to_be_visible()


def test_a_tools_policy_comes_by_link_or_by_button_and_its_name_stays_text(visit):
    name = "**주문** $1$"
    tools = {name: {"retry": {"attempts": 4, "timeout": 2}}, "other": {"retry": {"attempts": 1}}}
    page = visit(f"/storm?s={pack({'story': 'custom', 'tools': tools})}&tool={name}")
    expect(page.get_by_text(f"retries like “{name}”. Retries: 3, timeout: 2 s")).to_be_visible()
    expect(widget(page, "storm-retry-retries").get_by_role("slider")).to_have_value("3")

    press(page, "storm-mine")
    choose(page, "storm-tool", "other")
    press(page, "storm-take")
    expect(page.get_by_text("retries like “other”. Retries: 0")).to_be_visible()
    expect(page.get_by_text("got 1.00 attempts for each call")).to_be_visible()


def test_a_file_loads_and_a_bad_one_changes_nothing(visit):
    page = visit("/storm")

    def load(content):
        press(page, "storm-share")
        file = {"name": "storm.toml", "mimeType": "text/plain", "buffer": content}
        page.locator(".st-key-storm-upload input").set_input_files(file)
        expect(page.get_by_test_id("stPopoverBody")).to_be_hidden()

    load(b'model = "overload"\nrate = 0')
    expect(page.get_by_text("rate: must be a number above 0")).to_be_visible()
    expect(page.get_by_text("had still not recovered")).to_be_visible()
    load(b'model = "contention"\nclients = 7\ntrials = 3\n[retry]\nattempts = 4')
    expect(page.get_by_text("Means of 3 trials with 7 clients")).to_be_visible()
    expect(page.get_by_text("have no effect: attempts")).to_be_visible()


def test_contention_draws_five_ways_to_wait(visit):
    page = visit("/storm?storm=" + pack({"model": "contention", "clients": 20, "trials": 40}))
    expect(first_chart(page).get_by_text("Decorrelated jitter")).to_be_visible()
    rows = list(csv.DictReader(io.StringIO(downloaded(page, "storm-table"))))
    assert len({row["strategy"] for row in rows if row["clients"] == "20"}) == 5


def test_a_bad_link_or_too_much_work_is_a_sentence(visit):
    page = visit("/storm?tool=nothing")
    expect(page.get_by_role("alert")).to_contain_text("has no tool 'nothing'")
    page = visit("/storm?storm=" + pack({"model": "overload", "rate": 500_000}))
    expect(page.get_by_role("alert")).to_contain_text("the limit is 1,000,000")
    choose(page, "storm-preset", "Retries keep")
    expect(page.get_by_text("had still not recovered")).to_be_visible()
    expect(page.get_by_test_id("stSidebar").get_by_text("280", exact=True)).to_be_visible()


def test_a_lesson_draws_both_storms_and_opens_one_here(visit):
    page = visit("/lessons?lesson=retry-storm")
    press(page, "predict-C")
    expect(page.get_by_text("The service recovered at 38 s")).to_be_visible()
    press(page, "lesson-open-right")
    switch_cure(page, "queue_limit")
    expect(page.get_by_text("Queue limit: the service comes back")).to_be_visible()
