"""Retakes the manual's screenshots and the README's animation: `.venv/bin/python -m scripts.take_pictures`."""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page, expect, sync_playwright

from engine.presets import presets
from engine.scenario import scenario_token
from tests.support.browser import PATIENCE_MS, PROJECTOR, go_to, launch, open_page, run_to_the_end, settle, widget
from tests.support.server import running_app

DOCS = Path(__file__).parents[1] / "docs"
# By file name: the preset, the view and the language.
SCREENSHOTS = {
    "playground.png": ("first-look", "detailed", "en"),
    "playground.ko.png": ("first-look", "detailed", "ko"),
    "tutorial-guess.png": ("agent-guesses", "detailed", "en"),
    "plain-view.png": ("customer-order", "plain", "en"),
}
ANIMATION = "picture.gif"
FRAME_MS, LAST_FRAME_MS, SPEED = 60, 2_500, 1.3
COLOURS = 128

# Moves the player on by so many seconds of playback, however long a frame takes to capture.
ADVANCE = """(picture, seconds) => {
    const { player } = picture.getRootNode();
    player.go(player.ended ? 0 : player.clock.advanced(player.state.position, seconds));
    return player.ended;
}"""


def played(browser: Browser, address: str, preset: str, view: str, language: str) -> Page:
    page: Page = open_page(
        browser, f"{address}/?view={view}&lang={language}&s={scenario_token(presets()[preset].scenario)}"
    )
    run_to_the_end(page)
    return page


def capture(page: Page, name: str) -> None:
    # Out of the way, or what the pointer rests on shows its tooltip.
    page.mouse.move(PROJECTOR["width"] - 5, PROJECTOR["height"] - 5)
    expect(page.get_by_role("tooltip")).to_have_count(0)
    page.screenshot(path=DOCS / name, animations="disabled")


def capture_one_more_retry(page: Page) -> None:
    widget(page, "tool0-retries").get_by_role("slider").press("ArrowRight")
    settle(page)
    run_to_the_end(page)
    capture(page, "tutorial-retry.png")
    go_to(page, "Lab")
    expect(page.locator(".lab-finding").first).to_be_visible()
    settle(page)
    capture(page, "tutorial-lab.png")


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
        for name, shown in SCREENSHOTS.items():
            capture(played(browser, address, *shown), name)
        capture_one_more_retry(played(browser, address, *SCREENSHOTS["playground.png"]))
        save_animation(list(frames(played(browser, address, "first-look", "plain", "en"))), DOCS / ANIMATION)


if __name__ == "__main__":
    main()
