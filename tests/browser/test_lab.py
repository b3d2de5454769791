"""The Lab, as an engineer uses it."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from engine.scenario import make_scenario, parse_scenario, scenario_token
from tests.support.browser import PHONE, choose, go_to, press, run_to_the_end, settle, switch_language, widget

HEADER_HEIGHT = ROW_HEIGHT = 35
COLUMN_MIDDLES = {"tick": 15, "name": 80, "fact": 200, "percent": 505}


def section(page, name):
    widget(page, "lab-section").get_by_text(name, exact=True).click()
    settle(page)


def click_cell(page, row, column):
    """The table is a canvas, so a cell is found by where it is."""
    table = page.get_by_test_id("stDataFrame").bounding_box()
    page.mouse.click(table["x"] + COLUMN_MIDDLES[column], table["y"] + HEADER_HEIGHT + (row + 0.5) * ROW_HEIGHT)
    settle(page)


def type_in_cell(page, row, column, text):
    editor = page.locator("#portal").locator("textarea, input")
    # The first click on a cell may only select it, or close another cell's editor.
    for _ in range(5):
        click_cell(page, row, column)
        if editor.count():
            break
    editor.fill(text)
    page.wait_for_timeout(200)
    editor.press("Enter")
    expect(editor).to_have_count(0)
    settle(page)


def own_tools(visit):
    page = visit("/lab")
    page.get_by_text("Your own tools", exact=True).click()
    press(page, "lab-start-fresh")
    page.get_by_test_id("data-grid-canvas").wait_for()
    return page


def downloaded(page, key):
    with page.expect_download() as download:
        press(page, key)
    return Path(download.value.path()).read_text("utf-8-sig")


def test_from_an_own_tool_to_advice_to_code_that_runs(visit):
    page = own_tools(visit)
    type_in_cell(page, 0, "name", "결제 *조회*")
    type_in_cell(page, 0, "fact", "결제가 끝났습니다")
    type_in_cell(page, 0, "percent", "25")
    expect(page.locator(".tool-name")).to_have_text(["결제 *조회*"])

    press(page, "lab-to-advice")
    expect(page.locator(".lab-conclusion")).to_contain_text(re.compile("Use 3 retries.*Worst case.*outage", re.DOTALL))
    press(page, "lab-apply-advice")
    expect(page.locator(".forecast")).to_contain_text("3 retries")
    expect(page.get_by_role("link", name="Try it in a retry storm")).to_have_attribute("href", re.compile("tool="))

    press(page, "lab-to-code-advice")
    expect(page.get_by_test_id("stCode")).to_be_in_viewport()
    module, waits = {}, []
    exec(downloaded(page, "libraries-code"), module)

    def down():
        raise ConnectionError

    with pytest.raises(ConnectionError):
        module["policy"].copy(sleep=waits.append, reraise=True)(down)
    assert len(waits) == 3 and min(waits) > 0

    go_to(page, "Playground")
    expect(run_to_the_end(page)).to_contain_text("결제가 끝났습니다")


def test_advice_from_a_few_uploaded_calls_says_so(visit):
    page = visit("/traces")
    widget(page, "traces-section").locator("button").last.click()
    calls = b"tool,status,duration_ms\n" + b"api,ok,200\n" * 3 + b"api,error,200\n"
    page.locator("input[type=file]").set_input_files({"name": "calls.csv", "mimeType": "text/csv", "buffer": calls})
    press(page, "upload-simulate")
    press(page, "lab-only-reads")
    expect(page.locator(".st-key-lab-advice-section .notice.warning")).to_contain_text(
        "no advice for this tool. Its log has too few calls"
    )


def test_a_refused_row_is_kept_until_it_is_put_right_and_a_tool_can_be_removed(visit):
    page = own_tools(visit)
    click_cell(page, 1, "name")
    type_in_cell(page, 1, "fact", "The mail went out")
    expect(page.get_by_text("Row 2 needs a name")).to_be_visible()
    widget(page, "tool0-retries").get_by_role("slider").press("ArrowLeft")
    expect(page.locator(".forecast")).to_contain_text("1 retry")
    page.reload()
    expect(page.get_by_text("Row 2 needs a name")).to_be_visible()
    press(page, "lab-to-odds")
    expect(page.get_by_test_id("stDataFrame")).to_have_count(0)
    switch_language(page, "한국어")
    page.get_by_text("내 도구", exact=True).click()
    expect(page.get_by_text("2번째 행에 이름을")).to_be_visible()
    page.get_by_test_id("data-grid-canvas").wait_for()
    type_in_cell(page, 1, "name", "mail")
    expect(page.locator(".tool-name")).to_have_text(["order_lookup", "mail"])

    click_cell(page, 0, "tick")
    page.get_by_role("button", name="Delete row").click()
    expect(page.locator(".tool-name")).to_have_text(["mail"])
    go_to(page, "플레이그라운드")
    expect(run_to_the_end(page)).to_contain_text("The mail went out")


def test_rows_pasted_from_a_spreadsheet_mean_what_they_say(visit):
    page = own_tools(visit)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    rows = "api\tIt works\t\tyes\t25%\ttimeout\t0,25\nmail\tIt went\t\tFALSE\t12,5\tRate limit\t300 ms"
    page.evaluate("rows => navigator.clipboard.writeText(rows)", rows)
    click_cell(page, 0, "name")
    page.keyboard.press("Control+V")
    expect(page.locator(".tool-name")).to_have_text(["api", "mail"])
    page.get_by_test_id("stDataFrame").hover()
    expect(page.get_by_label("Download as CSV")).to_be_hidden()

    page.get_by_text("Save or load").click()
    tools = parse_scenario(downloaded(page, "save-scenario")).tools.values()
    assert [(tool.writes, tool.failure_probability, tool.failure, tool.latency) for tool in tools] == [
        (True, 0.25, "timeout", 0.25),
        (False, 0.125, "rate_limit", 0.3),
    ]


def test_the_odds_show_at_once_and_a_failed_run_opens_in_the_playground(visit):
    page = visit("/lab")
    expect(page.locator(".lab-conclusion")).to_contain_text("Web search leaves the most answers")
    odds = page.locator(".lab-tiles").inner_text()
    assert len(downloaded(page, "lab-runs-csv").splitlines()) == 1 + 1_000
    press(page, "lab-open-failed")
    page.locator(".skip").dispatch_event("click")
    expect(page.locator(".answer")).to_contain_text("Not confirmed")
    go_to(page, "Lab")
    expect(page.locator(".lab-tiles")).to_have_text(odds, use_inner_text=True)


def test_long_work_shows_progress_and_stops_with_what_it_has(visit):
    run_by_run = make_scenario({"planner": {"latency_spread": 1}})
    page = visit(f"/lab?s={scenario_token(run_by_run)}")
    choose(page, "lab-runs", "100,000")
    expect(page.get_by_role("progressbar")).to_be_visible()
    press(page, "lab-stop")
    expect(page.get_by_text("Stopped early")).to_be_visible()
    assert 1 < len(downloaded(page, "lab-runs-csv").splitlines()) < 100_000


def test_compare_opens_on_the_playgrounds_change_and_forgets_it_with_the_tools(visit):
    page = visit("/")
    finding, changes = page.locator(".lab-conclusion"), page.get_by_role("table").last
    widget(page, "tool0-retries").get_by_role("slider").press("ArrowLeft")
    settle(page)
    go_to(page, "Lab")
    expect(widget(page, "lab-section").locator("button")).to_have_count(4)
    section(page, "Compare two settings")
    expect(finding).to_contain_text("B gives fewer complete answers than A")
    expect(changes).to_contain_text(re.compile(r"Web search: Retries\s*2\s*1"))

    page.get_by_text("Keep A while I change more").click()
    settle(page)
    widget(page, "tool0-retries").get_by_role("slider").press("ArrowLeft")
    expect(changes).to_contain_text(re.compile(r"Web search: Retries\s*2\s*0"))

    choose(page, "preset", "Everything works")
    expect(finding).to_contain_text("A and B came out the same")
    expect(changes).to_contain_text(re.compile(r"Web search: Retries\s*2\s*3"))


def test_a_link_to_the_map_opens_it_with_the_advice_and_it_follows_a_slider(visit):
    page = visit("/lab?section=map")
    expect(widget(page, "lab-advice-section")).to_contain_text("exact: 65.7%")
    widget(page, "tool0-retries").get_by_role("slider").press("ArrowLeft")
    expect(widget(page, "lab-advice-section")).to_contain_text("exact: 51%")


def test_an_impossible_target_is_explained_in_both_languages_on_a_phone(visit):
    page = visit("/lab", locale="ko-KR", viewport=PHONE)
    section(page, "재시도 추천")
    limit = widget(page, "lab-target-p95").locator("input")
    success = widget(page, "lab-target-success").locator("input")
    success.fill("0.99")
    success.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("목표 성공률")
    expect(page.locator(".lab-conclusion")).to_have_count(0)
    success.fill("99%")
    limit.fill("0,2")
    limit.press("Enter")
    expect(page.get_by_text("정상 호출 한 번에도 0.3초")).to_be_visible()
    expect(page.get_by_role("heading", name="가능한 목표: 성공률 99%")).to_be_visible()
    section(page, "코드 복사")
    switch_language(page, "EN")
    section(page, "Retry advice")
    expect(limit).to_have_value("0.2")
    expect(page.get_by_text("A healthy call alone takes 0.3 s")).to_be_visible()
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
