from playwright.sync_api import expect

from tests.support.browser import press, settle, widget
from tests.support.limited_services import LIMITED, limited_log

PATIENT = 120_000


def test_a_log_with_a_rate_limit_leads_to_pacing_that_can_be_applied(visit):
    log = limited_log(LIMITED["window that counts 429s"], 3_000)
    rows = "".join(f"api,{429 if call.failure else 200},{call.duration_ms},{call.start}\n" for call in log)
    page = visit("/traces")
    widget(page, "traces-section").locator("button").last.click()
    content = f"tool,status,duration_ms,start\n{rows}".encode()
    page.locator("input[type=file]").set_input_files({"name": "calls.csv", "mimeType": "text/csv", "buffer": content})
    expect(page.get_by_text("About 60 calls a minute get through")).to_be_visible(timeout=PATIENT)
    expect(page.get_by_text("Calls a minute against the limit")).to_be_visible()
    settle(page)

    press(page, "upload-simulate")
    press(page, "lab-only-reads")
    expect(page.locator(".lab-conclusion").first).to_contain_text("Pace your calls", timeout=PATIENT)
    expect(page.get_by_text("Calls a minute against the limit")).to_be_visible()
    press(page, "lab-apply-nearest0")
    expect(page.get_by_role("button", name="Applied")).to_be_visible(timeout=PATIENT)

    sent = widget(page, "lab-target-sent").locator("input")
    sent.fill("20")
    sent.press("Enter")
    expect(page.locator(".lab-conclusion")).to_have_count(1, timeout=PATIENT)
    expect(page.get_by_test_id("stSidebar")).to_contain_text("you send 20")
