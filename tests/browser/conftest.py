"""Real Chromium against a live server. Without Chromium these tests are skipped, except in CI."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.factories import PASSWORD

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("RADLOOM_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs Chromium: install it, or set RADLOOM_CHROMIUM to its path")
    # Playwright keeps an event loop running in this thread, which Django takes for asynchronous code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def sign_in(browser, live_server):
    """Opens a page as a member. Script errors, CSP violations and requests to other hosts fail the test."""
    contexts, faults = [], []

    def watch(page):
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))

    def sign_in(member, password=PASSWORD, **options):
        context = browser.new_context(base_url=live_server.url, **options)
        contexts.append(context)
        context.set_default_timeout(20_000)
        context.on("page", watch)
        context.on(
            "request", lambda request: request.url.startswith(live_server.url) or faults.append(request.url)
        )
        page = context.new_page()
        page.goto("/login/")
        page.fill("[name=username]", member.user.username)
        page.fill("[name=password]", password)
        with page.expect_navigation():
            page.press("[name=password]", "Enter")
        return page

    yield sign_in
    for context in contexts:
        context.close()
    assert faults == []
