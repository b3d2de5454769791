"""Packs and the notebook's frame, played from disk with no server and no network."""

import pytest
from playwright.sync_api import expect

from engine import play
from engine.agent import run
from engine.lab import how_often
from engine.packs import report_html, situations_html
from engine.presets import presets, situations, starters
from engine.scenario import make_scenario
from engine.text import literal, render
from engine.trace import Row, Trace
from engine.views.player import player_page
from tests.support.browser import PHONE, PROJECTOR

ROWS = ".entries tbody tr"
ON_STAGE = ".on-stage .player"


@pytest.fixture
def opened(browser, tmp_path):
    pages, trouble = [], []

    def open_from_disk(html, **options):
        file = tmp_path / "pack.html"
        file.write_text(html, "utf-8")
        page = browser.new_context(**{"viewport": PROJECTOR, "offline": True} | options).new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))
        page.goto(file.as_uri())
        pages.append(page)
        return page

    yield open_from_disk
    for page in pages:
        page.context.close()
    assert trouble == []


def preset_run(name):
    return run(presets()[name].scenario, listener=None)


def fits_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_report_plays_by_itself_and_prints_as_text(opened):
    trace = preset_run("agent-guesses")
    page = opened(report_html(trace, "en"), viewport=PHONE)
    expect(page.locator(ROWS).first).to_be_visible()
    expect(page.locator(".player .answer")).to_have_count(0)
    expect(page.locator(".paper")).to_be_hidden()
    page.locator(".skip").click()
    expect(page.locator(".player .answer.reveal")).to_contain_text("was invented")
    expect(page.locator(ROWS).last.locator(".at-reply")).to_have_text('Model gets ""')
    expect(page.locator(ROWS).first.locator(".at-arguments")).to_have_text('name="Fit 5"')
    assert fits_sideways(page)

    expect(page.locator(ROWS)).to_have_count(sum(row.layer == "tool" for row in trace.rows))
    page.get_by_role("button", name="rows that went well (3)").click()
    expect(page.locator(ROWS)).to_have_count(len(trace.rows))

    page.emulate_media(media="print")
    expect(page.locator(".player")).to_be_hidden()
    expect(page.locator(".paper .answer.reveal")).to_be_visible()
    expect(page.locator(".attempts tbody tr:visible")).to_have_count(len(trace.rows))


@pytest.fixture(scope="module")
def refunds():
    own = starters()["refund"].scenario
    own = own.changed({("tools", name, "failure_probability"): 0.5 for name in own.tools})
    return own, situations_html(own, "en")


def test_every_situation_plays_and_the_table_is_the_engines_for_any_number_of_questions(opened, refunds):
    own, pack = refunds
    page = opened(pack, viewport=PHONE)

    def watch(button, scenario):
        button.click()
        expect(page.locator(f"{ON_STAGE} .play")).to_contain_text("Pause")
        page.locator(f"{ON_STAGE} .skip").click()
        for item in run(scenario, listener=None).items:
            expect(page.locator(f"{ON_STAGE} .facts")).to_contain_text(render(item.claim, "en") or "Not confirmed")
        expect(page.locator(".player:visible")).to_have_count(1)
        assert fits_sideways(page)

    for name, situation in situations(own).items():
        watch(page.locator(f'nav [data-watch="{name}"]'), situation.scenario)
    page.get_by_label("Questions a day").fill("25000")
    for option in how_often(own, 25_000).options:
        row, day = page.locator(f'[data-option="{option.name}"]'), option.marks.out_of(25_000)
        shown = [int(text.replace(",", "")) for text in row.locator("[data-each]").all_inner_texts()[:3]]
        assert sum(shown) == 25_000
        assert shown == pytest.approx([day["whole"], day["partial"] + day["nothing"], day["misled"]], abs=1)
        watch(row.get_by_role("button"), option.scenario)


def test_without_scripts_a_pack_shows_every_answer_and_the_table(opened, refunds):
    own, pack = refunds
    page = opened(pack, java_script_enabled=False)
    expect(page.locator(".facts:visible")).to_have_count(len(situations(own)))
    expect(page.locator(".how-often")).to_be_visible()
    expect(page.locator("button:visible")).to_have_count(0)


def test_a_notebooks_frame_plays_and_fits_its_player(opened):
    page = opened(f"<!doctype html><meta charset=utf-8>{play(preset_run('first-look'))._repr_html_()}", viewport=PHONE)
    frame = page.frame_locator("iframe")
    frame.locator(".skip").click()
    expect(frame.locator(".player .answer")).to_contain_text("Not confirmed")
    page.wait_for_function("() => frames[0].document.documentElement.scrollHeight <= frames[0].innerHeight")


def test_on_a_phone_an_errors_name_stays_whole_and_a_short_run_does_not_read_as_zero(opened):
    for error in ("ConnectionError", "ServiceUnavailableException"):
        row = Row(1, None, 1, "tool", "fetch", duration=0.012, outcome="failed", error=error)
        page = opened(player_page(Trace(literal("mine"), duration=0.012, rows=[row]), "en"), viewport=PHONE)
        expect(page.locator(".clock")).to_have_text("0.012 s")
        lines_of_the_name = """cell => {
            const name = new Range();
            name.setStart(cell.firstChild, 2);
            name.setEnd(cell.firstChild, cell.firstChild.length);
            return name.getClientRects().length;
        }"""
        assert page.locator("td.at-result").evaluate(lines_of_the_name) == 1


def test_on_a_projector_the_stage_is_large_and_whole(opened):
    trace = run(make_scenario({"tools": {"search_web": {"failure_probability": 1}}}), listener=None)
    page = opened(player_page(trace, "en"), viewport={"width": 1920, "height": 1080}, reduced_motion="reduce")
    expect(page.locator(".entries")).to_be_in_viewport(ratio=1)
    assert page.locator("td.at-result").first.bounding_box()["height"] > 24
    assert page.locator(".player").bounding_box()["width"] > 1500
