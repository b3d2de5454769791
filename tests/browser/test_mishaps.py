"""What a class runs into: scripts that arrive late, double clicks, and errors that nobody foresaw."""

import re
import sys

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, PROJECTOR, press, settle, widget
from tests.support.server import running_app

# Streamlit fetches these when it first meets such a widget. Buttons and text boxes are left to arrive, to join with.
LATE = re.compile(r"/(ButtonGroup|Checkbox|Selectbox|Slider)\.[^/]*\.js")

BROKEN_APP = """
import runpy, sys
from pages.ui.lessons import classroom, progress, steps

def broken(*arguments):
    raise RuntimeError("a secret detail")

progress.start_again = steps._code = classroom.closed_choices = broken
sys.argv = ["streamlit", "run", "app.py", "--server.port", sys.argv[1]]
runpy.run_module("streamlit", run_name="__main__")
"""


class SlowPhone:
    """A page whose widgets' scripts are held back until `catch_up`."""

    def __init__(self, browser, url, viewport=PHONE):
        self.page, self.held = browser.new_context(viewport=viewport, locale="en-US").new_page(), []
        self.page.route(LATE, lambda route: self.held.append(route))
        self.page.goto(url)

    def tap(self, key):
        self.page.locator(f".st-key-{key} button:visible").first.click()

    def catch_up(self):
        assert self.held
        self.page.route(LATE, lambda route: route.continue_())
        for route in self.held:
            route.continue_()
        expect(self.page.get_by_test_id("stSkeleton")).to_have_count(0)


@pytest.fixture
def slow_phone(browser, app):
    phones = []

    def new_phone(path, **options):
        phones.append(SlowPhone(browser, app + path, **options))
        return phones[-1]

    yield new_phone
    for phone in phones:
        phone.page.context.close()


def start_class(teacher):
    press(teacher, "class-menu")
    press(teacher, "class-start")
    code = teacher.locator(".invitation .code").inner_text().replace(" ", "")
    press(teacher, "class-to-lesson")
    return code


def test_a_student_joins_votes_and_roams_while_scripts_arrive_late(visit, slow_phone):
    teacher = visit("/lessons?lesson=2")
    phone = slow_phone(f"/lessons?class={start_class(teacher)}&lang=ko&view=plain")
    student = phone.page
    phone.tap("class-join")
    expect(student.get_by_role("heading", name="재시도와 백오프")).to_be_visible()
    press(teacher, "lesson-next")
    expect(student.get_by_role("heading", name="재시도와 백오프")).to_have_count(0)
    phone.tap("predict-A")
    expect(widget(teacher, "class-poll")).to_contain_text("1 of 1")

    phone.tap("class-roam")
    expect(widget(student, "class-roam")).to_have_text("선생님 따라가기")
    phone.tap("lesson-next")
    expect(student.get_by_role("heading", name="try/except가 없으면", level=1)).to_be_visible()
    phone.catch_up()
    phone.tap("predict-A")
    expect(student.locator(".st-key-lesson-side-left")).to_contain_text("try/except 없음")
    expect(widget(student, "language").get_by_role("radio", name="한국어")).to_be_checked()
    expect(widget(student, "plain").locator("input")).to_be_checked()
    assert "lesson=no-try-except" in student.url


def test_sliders_that_arrive_after_a_click_keep_their_settings(slow_phone):
    phone = slow_phone("/storm", viewport=PROJECTOR)
    phone.tap("storm-mine")
    phone.page.locator(".st-key-storm-take").wait_for()
    phone.catch_up()
    phone.tap("storm-take")
    expect(phone.page.get_by_text("Every caller now retries like")).to_be_visible()
    expect(widget(phone.page, "storm-rate").get_by_role("slider")).to_have_value("280")


def double_click(page, key, then):
    """Its second half comes once the page has been redrawn, as on a quick server."""
    page.locator(f".st-key-{key} button").hover()
    page.mouse.down()
    page.mouse.up()
    expect(then).to_be_visible()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    settle(page)


def test_a_double_click_is_one_step(visit):
    teacher = visit("/lessons?lesson=2")
    start_class(teacher)
    double_click(teacher, "lesson-next", then=teacher.get_by_role("heading", name="Retrying a bug"))
    double_click(teacher, "class-reveal", then=teacher.locator(".st-key-class-ask-again"))
    expect(teacher.locator(".st-key-class-ask-again")).to_be_visible()
    expect(teacher.get_by_role("heading", name="Retrying a bug")).to_be_visible()
    teacher.locator(".st-key-lesson-on button").dblclick(delay=60)
    settle(teacher)
    expect(widget(teacher, "lesson-step").get_by_role("radio", name="Watch")).to_be_checked()


def test_an_unforeseen_error_is_a_sentence_with_a_way_on(visit, tmp_path):
    def is_told(page, key):
        page.locator(f".st-key-{key} button").click()
        expect(page.locator(".unexpected")).to_contain_text("Something went wrong")
        expect(page.get_by_test_id("stException")).to_have_count(0)
        assert "secret detail" not in page.content()

    with running_app(tmp_path, command=(sys.executable, "-c", BROKEN_APP)) as address:
        page = visit(f"{address}/lessons?lesson=1")
        is_told(page, "predict-A")  # In the page.
        page.locator(".st-key-lesson-step-predict-code-notice-en").get_by_text("Answer").click()
        is_told(page, "lesson-again")  # In a callback.
        page.get_by_role("link", name="Reload this page").click()
        expect(page.locator(".verdict")).to_contain_text("You predicted A")

        press(page, "class-menu")
        press(page, "class-start")
        student = visit(f"{address}/lessons?class={page.locator('.invitation .code').inner_text()}")
        press(student, "class-join")
        is_told(student, "predict-A")  # In a fragment.
    assert (tmp_path / "server.log").read_text().count("RuntimeError") >= 3
