import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from engine.presets import presets
from engine.scenario import scenario_token
from tests.support.browser import press, run_to_the_end, settle, widget

# Streamlit's own widgets are its to mend. These hold the HTML that we write.
OUR_ELEMENTS = [
    '[data-testid="stHtml"]',
    '[class*="st-key-player-"]',
    '[data-testid="stVegaLiteChart"]',
    ".st-key-marks",
    ".st-key-how-often",
]


def serious_findings(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    found = page.evaluate("(include) => axe.run({ include }, { resultTypes: ['violations'] })", OUR_ELEMENTS)
    assert found["passes"]
    return [
        (violation["id"], node["html"])
        for violation in found["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize(("preset", "view"), [("first-look", "detailed"), ("maybe-sent", "plain")])
def test_no_serious_finding_in_the_playground(visit, theme, preset, view):
    link = f"/?view={view}&s={scenario_token(presets()[preset].scenario)}"
    page = visit(link, color_scheme=theme, reduced_motion="reduce")
    page.locator(".answer").first.wait_for()
    page.locator(".odds").wait_for()
    assert serious_findings(page) == []
    run_to_the_end(page)
    assert serious_findings(page) == []


def findings_in_each_part(page, control):
    """Goes through the options of a segmented control."""
    findings = []
    for option in widget(page, control).locator("button").all():
        option.click()
        settle(page)
        findings += serious_findings(page)
    return findings


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_no_serious_finding_in_a_lesson(visit, theme):
    page = visit("/lessons?lesson=a-lost-reply", color_scheme=theme, reduced_motion="reduce")
    assert serious_findings(page) == []
    page.locator(".st-key-lesson-option-A").click()
    expect(page.locator(".answer:visible").nth(1)).to_be_visible()
    assert findings_in_each_part(page, "lesson-step") == []


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize(("path", "control"), [("/lab", "lab-section"), ("/storm", "storm-model")])
def test_no_serious_finding_in_the_lab_or_the_storm(visit, theme, path, control):
    page = visit(path, color_scheme=theme, reduced_motion="reduce")
    page.get_by_test_id("stVegaLiteChart").first.wait_for()
    assert findings_in_each_part(page, control) == []


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_no_serious_finding_in_a_stored_or_an_uploaded_trace(visit, theme):
    page = visit(color_scheme=theme, reduced_motion="reduce")
    page.goto(run_to_the_end(page).locator("a.id").get_attribute("href"))
    page.locator(".answer").wait_for()
    settle(page)
    assert findings_in_each_part(page, "traces-section") == []
    calls = b"tool,status,duration_ms\nsearch,ok,200\nsearch,error,900\n"
    page.locator("input[type=file]").set_input_files({"name": "calls.csv", "mimeType": "text/csv", "buffer": calls})
    page.locator(".upload-tools").wait_for()
    settle(page)
    assert serious_findings(page) == []


def test_with_reduced_motion_nothing_plays_until_asked(visit):
    page = visit(reduced_motion="reduce")
    press(page, "run")
    page.locator(".play").wait_for()
    assert "Replay" in page.locator(".play").inner_text()
    expect(page.locator(".answer")).to_have_css("animation-name", "none")


def test_the_timeline_has_a_text_alternative(visit):
    page = visit()
    run_to_the_end(page)
    expect(page.get_by_role("img", name="Timeline of the run")).to_be_visible()
