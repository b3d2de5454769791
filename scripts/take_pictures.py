"""Retakes the manual's screenshots and the README's animation: `.venv/bin/python -m scripts.take_pictures`."""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page, expect, sync_playwright

from engine.presets import presets
from engine.scenario import scenario_token
from tests.support.browser import PATIENCE_MS, PROJECTOR, launch, open_page, settle, widget
from tests.support.server import running_app

DOCS = Path(__file__).parents[1] / "docs"
# The how-often table lies below the fold of a projector.
TALL = {"width": PROJECTOR["width"], "height": 1_010}
ANIMATION = "picture.gif"
FRAME_MS, LAST_FRAME_MS, SPEED = 60, 2_500, 1.3
COLOURS = 128

# Moves the player on by so many seconds of playback, however long a frame takes to capture.
ADVANCE = """(picture, seconds) => {
    const { player } = picture.getRootNode();
    player.go(player.ended ? 0 : player.clock.advanced(player.state.position, seconds));
    return player.ended;
}"""


def opened(browser: Browser, address: str, preset: str, view: str = "detailed", language: str = "en") -> Page:
    link = f"{address}/?view={view}&lang={language}&s={scenario_token(presets()[preset].scenario)}"
    page: Page = open_page(browser, link, viewport=TALL if view == "plain" else PROJECTOR)
    page.locator(".skip").dispatch_event("click")
    return page


def with_one_more_retry(page: Page) -> Page:
    slider = widget(page, "tool0-retries").get_by_role("slider")
    slider.press("ArrowRight")
    slider.blur()
    page.locator(".odds-marks.before").wait_for()
    return page


def capture(page: Page, name: str) -> None:
    settle(page)
    expect(page.locator('.counted:not([aria-busy="false"])')).to_have_count(0)
    # Out of the way, or what the pointer rests on shows its tooltip.
    page.mouse.move(PROJECTOR["width"] - 5, PROJECTOR["height"] - 5)
    expect(page.get_by_role("tooltip")).to_have_count(0)
    page.screenshot(path=DOCS / name, animations="disabled")


def frames(page: Page) -> Iterator[Image.Image]:
    picture, ended = page.locator(".picture"), False
    while not ended:
        ended = picture.evaluate(ADVANCE, SPEED * FRAME_MS / 1000)
        yield Image.open(io.BytesIO(page.screenshot(clip=picture.bounding_box()))).convert("RGB")


def save_animation(images: list[Image.Image], path: Path) -> None:
    """With one palette for all frames, what stands still is stored once."""
    samples = images[:: len(images) // 12]
    width, height = images[0].size
    strip = Image.new("RGB", (width, height * len(samples)))
    for index, sample in enumerate(samples):
        strip.paste(sample, (0, index * height))
    palette = strip.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    first.save(path, save_all=True, append_images=rest, duration=[FRAME_MS] * len(rest) + [LAST_FRAME_MS], loop=0)


def main() -> None:
    expect.set_options(timeout=PATIENCE_MS)
    with tempfile.TemporaryDirectory() as folder, running_app(Path(folder)) as address, sync_playwright() as playwright:
        browser = launch(playwright)
        for name, language in (("playground.png", "en"), ("playground.ko.png", "ko")):
            capture(with_one_more_retry(opened(browser, address, "first-look", language=language)), name)
        capture(opened(browser, address, "agent-guesses"), "tutorial-guess.png")
        plain = opened(browser, address, "first-look", "plain")
        capture(plain, "plain-view.png")
        save_animation(list(frames(plain)), DOCS / ANIMATION)


if __name__ == "__main__":
    main()
