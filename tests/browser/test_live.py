"""Live runs in a real browser, against loopback servers that answer only when a test lets them."""

import sys
import threading
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from engine.scenario import make_scenario, scenario_token
from engine.text import render, say
from tests.support.browser import choose, go_to, press, settle, switch_language, widget
from tests.support.live_services import KEY, model, results, role_of, says
from tests.support.loopback import HANG, Response, serving
from tests.support.server import running_app

COMMAND = (sys.executable, "-m", "tests.support.app_without_tls", "run", "app.py", "--server.port")


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    with serving(results()) as web, serving(model()) as llm:
        # As secrets, which is the operator's other way to set them.
        secrets = folder / "secrets.toml"
        secrets.write_text(
            f'OPENAI_BASE_URL = "{llm.url}/v1"\nOPENAI_API_KEY = "{KEY}"\nRESILIENCE_MODEL = "tiny"\n'
            "RESILIENCE_MODEL_OPTIONS = { max_tokens = 500 }"
        )
        command = (*COMMAND[:-1], "--secrets.files", str(secrets), COMMAND[-1])
        with running_app(folder, command, DDGS_PROXY=web.url, NO_PROXY="127.0.0.1") as address:
            yield SimpleNamespace(address=address, web=web, llm=llm, log=folder / "server.log")


def switch_on(page, *parts):
    choose(page, "preset", "Everything works")
    widget(page, "section-live").locator("summary").first.click()
    for part in parts:
        page.locator(f".st-key-live-{part} label").click()
        settle(page)
        expect(page.locator(f".st-key-live-{part} input")).to_be_checked()


def click_run(page):
    # Not `press`, which waits for a page at rest.
    page.locator(".st-key-run button:visible").click()


def rows(page, text=""):
    return page.locator(".st-key-player-main tbody tr:visible", has_text=text)


def test_a_live_run_arrives_row_by_row(visit, live):
    gates = {name: threading.Event() for name in ("planner", "worker", "search", "synthesizer")}
    answers = model(synthesizer=says(f"We ask 159,000 won and rivals 987,654. {KEY}"))
    live.llm.reply = lambda request: (gates[role_of(request)].wait(60), answers(request))[1]
    live.web.reply = lambda request: (gates["search"].wait(60), results()(request))[1]
    page = visit(live.address)
    switch_on(page, "search", "model")
    click_run(page)

    expect(rows(page, "running")).to_have_count(2)
    expect(rows(page)).to_have_count(2)
    gates["planner"].set()
    # Four workers at once, each waiting for the model.
    expect(rows(page, "running")).to_have_count(8)
    gates["worker"].set()
    expect(rows(page, "Stock data")).to_contain_text("ok")
    expect(rows(page, "Web search")).to_contain_text("running")
    gates["search"].set()
    expect(rows(page, "Synthesizer")).to_contain_text(["running", "tiny"])
    expect(page.locator(".answer")).to_have_count(0)
    gates["synthesizer"].set()

    answer = page.locator(".answer").first
    expect(answer.get_by_role("link", name="Fit 5 at shop 1")).to_have_attribute("href", "https://shop1.example/fit-5")
    expect(answer.locator("mark")).to_contain_text(["987,654"])
    expect(page.locator(".st-key-live-stop")).to_have_count(0)
    assert KEY not in answer.inner_text() + page.content() + live.log.read_text()
    assert "Traceback" not in live.log.read_text()


def test_an_injected_fault_is_drawn_apart_from_a_real_one(visit, live):
    faults = {"tools": {"run_pandas": {"script": ["connection"]}}}
    page = visit(f"{live.address}/?s={scenario_token(make_scenario(faults))}")
    widget(page, "section-live").locator("summary").first.click()
    page.locator(".st-key-live-model label").click()
    settle(page)
    live.llm.reply = model(synthesizer=Response({}, 401))
    click_run(page)
    expect(page.locator(".answer").first).to_be_visible()
    expect(rows(page, "· injected")).to_contain_text(["Stock data"])
    expect(rows(page, "not injected")).to_contain_text(["Synthesizer"])
    timeline = page.locator(".timeline")
    expect(timeline.locator(".attempt.injected")).to_have_count(1)
    expect(timeline.locator(".attempt.failed")).to_have_count(2)
    expect(timeline).to_contain_text("fault injected on purpose")


def test_the_connection_can_be_tested_and_a_link_promises_no_live_run(visit, live):
    live.llm.reply = lambda _: Response([{"error": {"message": "API key not valid."}}], 400)
    page = visit(live.address)
    switch_on(page, "model")
    press(page, "live-test")
    expect(page.get_by_role("alert").filter(has_text="OPENAI_API_KEY")).to_be_visible()
    assert not any(private in page.content() for private in (live.llm.url, "key not valid"))
    assert live.llm.requests[-1].json["max_tokens"] == 500
    live.llm.reply = model()
    switch_language(page, "한국어")
    press(page, "live-test")
    expect(page.get_by_text("정상적으로 연결됩니다")).to_be_visible()
    widget(page, "share").locator("button:visible").click()
    expect(page.get_by_text(render(say("live.answer.link"), "ko"))).to_be_visible()


def test_stop_gives_an_answer_that_says_so(visit, live):
    live.llm.reply = model(synthesizer=HANG)
    page = visit(live.address)
    switch_on(page, "model")
    click_run(page)
    expect(rows(page, "Synthesizer")).to_contain_text(["running", "tiny"])
    switch_language(page, "한국어")
    press(page, "live-stop")
    expect(page.locator(".answer").first).to_contain_text("실행이 끝나기 전에 중지되었습니다")
    expect(page.locator(".answer").first).to_contain_text("159,000")


def test_settings_changed_in_mid_run_are_told_apart_from_the_result(visit, live):
    live.llm.reply = lambda _: HANG
    page = visit(live.address)
    switch_on(page, "model")
    click_run(page)
    expect(rows(page, "running")).to_have_count(2)
    page.get_by_role("slider").first.press("ArrowRight")
    expect(widget(page, "preset").get_by_role("combobox")).to_have_value("Changed: Everything works")
    press(page, "live-stop")
    expect(page.locator(".answer").first).to_contain_text("This run was stopped")
    expect(page.get_by_text(render(say("playground.stale"), "en"))).to_be_visible()


def test_a_run_and_its_switch_outlast_a_reload(visit, live):
    live.llm.reply = lambda _: HANG
    page = visit(live.address)
    switch_on(page, "model")
    click_run(page)
    expect(rows(page, "tiny")).to_have_count(1)
    page.reload()
    expect(rows(page, "tiny")).to_have_count(1)
    widget(page, "section-live").locator("summary").first.click()
    expect(page.locator(".st-key-live-model input")).to_be_checked()


def test_a_run_that_another_preset_ends_is_stored(visit, live):
    live.llm.reply = lambda _: HANG
    page = visit(live.address)
    switch_on(page, "model")
    click_run(page)
    expect(rows(page, "running")).to_have_count(2)
    choose(page, "preset", "One recovers")
    expect(page.locator(".st-key-live-stop")).to_have_count(0)
    expect(page.locator(".answer")).to_have_count(0)
    go_to(page, "Traces")
    expect(page.get_by_text("How should the shop respond")).to_have_count(1)


@pytest.mark.parametrize("leave", [lambda page: page.close(), click_run], ids=["closing the tab", "a new run"])
def test_a_run_that_nobody_watches_hangs_up(visit, live, leave):
    handlers = []
    live.llm.reply = lambda _: (handlers.append(threading.current_thread()), HANG)[1]
    page = visit(live.address)
    switch_on(page, "model")
    click_run(page)
    expect(rows(page, "running")).to_have_count(2)
    while not handlers:
        page.wait_for_timeout(50)
    leave(page)
    # Past the wait for a reload, and short of the request's own timeout.
    handlers[0].join(25)
    assert not handlers[0].is_alive()


def test_without_a_model_the_switch_explains_and_the_prompts_can_still_be_read(visit):
    page = visit()
    switch_on(page)
    expect(page.locator(".st-key-live-model input")).to_be_disabled()
    expect(page.get_by_text("OPENAI_API_KEY and RESILIENCE_MODEL must be set")).to_be_visible()
    page.get_by_text("What the live model is told").click()
    expect(page.locator(".prompts mark")).to_contain_text(["report that as it is", "Mark whatever"])


def test_a_blocked_search_falls_back_on_the_labelled_samples(visit, live):
    live.web.reply = lambda request: Response(403)
    # A product of its own, because the server keeps the other tests' results.
    scenario = make_scenario({"question": "What is the market price of the Leaf 6?", "retry": {"attempts": 1}})
    page = visit(f"{live.address}?s={scenario_token(scenario)}")
    widget(page, "section-live").locator("summary").first.click()
    for part in ("search", "samples"):
        widget(page, f"live-{part}").locator("label").first.click()
        settle(page)
    click_run(page)

    expect(page.locator(".answer").first).to_contain_text("sample results")
    expect(page.locator(".answer").first).to_contain_text("Web search (backup)")
    expect(rows(page, "Web search")).to_contain_text(["✕", "backup"])
