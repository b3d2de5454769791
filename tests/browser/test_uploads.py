import json

from playwright.sync_api import expect

from engine.importing.calls import MAX_BYTES
from tests.support.browser import PHONE, choose, go_to, press, settle, switch_language, widget
from tests.support.trace_files import Made, otlp_document, otlp_span

HEADER = "tool;status;duration_ms;error\n"
CALLS = HEADER + "검색;ok;200,5;\n" * 30 + "검색;503;180;\n" * 10 + "stock;error;10;KeyError\n"
KEY = "sk-abcdef1234567890abcdef"


def open_uploads(visit, **options):
    page = visit("/traces", **options)
    widget(page, "traces-section").locator("button").last.click()
    settle(page)
    return page


def upload(page, content, name="calls.csv"):
    buffer = content if isinstance(content, bytes) else content.encode()
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": buffer})
    settle(page)


def tools(page):
    return page.locator(".upload-tools tbody tr")


def calls(page):
    return page.locator(".player .entries tbody tr")


def test_an_upload_leads_to_advice_in_the_lab_and_is_still_there_afterwards(visit):
    page = open_uploads(visit)
    upload(page, CALLS.encode("cp949"))
    expect(tools(page).first.locator("th, td")).to_have_text(
        ["검색", "40", "10", "25%", "14.2% to 40.2%", "Connection error × 10", "200.5", "200.5"]
    )
    expect(page.get_by_text("lower bound")).to_be_visible()
    expect(page.locator(".notice.warning")).to_contain_text("Too few calls to rely on (under 30): stock.")
    expect(calls(page)).to_have_count(41)

    press(page, "upload-simulate")
    press(page, "lab-only-reads")
    # A quarter fail, so three attempts leave 1.6% and the usual target of 99% takes four.
    expect(page.locator(".st-key-lab-advice-section")).to_contain_text("Use 3 retries")

    go_to(page, "Traces")
    page.reload()
    expect(tools(page)).to_have_count(2)
    switch_language(page, "한국어")
    expect(tools(page).first).to_contain_text("연결 오류 10건")
    press(page, "upload-remove")
    expect(tools(page)).to_have_count(0)


def test_an_upload_is_masked_stays_text_and_is_hidden_from_other_visitors(visit):
    name = "![x](y) <b>5$ or 10$</b>"
    page = open_uploads(visit, viewport=PHONE)
    upload(page, f"{HEADER}{name};error;5;refused the key {KEY}\n", "*mine*.csv")
    expect(tools(page).locator("th")).to_have_text(name)
    expect(page.locator(".notice.warning")).to_contain_text(name)
    expect(page.get_by_text("*mine*.csv · calls: 1")).to_be_visible()
    expect(calls(page)).to_contain_text("refused the key [masked]")
    expect(page.get_by_text(KEY)).to_have_count(0)
    assert page.evaluate("[...document.querySelectorAll('[data-testid=stMain]')].every(e => e.scrollWidth <= 390)")

    other = open_uploads(visit)
    expect(other.get_by_text("A CSV of calls").last).to_be_visible()
    expect(tools(other)).to_have_count(0)


def test_a_refused_file_is_explained_and_the_last_good_one_stays(visit):
    page = open_uploads(visit)
    upload(page, CALLS)
    expect(tools(page)).to_have_count(2)
    upload(page, HEADER + "a;maybe;5;\n", "second.csv")
    expect(page.locator(".notice.error")).to_contain_text("second.csv: Row 2, column 'status': 'maybe'")
    expect(tools(page)).to_have_count(2)
    press(page, "upload-remove")
    expect(page.get_by_text("second.csv")).to_have_count(0)
    expect(tools(page)).to_have_count(0)


def test_columns_and_an_encoding_can_be_picked_and_an_earlier_error_does_not_stay(visit, tmp_path):
    page = open_uploads(visit)
    upload(page, "route;rc;spent\ngröße;503;0,5\n".encode("cp1252"))
    expect(page.locator(".notice.error")).to_contain_text("The headings are 'route', 'rc', 'spent'")
    picks = {"tool": "route", "status": "rc", "duration": "spent", "unit": "Milliseconds", "encoding": "Windows-1252"}
    for name, option in picks.items():
        choose(page, f"upload-pick-{name}", option)
    press(page, "upload-read")
    expect(tools(page).locator("th, td").last).to_have_text("0.5")
    expect(page.get_by_text("read as Windows-1252, which gives 'größe'")).to_be_visible()
    expect(page.locator(".notice.error")).to_have_count(0)

    upload(page, "tool,status,ms,status\ndoubled,ok,5,503\n", "joined.csv")
    expect(page.locator(".notice.error")).to_contain_text("Choose the one to read")
    choose(page, "upload-pick-status", "status (2)")
    press(page, "upload-read")
    expect(tools(page)).to_contain_text("Connection error")

    upload(page, "Dear diary", "diary.txt")
    expect(page.locator(".notice.error")).to_contain_text("diary.txt")
    large = tmp_path / "large.csv"
    large.write_bytes(b"x" * (MAX_BYTES + 1))
    page.locator("input[type=file]").set_input_files(large)
    expect(page.locator(".notice.not-taken")).to_be_visible()
    expect(page.locator(".notice.error")).to_be_hidden()


def test_what_can_be_read_two_ways_is_asked_and_an_answer_can_be_changed(visit):
    page = open_uploads(visit)
    upload(page, 'tool,status,ms,start\na,ok,"1,064",02:30\na,503,"1,064",02:35\n')
    page.get_by_text("1,234 is over a thousand").click()
    expect(tools(page).locator("td").last).to_have_text("1,064")
    expect(page.get_by_text("Without start times")).to_be_visible()
    page.get_by_text("Minutes and seconds").click()
    expect(page.get_by_text("Without start times")).to_have_count(0)
    expect(page.get_by_text("How are the times written?")).to_have_count(0)

    page.get_by_text("Columns and encoding").click()
    settle(page)
    choose(page, "upload-pick-decimal", "1,234 is about one")
    press(page, "upload-read")
    expect(tools(page).locator("td").last).to_contain_text("1.06")
    expect(page.get_by_text("Without start times")).to_have_count(0)


def test_the_box_speaks_korean_and_says_why_it_turns_a_large_file_away(visit, tmp_path):
    page = open_uploads(visit, locale="ko-KR")
    expect(page.get_by_role("button", name="파일 선택", exact=True)).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    large = tmp_path / "large.csv"
    large.write_bytes(b"x" * (MAX_BYTES + 1))
    page.locator("input[type=file]").set_input_files(large)
    expect(page.get_by_text("파일은 업로드하지 못했습니다. 50 MB까지")).to_be_visible()


def test_many_calls_are_shown_a_page_at_a_time_and_can_be_narrowed(visit):
    spans = [
        otlp_span(
            Made("api", 60_000 * number, error="TimeoutError" * (number == 777)), number, traceId=f"t{number // 10}"
        )
        for number in range(2_000)
    ]
    page = open_uploads(visit)
    upload(page, json.dumps(otlp_document(spans)), "day.json")
    expect(page.get_by_text("Calls 1 to 100 of 2,000. Pauses between calls are shortened")).to_be_visible()
    expect(calls(page)).to_have_count(100)
    choose(page, "upload-run", "1. t77 ")
    expect(calls(page)).to_have_count(10)
    page.get_by_text("Failed calls only").click()
    expect(calls(page)).to_have_count(1)
    expect(calls(page)).to_contain_text("TimeoutError")
