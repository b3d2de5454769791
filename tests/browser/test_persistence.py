"""Reload, Back, Forward, a dropped connection and a restarted server bring back what was there."""

import re
import secrets
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from engine.inputs import unpack
from engine.scenario import dump_scenario, make_scenario, scenario_from_token
from tests.support.browser import go_to, run_to_the_end, settle, switch_language, widget
from tests.support.server import running_app


def parameters(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def retries(page):
    return widget(page, "tool0-retries").get_by_role("slider")


def one_more_retry(page):
    before = page.url
    retries(page).press("ArrowRight")
    # The address follows with the marks.
    page.wait_for_url(lambda now: now != before)
    settle(page)


def expect_attempts(page, count):
    """On the page and in its address."""
    expect(page.locator(".forecast").first).to_contain_text(re.compile(f"{count - 1}( retries|번)"))
    expect(retries(page)).to_have_value(str(count - 1))
    settle(page)
    token = parameters(page).get("s")
    assert (scenario_from_token(token).tool_policy("search_web").attempts if token else 3) == count


def test_back_forward_and_reload_follow_the_visitor_across_pages(visit):
    page = visit()
    one_more_retry(page)
    one_more_retry(page)
    page.go_back()
    expect_attempts(page, 4)
    page.go_back()
    expect_attempts(page, 3)
    page.go_forward()
    expect_attempts(page, 4)
    trace_id = run_to_the_end(page).locator(".id").text_content()

    go_to(page, "Storm")
    first = page.url
    widget(page, "storm-model").get_by_role("radio").last.click()
    settle(page)
    assert unpack(parameters(page)["storm"])["model"] == "contention"
    page.go_back()
    expect(widget(page, "storm-model").get_by_role("radio").first).to_be_checked()
    assert page.url == first
    page.go_forward()
    expect(widget(page, "storm-model").get_by_role("radio").last).to_be_checked()

    switch_language(page, "한국어")
    go_to(page, "실행 기록")
    page.reload()
    expect(page.locator(".stored-run code")).to_have_text(trace_id)
    go_to(page, "재시도 폭주")
    expect(widget(page, "storm-model").get_by_role("radio").last).to_be_checked()
    go_to(page, "플레이그라운드")
    expect_attempts(page, 4)
    expect(page.locator(".answer .id")).to_have_text(trace_id)
    assert parameters(page).keys() == {"s", "lang"}

    tab = page.context.new_page()
    tab.goto(page.locator("a.id").get_attribute("href"))
    tab.locator(".st-key-delete-opened button").dblclick()
    expect(tab.get_by_role("status").filter(has_text="1")).to_be_visible()


def test_a_restarted_server_takes_up_settings_that_are_too_long_for_a_link(visit, tmp_path):
    tools = {f"tool {number}": {"fact": " ".join(secrets.token_hex(3) for _ in range(250))} for number in range(12)}
    content = dump_scenario(make_scenario({"story": "custom", "tools": tools})).encode()
    with running_app(tmp_path) as address:
        page = visit(address)
        page.get_by_text("Save or load").click()
        page.locator("input[type=file]").set_input_files(
            {"name": "a.toml", "mimeType": "text/plain", "buffer": content}
        )
        expect(page.locator(".tool-name").first).to_contain_text("tool 0")
        one_more_retry(page)
        assert len(page.url) < 100
        page.reload()
        expect(page.locator(".tool-name").first).to_contain_text("tool 0")
        settle(page)
        one_more_retry(page)
        expect(visit(page.url).get_by_role("alert")).to_contain_text("only the tab that made them")
        session = page.evaluate("lastPersisted.session")

    with running_app(tmp_path, port=urlsplit(address).port):
        page.wait_for_function("old => lastPersisted.session !== old", arg=session)
        expect(run_to_the_end(page)).to_contain_text("12")
        expect(retries(page)).to_have_value("4")


def test_a_phone_that_slept_gets_its_work_back_from_a_server_that_forgot_it(visit, tmp_path):
    with running_app(tmp_path, STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="0") as address:
        page, sockets = visit(address), []
        page.route_web_socket("**/stream", lambda socket: sockets.append((socket, socket.connect_to_server())))
        page.reload()
        one_more_retry(page)
        go_to(page, "Lab")
        widget(page, "lab-section").get_by_role("radio").nth(1).click()
        settle(page)
        address_before, session = page.url, page.evaluate("lastPersisted.session")
        assert parameters(page)["section"] == "compare"

        for end in sockets[-1]:
            end.close()
        page.wait_for_function("old => lastPersisted.session !== old", arg=session)
        expect(widget(page, "lab-section").get_by_role("radio").nth(1)).to_be_checked()
        expect_attempts(page, 4)
        assert page.url == address_before
