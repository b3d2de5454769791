"""Driving the app as a visitor would."""

import shutil
import time

from playwright.sync_api import TimeoutError as BrowserTimeoutError
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

PATIENCE_MS = 45_000
TRIES_AT_A_LIST = 3
PROJECTOR = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 844}

_awaiting_the_server = set()

# Some widgets hold a change back on a short timer, in case another follows. `heldBack()` ends when those have run.
WATCH_TIMERS = """{
    const LONGEST_MS = 300, pending = new Set(), { setTimeout: set, clearTimeout: clear } = window;
    window.setTimeout = (act, ms = 0, ...values) => {
        const id = set(() => { pending.delete(id); act(...values); }, ms);
        if (ms <= LONGEST_MS) pending.add(id);
        return id;
    };
    window.clearTimeout = id => { pending.delete(id); clear(id); };
    window.heldBack = async () => {
        const end = performance.now() + LONGEST_MS;
        for (let calm = 0; calm < 2 && performance.now() < end; calm = pending.size ? 0 : calm + 1)
            await new Promise(resolve => set(resolve, 15));
    };
}"""
# An animation gets ten frames a second, as on a slow phone. Sixty would keep half a core busy for each page.
FEW_FRAMES = """{
    const { requestAnimationFrame: request, setTimeout: set } = window;
    const wanted = new Set();
    let last = 0, inFrame = false;
    window.requestAnimationFrame = draw => {
        const id = ++last;
        const frame = () => request(time => {
            inFrame = true;
            try { if (wanted.delete(id)) draw(time); } finally { inFrame = false; }
        });
        wanted.add(id);
        if (inFrame) set(frame, 80); else frame();
        return id;
    };
    window.cancelAnimationFrame = id => wanted.delete(id);
}"""


def chromium_path():
    # The headless shell draws no browser around the page, and opens one with a third less CPU.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright):
    # Every host but this one fails to resolve, so nothing can leave the machine.
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
    # A test's page lives for seconds, too briefly for compiling ahead or optimising to pay.
    interpreted = "--js-flags=--max-lazy --no-opt --no-maglev"
    return playwright.chromium.launch(executable_path=chromium_path(), args=[offline, interpreted, "--disable-gpu"])


def open_page(browser, url, **options):
    """A new visitor. `options` are Playwright's: locale, color_scheme, viewport, reduced_motion."""
    context = browser.new_context(**{"viewport": PROJECTOR, "locale": "en-US"} | options)
    context.add_init_script(FEW_FRAMES + WATCH_TIMERS)
    page = context.new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.on("websocket", lambda socket: _follow(page, socket))
    page.goto(url)
    page.locator(".st-key-navigation").wait_for()
    settle(page)
    return page


def _follow(page, socket):
    """The page says "running" only once the server has begun, which on a busy machine is long after the click."""

    def sent(frame):
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            _awaiting_the_server.add(page)

    def received(frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            _awaiting_the_server.discard(page)

    socket.on("framesent", sent)
    socket.on("framereceived", received)


def settle(page):
    """Wait until the server has finished drawing, and check that it met no unexpected error."""
    page.wait_for_function("heldBack().then(() => true)")
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while page in _awaiting_the_server and time.monotonic() < deadline:
        page.wait_for_timeout(15)
    page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for()
    # The browser fetches each kind of widget's code when it first meets one.
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
    expect(page.locator('[data-testid="stException"], .unexpected')).to_have_count(0)


def widget(page, key):
    """By the start of its key, since translated widgets have the language at the end of theirs."""
    return page.locator(f'[class*="st-key-{key}"]').first


def press(page, key):
    page.locator(f".st-key-{key} button:visible").first.click()
    settle(page)


def choose(page, key, option):
    box = widget(page, key).get_by_role("combobox")
    wanted = page.get_by_role("option", name=option)
    # Scrolling closes the list, and a section that is still unfolding may scroll after the click.
    for tries_left in reversed(range(TRIES_AT_A_LIST)):
        if not wanted.count():
            box.hover()
            box.click()
        try:
            wanted.click(timeout=PATIENCE_MS / TRIES_AT_A_LIST)
            break
        except BrowserTimeoutError:
            if not tries_left:
                raise
    settle(page)


def go_to(page, label):
    page.locator(".st-key-navigation").get_by_role("link", name=label).click()
    settle(page)


def switch_language(page, label):
    page.locator(".st-key-language").get_by_text(label).click()
    settle(page)


def run_to_the_end(page):
    """Press Run in the Playground, skip the playback, and return the answer card."""
    old_card = page.locator(".answer .id").all_text_contents()
    press(page, "run")
    for trace_id in old_card:
        expect(page.get_by_text(trace_id)).to_have_count(0)
    page.locator(".skip").dispatch_event("click")
    expect(page.locator(".answer").first).to_be_visible()
    return page.locator(".answer").first
