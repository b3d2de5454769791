from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import PHONE, choose, go_to, press, settle, switch_language, widget
from tests.support.server import running_app

SAMPLE = (Path(__file__).parents[1] / "lessons" / "fixtures" / "version-1.toml").read_text("utf-8")


def side(page, name):
    return page.locator(f".st-key-lesson-side-{name}")


def step_to(page, label):
    widget(page, "lesson-step").get_by_text(label).click()
    settle(page)


def test_a_lesson_from_prediction_to_playground(visit):
    page = visit("/lessons?lesson=a-lost-reply")
    expect(page.get_by_role("heading", name="A lost reply")).to_be_visible()
    expect(page.locator(".player, .verdict")).to_have_count(0)
    expect(widget(page, "lesson-step").get_by_text("Answer")).to_be_disabled()

    page.locator(".st-key-lesson-option-A").click()
    for name in ("left", "right"):
        side(page, name).locator(".skip").dispatch_event("click")
        expect(side(page, name).locator(".answer").first).to_contain_text("2 of 2 confirmed")
    sides = side(page, "left").or_(side(page, "right"))
    left, right = sides.evaluate_all("sides => sides.map(side => side.getBoundingClientRect().top)")
    assert left == right
    expect(page.locator(".answer .id")).to_have_count(0)
    expect(side(page, "left").locator(".reveal")).to_contain_text("carried out 2 times")
    expect(side(page, "right").locator(".reveal")).to_have_count(0)

    press(page, "lesson-on")
    expect(page.locator(".verdict")).to_contain_text("The answer is B")
    expect(page.locator(".verdict")).to_contain_text("You predicted A")
    expect(page.get_by_role("row", name="Bookings really made").get_by_role("cell")).to_have_text(["2", "1"])

    press(page, "lesson-on")
    expect(page.locator(".st-key-lesson-output")).to_contain_text("Bookings with no key: 2")
    switch_language(page, "한국어")
    expect(page.locator(".st-key-lesson-output")).to_contain_text("키가 없을 때 접수 건수: 2")
    switch_language(page, "EN")

    step_to(page, "Watch")
    press(page, "lesson-open-left")
    press(page, "run")
    page.locator(".skip").dispatch_event("click")
    expect(page.locator(".reveal")).to_contain_text("carried out 2 times")

    go_to(page, "Lessons")
    expect(side(page, "left")).to_contain_text("No key")
    step_to(page, "Predict")
    expect(page.locator(".closed-choices .mine")).to_contain_text("Your prediction")
    expect(page.locator(".st-key-predict-B")).to_have_count(0)
    press(page, "lesson-again")
    expect(page.locator(".st-key-predict-B button")).to_be_enabled()


def test_a_short_runs_answer_stays_in_view_beside_a_long_ones(visit):
    page = visit("/lessons?lesson=the-planner-fails")
    press(page, "predict-C")
    for name in ("left", "right"):
        side(page, name).locator(".skip").dispatch_event("click")
    side(page, "right").locator(".answer").first.evaluate("card => card.scrollIntoView({block: 'end'})")
    for name in ("right", "left"):
        expect(side(page, name).locator(".answer").first).to_be_in_viewport(ratio=0.9)


def test_on_a_phone_the_second_run_waits_under_its_name_until_it_is_reached(visit):
    page = visit("/lessons?lesson=retry-and-back-off", viewport=PHONE)
    press(page, "predict-A")
    expect(side(page, "left").locator(".answer").first).to_be_visible()
    expect(side(page, "left").get_by_role("heading", name="Quick retries")).to_be_in_viewport()
    expect(side(page, "right").locator(".position")).to_have_value("0")
    side(page, "right").locator(".skip").click()
    side(page, "right").locator(".answer").first.scroll_into_view_if_needed()
    expect(side(page, "right").get_by_role("heading", name="Patient retries")).to_be_in_viewport()


def test_moving_between_lessons_keeps_the_address_in_step(visit):
    page = visit("/lessons?lesson=nonesuch", viewport=PHONE)
    expect(page.locator(".notice")).to_contain_text("There is no lesson 'nonesuch'")
    expect(page.locator(".st-key-lesson-previous button")).to_be_disabled()
    press(page, "lesson-next")
    assert page.url.endswith("lesson=retry-and-back-off")
    choose(page, "lesson-choice", "3. Retrying a bug")
    press(page, "lesson-link")
    link = page.get_by_test_id("stPopoverBody").locator("code").inner_text()
    expect(visit(link, locale="ko-KR").get_by_role("heading", name="Retrying a bug")).to_be_visible()


def test_the_step_and_the_prediction_outlast_back_a_reload_and_a_restart(visit, tmp_path):
    with running_app(tmp_path) as address:
        page = visit(f"{address}/lessons?lesson=1&step=notice", viewport=PHONE)
        expect(page.locator(".ask")).to_be_in_viewport(ratio=1)
        press(page, "predict-A")
        press(page, "lesson-on")
        page.reload()
        expect(page.locator(".verdict")).to_contain_text("You predicted A")
        settle(page)
        page.go_back()
        expect(page.locator(".st-key-lesson-output")).to_be_visible()
        assert page.url.endswith("lesson=errors-have-kinds&step=code")
        for _ in range(2):
            settle(page)
            page.go_back()
        assert page.url == "about:blank"
        page.go_forward()
        expect(page.locator(".mine")).to_contain_text("Both raise")
        press(page, "lesson-on")
    with running_app(tmp_path, port=int(address.rpartition(":")[2])):
        page.reload()
        expect(page.locator(".st-key-lesson-output")).to_be_visible()
        press(page, "lesson-on")
        expect(page.locator(".verdict")).to_contain_text("You predicted A")


def test_the_log_has_its_levels_and_never_the_password(visit):
    page = visit("/lessons?lesson=13")
    press(page, "lesson-skip")
    press(page, "lesson-on")
    log = page.locator(".st-key-lesson-inspect pre")
    for level, shows_the_slow_step in (("WARNING", True), ("ERROR", False)):
        widget(page, "log-level").get_by_text(level).click()
        settle(page)
        expect(log).not_to_contain_text("INFO")
        expect(log).to_contain_text("run_pandas")
        expect(log.filter(has_text="slow, at 4.2 s")).to_have_count(int(shows_the_slow_step))
    expect(page.get_by_test_id("stDataFrame")).to_be_visible()
    assert "tulip" not in page.content()


def test_a_storm_lesson_opens_in_the_storm(visit):
    page = visit("/lessons?lesson=retry-storm")
    press(page, "predict-C")
    expect(side(page, "right").get_by_test_id("stVegaLiteChart").first).to_be_visible()
    press(page, "lesson-open-right")
    page.wait_for_url("**/storm*")


def test_a_teachers_files_appear_while_the_server_runs(visit, tmp_path):
    typed = "5$ or 10$, *a* <b>b</b> ![x](y)"
    (tmp_path / "own").mkdir()
    with running_app(tmp_path, RESILIENCE_LESSONS_DIR=str(tmp_path / "own")) as address:
        mine = SAMPLE.replace("It makes the search faster", typed).replace("left = 3", "left = 4")
        (tmp_path / "own" / "20-mine.toml").write_text(mine, "utf-8")
        (tmp_path / "own" / "21-broken.toml").write_text("title = oops", "utf-8")
        page = visit(f"{address}/lessons?lesson=mine")
        expect(page.locator(".notice:visible")).to_have_count(0)
        press(page, "lesson-files")
        expect(page.locator(".notice")).to_contain_text("21-broken.toml: Syntax error on line 1")
        page.keyboard.press("Escape")
        expect(page.locator(".choice").first).to_have_text(typed)
        press(page, "predict-B")
        step_to(page, "Answer")
        expect(page.locator(".verdict")).to_contain_text("Your prediction was right")
        expect(page.get_by_text("should be [4], and is [3]")).to_be_visible()
