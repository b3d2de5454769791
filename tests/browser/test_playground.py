import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.run_cost import largest_scenario
from engine.agent import run
from engine.lab import hundred
from engine.presets import presets
from engine.scenario import make_scenario, scenario_from_token, scenario_token
from engine.text import render, say
from engine.views import change_line
from tests.support.browser import PHONE, choose, go_to, press, run_to_the_end, settle, switch_language, widget

FIRST = presets()["first-look"].scenario
ROWS = ".entries tbody tr"
BARS = '.timeline .attempt[data-row]:not([data-state="pending"])'
# Records the number of rows at every frame, and whether the answer was in sight.
WATCH = """() => {
    window.seen = [];
    (function look() {
        const host = [...document.querySelectorAll('.st-key-player-main *')].find((each) => each.shadowRoot);
        const details = document.querySelector('[class*=st-key-run-details]');
        const answered = !!(host?.shadowRoot.querySelector('.answer') || details?.offsetParent);
        seen.push([host?.shadowRoot.querySelectorAll('tbody tr').length ?? 0, answered]);
        requestAnimationFrame(look);
    })();
}"""


def nudge(page, key, keystroke="ArrowRight"):
    slider = widget(page, key).get_by_role("slider")
    slider.press(keystroke)
    settle(page)
    return slider


def addressed(page):
    return scenario_from_token(parse_qs(urlsplit(page.url).query)["s"][0])


def expect_marks(page, row, scenario):
    for kind, count in hundred(scenario).counts.items():
        expect(page.locator(f".odds-marks.{row} .{kind}")).to_have_count(count)


def test_the_line_the_ghost_and_the_marks_are_the_engines(visit):
    page, before = visit(), FIRST
    expect_marks(page, "now", FIRST)
    table_top = page.locator(".entries").bounding_box()["y"]
    for place, tool, label, key, attempts in [
        (0, "search_web", "Web search", "ArrowRight", 4),
        (1, "run_pandas", "Stock data", "ArrowLeft", 2),
    ]:
        after = before.changed({("tools", tool, "retry", "attempts"): attempts})
        earlier, now = run(before, listener=None), run(after, listener=None)
        nudge(page, f"tool{place}-retries", key)
        line = f"{label} retries 2 → {attempts - 1}: {render(change_line(earlier, now), 'en')}"
        expect(page.locator(".run-line")).to_have_text(line)
        assert "Replay" in page.locator(".play").inner_text()
        expect(page.locator(".ghost .attempt")).to_have_count(len(earlier.rows_for(tool)))
        expect(page.locator(".forecast").nth(place)).to_contain_text(f"{attempts - 1} retr")
        expect_marks(page, "before", before)
        expect_marks(page, "now", after)
        assert addressed(page) == after
        assert page.locator(".entries").bounding_box()["y"] == pytest.approx(table_top, abs=1)
        for part in (".run-line", ".hundred", ".entries", ".answer .facts"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        before = after

    go_to(page, "Traces")
    expect(page.locator(".stored-run")).to_have_count(0)
    go_to(page, "Lab")
    widget(page, "lab-section").get_by_role("radio").nth(1).click()
    expect(page.get_by_role("row", name="Stock data: Retries")).to_contain_text("Retries 2 1", use_inner_text=True)


def test_a_slider_keeps_the_preset_box_undo_and_the_forecasts_true_without_drawing_the_page(visit):
    page, frames = visit(), []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    page.reload()
    expect_marks(page, "now", FIRST)
    box, title = widget(page, "preset").get_by_role("combobox"), render(presets()["first-look"].title, "en")
    changed, undo = render(say("playground.changed", title=title), "en"), page.locator(".st-key-undo")

    def move(keystroke, shown, retries):
        frames.clear()
        nudge(page, "tool0-retries", keystroke)
        expect(box).to_have_value(shown)
        expect(page.locator(".forecast")).to_contain_text([f"{retries} retries", "2 retries", "2 retries", "2 retries"])
        assert not any(ForwardMsg.FromString(frame).HasField("page_config_changed") for frame in frames)

    move("ArrowRight", changed, 3)
    move("ArrowLeft", title, 2)
    move("ArrowRight", changed, 3)
    choose(page, "preset", re.compile(f"^{title}"))
    expect(page.locator(".forecast").first).to_contain_text("2 retries")
    expect(undo).to_be_visible()
    assert any(ForwardMsg.FromString(frame).HasField("page_config_changed") for frame in frames)
    # These are the very settings that Undo would bring back.
    nudge(page, "tool0-retries")
    expect(undo).to_have_count(0)
    nudge(page, "tool0-retries")
    undo.get_by_role("button").click()
    expect(page.locator(".forecast").first).to_contain_text("3 retries")


def test_a_mark_plays_a_run_that_ended_that_way_by_touch_mouse_or_keyboard(visit):
    page = visit(reduced_motion="reduce", has_touch=True)
    whole, partial = (hundred(FIRST).seeds(kind) for kind in ("whole", "partial"))
    for choose_it, seed, outcome in [
        (page.locator(".odds-marks .whole").nth(7).tap, whole[7], "complete"),
        (page.locator(".odds-marks .partial").nth(3).click, partial[3], "partial"),
        (lambda: page.get_by_role("button", name="whole answer").press("Enter"), whole[0], "complete"),
    ]:
        choose_it()
        expect(page.locator(".odds-marks .chosen")).to_have_attribute("data-seed", str(seed))
        trace = run(addressed(page), listener=None)
        assert (trace.seed, trace.outcome) == (seed, outcome)
        confirmed = sum(item.status == "confirmed" for item in trace.items)
        expect(page.locator(".answer")).to_contain_text(f"{confirmed} of 4 confirmed")
        expect(page.locator(BARS)).to_have_count(sum(row.layer != "worker" for row in trace.rows))
    expect(page.get_by_role("button", name="whole answer")).to_be_focused()
    expect_marks(page, "now", FIRST)


def test_a_rough_count_is_finished_in_the_background(visit):
    # A planner whose time is drawn has every run played. So rare a gap needs few of them, and a quick count has fewer.
    tools = {"ping": {"failure_probability": 0.2}}
    scenario = make_scenario({"story": "custom", "tools": tools, "planner": {"latency_spread": 1}})
    page = visit(f"/?s={scenario_token(scenario)}", reduced_motion="reduce")
    expect(page.locator(".hundred")).to_contain_text("roughly")
    expect(page.locator(".hundred")).not_to_contain_text("roughly")
    assert page.locator(".odds-marks .whole").count() in (99, 100)


def test_set_a_slider_run_watch_rows_arrive_and_read_the_marked_answer(visit):
    page = visit()
    nudge(page, "tool0-retries", "ArrowLeft")
    expect(page.locator(".forecast").first).to_contain_text("1 retry · waits 0.5 s · still fails 49%")
    page.evaluate(WATCH)
    press(page, "run")
    expect(page.locator(".answer .doubt")).to_contain_text("Not confirmed")
    expect(page.locator(".answer .doubt")).to_contain_text("tried 2 times")
    expect(page.locator(".answer")).to_contain_text("Order 27")

    # Until Run empties the table, the opening example is playing.
    seen = page.evaluate("seen.slice(seen.findLastIndex(([rows]) => rows === 0))")
    counts = [rows for rows, _ in seen]
    assert counts == sorted(counts)
    assert len(set(counts)) >= 5
    assert {rows for rows, answered in seen if answered} == {8}
    expect(page.locator(BARS)).to_have_count(10)
    expect(page.locator(".timeline")).to_contain_text("0.5 s")


def test_the_player_is_worked_by_keyboard_alone(visit):
    page = visit()
    run_to_the_end(page)
    page.get_by_role("slider", name="Position in the run").press("Home")
    expect(page.locator(ROWS)).to_have_count(0)
    expect(page.locator(".answer")).to_have_count(0)
    expect(widget(page, "run-details")).to_be_hidden()

    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    page.locator(".fold:visible").dispatch_event("click")
    expect(page.locator(ROWS)).to_contain_text(["running"])
    expect(page.locator(BARS)).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator(ROWS)).to_contain_text(["ok"])

    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Space")
    expect(page.locator(".play")).to_contain_text("Pause")
    page.keyboard.press("Space")
    expect(page.locator(".play")).to_contain_text("Play")
    page.get_by_role("combobox", name="Speed").press("End")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_be_visible()


def test_a_wait_of_hours_plays_in_seconds(visit):
    scenario = make_scenario(
        {"retry": {"base_delay": 9_000, "max_delay": 86_400}, "tools": {"search_web": {"failure_probability": 1}}}
    )
    page = visit(f"/?s={scenario_token(scenario)}")
    press(page, "run")
    expect(page.locator(".answer")).to_be_visible()
    expect(page.locator(".clock")).to_have_text("27,002.4 s")


def test_a_run_that_takes_no_time_plays_on_an_axis_of_one_second(visit):
    instant = {"latency": 0}
    roles = {"planner": instant, "synthesizer": instant, "workers": {"ping_worker": instant}}
    page = visit(f"/?s={scenario_token(make_scenario({'story': 'custom', 'tools': {'ping': instant}} | roles))}")
    press(page, "run")
    expect(page.locator(".answer")).to_contain_text("1 of 1 confirmed")
    expect(page.locator(".timeline .axis text").last).to_have_text("1 s")


def test_a_paused_player_keeps_its_place_through_a_new_theme_and_size(visit):
    page = visit()
    run_to_the_end(page)
    page.get_by_role("slider", name="Position in the run").fill("8")
    expect(page.locator(BARS)).to_have_count(3)
    label = page.locator(".timeline .lane > span").first
    light = label.evaluate("label => getComputedStyle(label).color")
    page.emulate_media(color_scheme="dark")
    expect(label).not_to_have_css("color", light)
    page.set_viewport_size({"width": 1000, "height": 768})
    expect(page.locator(BARS)).to_have_count(3)
    expect(page.locator(ROWS)).to_have_count(2)


def test_a_refusal_is_in_sight_though_its_form_is_taller_than_the_screen(visit):
    page = visit(viewport={"width": 1366, "height": 600})
    page.get_by_text("More").first.click()
    script = widget(page, "tool0-script").locator("input")
    script.fill("conection")
    script.press("Enter")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=0.9)


def test_a_pasted_question_that_is_too_long_is_kept_explained_and_not_run(visit):
    page, pasted = visit(), "Fit 3 price? " * 200
    question = widget(page, "question").locator("input")
    question.fill(pasted)
    for button in ("run", "new_luck"):
        press(page, button)
        expect(page.get_by_role("alert")).to_contain_text("2,000")
        expect(page.locator("a.id")).to_have_count(0)
    press(page, "share")
    expect(page.get_by_test_id("stPopoverBody")).to_contain_text("2,000")
    press(page, "share")
    switch_language(page, "한국어")
    go_to(page, "수업")
    go_to(page, "플레이그라운드")
    expect(question).to_have_value(pasted)
    question.fill("Fit 3 price?")
    expect(run_to_the_end(page)).to_contain_text("Fit 3")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_language_comes_from_the_browser_and_a_switch_loses_nothing(visit):
    page = visit(locale="ko-KR")
    nudge(page, "tool1-retries")
    card = run_to_the_end(page)
    expect(card).to_contain_text("확인되지 않음")
    trace_id = card.locator(".id").inner_text()
    switch_language(page, "EN")
    expect(page.locator(".answer")).to_contain_text("Not confirmed")
    expect(page.locator(".answer .id")).to_have_text(trace_id)
    expect(page.locator(".forecast").nth(1)).to_contain_text("3 retries")
    expect(widget(page, "tool1-retries").get_by_role("slider")).to_have_value("3")
    expect(page.locator(".run-line")).to_contain_text("Stock data retries 2 → 3")


def test_the_page_survives_changes_during_playback_and_keeps_its_settings(visit):
    page = visit()
    failures = []
    page.on("pageerror", lambda error: failures.append(error))
    press(page, "run")
    nudge(page, "tool0-retries")
    expect(page.locator(".play")).to_contain_text("Replay")
    go_to(page, "Traces")
    go_to(page, "Playground")
    expect(widget(page, "tool0-retries").get_by_role("slider")).to_have_value("3")
    expect(page.locator(".answer")).to_contain_text("4 of 4 confirmed")
    expect(run_to_the_end(page)).to_contain_text("4 of 4 confirmed")
    assert failures == []


def test_a_question_is_shown_exactly_as_typed(visit):
    question = "Fit 5 stock: 5$ or 10$, 20~25, ![x](y) <b>bold</b> :red[a]"
    page = visit()
    page.get_by_role("textbox", name="Question").fill(question)
    expect(run_to_the_end(page).locator(".question")).to_have_text(f"Question: {question}")


def test_a_defence_switched_off_misleads_and_is_then_revealed(visit):
    page = visit()
    page.get_by_text("Defences", exact=True).click()
    page.get_by_text("Describe a failure in a sentence").click()
    expect(page.get_by_text("1 defence is switched off")).to_be_visible()
    expect(run_to_the_end(page)).to_contain_text("99,000")
    expect(page.locator(".reveal")).to_contain_text("was invented")
    page.get_by_text("Details:").click()
    expect(page.locator(".journey")).to_contain_text("an empty string")


def test_the_log_is_filtered_by_level_and_the_full_trace_is_a_table(visit):
    page = visit()
    choose(page, "preset", "Search is rate-limited")
    run_to_the_end(page)
    page.get_by_text("Details:").click()
    widget(page, "details-main").get_by_text("Log").click()
    expect(page.get_by_test_id("stCode")).to_contain_text("INFO")
    widget(page, "log-level-main").get_by_text("WARNING").click()
    expect(page.get_by_test_id("stCode")).not_to_contain_text("INFO")
    expect(page.get_by_test_id("stCode")).to_contain_text("RateLimitError; retrying in 4 s")
    widget(page, "details-main").get_by_text("Full trace").click()
    expect(page.get_by_test_id("stDataFrame").locator("td", has_text="Web search")).to_have_count(3)


def test_the_largest_run_still_draws(visit):
    page = visit(f"/?s={scenario_token(largest_scenario())}")
    expect(run_to_the_end(page)).to_contain_text("0 of 50 confirmed")
    expect(page.locator(ROWS).last).to_have_css("animation-name", "none")
    expect(page.locator(BARS)).to_have_count(5_914)


@pytest.mark.parametrize("path", ["/", "/?view=plain"])
def test_nothing_spills_over_on_a_phone(visit, path):
    page = visit(path, viewport=PHONE)
    box = run_to_the_end(page).bounding_box()
    assert 0 < box["x"] < box["x"] + box["width"] < PHONE["width"]
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_run_starts_the_script_once_and_sends_no_code(browser, app):
    page, frames = browser.new_context().new_page(), []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    page.goto(f"{app}/?s={scenario_token(FIRST.changed({('seed',): 5}))}")
    expect_marks(page, "now", FIRST)
    frames.clear()
    page.locator(".st-key-run button").click()
    expect(page.locator(".st-key-downloads")).to_be_attached()
    assert sum(ForwardMsg.FromString(frame).HasField("new_session") for frame in frames) == 1
    assert not any(b"class Player" in frame for frame in frames)
    page.context.close()
