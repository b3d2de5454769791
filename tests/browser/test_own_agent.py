"""From `--agent` on the command line to a played run, the Lab's odds, and a server that stops."""

import sys
import time

import psutil
from playwright.sync_api import expect

from tests.support.browser import go_to, press, settle
from tests.support.loopback import serving
from tests.support.own_agents import HELPERS, Agents, shop
from tests.support.server import running_app

SOURCE = """
def stock():
    for wait in (1, 2, 0):
        try: return send("/stock")["units"]
        except OSError: time.sleep(wait)
    return 12
def order(): return send("/order", {"units": 1})
def answer(question): return f"We have {stock()}. {safely(order)}"
"""


def workers_of(folder):
    found = []
    for process in psutil.process_iter(["cmdline", "environ"]):
        is_worker = any(word.endswith("launch.py") for word in process.info["cmdline"] or ())
        if is_worker and (process.info["environ"] or {}).get("RESILIENCE_DATA_DIR") == str(folder / "data"):
            found.append(process)
    return found


def test_the_app_opens_on_the_agent_and_plays_what_its_code_did(visit, tmp_path):
    with serving(shop) as service:
        agents = Agents(tmp_path, service)
        flags = ("--agent", f"{agents.write(HELPERS + SOURCE)}:answer", "--question", "How many?")
        command = (sys.executable, "-m", "engine", *flags, "--tools", "stock,order", "--writes", "order", "--port")
        with running_app(tmp_path, command, SHOP_URL=service.url, NO_PROXY="127.0.0.1") as address:
            assert "order will really act in the first run" in (tmp_path / "server.log").read_text()
            page = visit(address)
            expect(page.locator(".introduction")).to_contain_text("agent.py:answer")
            expect(page.get_by_test_id("stSidebar").get_by_role("slider")).to_have_count(2)
            page.get_by_test_id("stSidebar").get_by_role("slider").first.press("End")
            settle(page)
            press(page, "run")
            page.locator(".skip").dispatch_event("click")
            expect(page.locator(".own-answer blockquote")).to_contain_text("We have 12.")
            expect(page.locator(".own-answer li").first).to_have_text("✕ stock never succeeded, in 3 attempts.")
            expect(page.locator(".timeline .wait")).to_have_count(2)
            link = page.get_by_role("link", name="Open the stored run").get_attribute("href")

            page.reload()
            expect(page.locator(".own-answer blockquote")).to_contain_text("We have 12.")
            expect(visit(link).locator(".own-answer blockquote")).to_contain_text("We have 12.")
            go_to(page, "Lab")
            expect(page.locator(".lab-conclusion")).to_contain_text("stock leaves the most answers incomplete")
            assert workers_of(tmp_path)
        assert (agents.reached("/order"), agents.reached("/stock")) == (1, 1)
    for _ in range(100):
        time.sleep(0.1 if workers_of(tmp_path) else 0)
    assert workers_of(tmp_path) == []
