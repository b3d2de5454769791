"""What the server spends while a real browser plays a run, beside what it spends with the page left alone."""

import sys
import time
from collections.abc import Callable

import psutil
from playwright.sync_api import Page, sync_playwright

from tests.support.browser import launch

from .measure import verdict
from .servers import serving

REPLAYS = 3


def spent(server: psutil.Process, activity: Callable[[], object]) -> tuple[float, float]:
    """The server's CPU seconds during the activity, and the activity's length."""
    cpu, started = sum(server.cpu_times()[:2]), time.monotonic()
    activity()
    return sum(server.cpu_times()[:2]) - cpu, time.monotonic() - started


def replay(page: Page) -> None:
    for _ in range(REPLAYS):
        page.locator(".play").click()
        page.locator(".answer").wait_for(state="detached")
        page.locator(".answer").wait_for()


def main() -> bool:
    traffic: list[object] = []

    def count(message: object) -> None:
        traffic.append(message)

    with serving("app.py") as (address, server), sync_playwright() as playwright:
        page = launch(playwright).new_page()
        page.on("websocket", lambda socket: (socket.on("framesent", count), socket.on("framereceived", count)))
        page.on("request", count)
        page.goto(address)
        page.locator(".answer").wait_for()
        page.wait_for_timeout(3_000)
        traffic.clear()
        playing, seconds = spent(server, lambda: replay(page))
        messages = len(traffic)
        idle, _ = spent(server, lambda: page.wait_for_timeout(1_000 * seconds))
    print(f"server CPU over {seconds:.0f} s: {playing:.2f} s while playing, {idle:.2f} s while idle")
    return all(
        [
            verdict("messages and requests during playback", messages, at_most=0),
            verdict("extra server CPU while playing, % of one core", 100 * (playing - idle) / seconds, at_most=0.5),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
