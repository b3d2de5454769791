"""A visitor who acts again before the server's answer has come. Their browser then reports values that are past."""

import time

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.support.browser import PATIENCE_MS, choose, go_to, settle, widget


class SlowLine:
    """Stands between a page and the server, and can hold the server's messages back."""

    def __init__(self, page):
        self.page, self.held = page, None
        page.route_web_socket("**/stream", self._connect)
        page.reload()
        page.locator(".run-line, .lesson.setup").wait_for()
        settle(page)

    def _connect(self, socket):
        self.socket = socket
        socket.connect_to_server().on_message(
            lambda message: socket.send(message) if self.held is None else self.held.append(message)
        )

    def unanswered(self, *actions):
        """The server deals with each action in turn, and the page hears of it only after the last."""
        self.held, deadline = [], time.monotonic() + PATIENCE_MS / 1000
        for act in actions:
            before = len(self.held)
            act()
            while not any(ForwardMsg.FromString(each).HasField("script_finished") for each in self.held[before:]):
                assert time.monotonic() < deadline
                self.page.wait_for_timeout(50)
        while self.held:
            self.socket.send(self.held.pop(0))
        self.held = None


@pytest.fixture
def page(visit):
    return visit(reduced_motion="reduce")


def one_more_retry(page, tool):
    return lambda: widget(page, f"tool{tool}-retries").get_by_role("slider").press("ArrowRight")


def run(page):
    return page.locator(".st-key-run button").click


def test_sliders_moved_just_before_run_count(page):
    SlowLine(page).unanswered(one_more_retry(page, 0), one_more_retry(page, 1), run(page))
    expect(page.locator(".answer")).to_contain_text("4 of 4 confirmed")
    expect(page.locator(".forecast")).to_contain_text(["3 retries", "3 retries", "2 retries", "2 retries"])


def test_a_click_that_queues_behind_another_leaves_the_slider_where_it_was_put(page):
    def send_twice(socket):
        server = socket.connect_to_server()
        socket.on_message(lambda message: [server.send(message) for _ in range(2)])

    page.route_web_socket("**/stream", send_twice)
    page.reload()
    page.locator('.counted[aria-busy="false"]').wait_for()
    for retries in (3, 4, 5):
        one_more_retry(page, 0)()
        expect(page.locator(".forecast").first).to_contain_text(f"{retries} retries")
        page.locator('.counted[aria-busy="false"]').wait_for()
        settle(page)
        expect(widget(page, "tool0-retries").get_by_role("slider")).to_have_value(str(retries))


def test_a_stalled_line_does_not_lose_a_run_that_the_browser_has_seen(page):
    def preset(title):
        widget(page, "preset").get_by_role("combobox").click()
        page.get_by_role("option", name=title, exact=True).click()

    line = SlowLine(page)
    for title in ("The agent guesses", "Everything works"):
        choose(page, "preset", title)
    line.unanswered(one_more_retry(page, 0), lambda: preset("The agent guesses"))
    expect(page.locator(".answer.misleading")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_preset_chosen_just_before_run_is_the_one_that_runs(page):
    def choose():
        widget(page, "preset").get_by_role("combobox").click()
        page.get_by_role("option").nth(1).click()

    SlowLine(page).unanswered(choose, run(page))
    expect(page.locator(".answer")).to_contain_text("4 of 4 confirmed")
    expect(page.locator(".entries")).not_to_contain_text("Error")


def test_a_change_then_another_language_then_run(page):
    korean = page.locator(".st-key-language").get_by_text("한국어").click
    SlowLine(page).unanswered(one_more_retry(page, 0), korean, run(page))
    expect(page.locator(".answer")).to_contain_text("4개 중 4개 확인")
    expect(page.locator(".answer .question")).to_contain_text("어떻게 대응해야")
    settle(page)


def test_a_section_closed_just_before_run_opens_again_as_it_was(page):
    line, defences = SlowLine(page), page.get_by_text("Defences", exact=True)
    switches = page.locator('[class*="st-key-defences-"] input:checked')
    defences.click()
    expect(switches).to_have_count(10)
    settle(page)
    line.unanswered(defences.click, run(page))
    expect(page.locator(".answer")).to_contain_text("3 of 4 confirmed")
    expect(switches).to_have_count(0)
    defences.click()
    expect(switches).to_have_count(10)


def test_widgets_that_two_pages_share_arrive_with_their_values(page):
    one_more_retry(page, 0)()
    expect(page.locator(".forecast").first).to_contain_text("3 retries")
    for name in ("Lab", "Playground", "Lab"):
        go_to(page, name)
        expect(widget(page, "tool0-retries").get_by_role("slider")).to_have_value("3")
        expect(widget(page, "tool0-probability").get_by_role("slider")).to_have_value("70")
        expect(page.locator(".st-key-language").get_by_role("radio", name="EN")).to_be_checked()


def test_a_second_press_of_a_step_button_before_the_answer_comes_goes_no_further(visit):
    page = visit("/lessons?lesson=2")
    line, following = SlowLine(page), page.locator(".st-key-lesson-next button")
    line.unanswered(lambda: following.press("Enter"), lambda: following.press("Enter"))
    settle(page)
    expect(page.get_by_role("heading", name="Retrying a bug")).to_be_visible()
