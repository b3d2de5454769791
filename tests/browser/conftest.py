import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import PATIENCE_MS, chromium_path, launch, open_page
from tests.support.server import running_app

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    if not chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Browser tests need chromium on the PATH.")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    """The address of a server that the browser tests share."""
    with running_app(tmp_path_factory.mktemp("app")) as address:
        yield address


@pytest.fixture
def visit(browser, request):
    """`visit("/lab", locale="ko-KR")` is a new visitor's page. A whole address opens on another server."""
    pages = []

    def new_visitor(path="", **options):
        url = path if path.startswith("http") else request.getfixturevalue("app") + path
        pages.append(open_page(browser, url, **options))
        return pages[-1]

    yield new_visitor
    for page in pages:
        page.context.close()
