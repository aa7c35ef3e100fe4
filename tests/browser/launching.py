"""Starting the system's Chromium or Firefox. Without it the tests are skipped, except in CI."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from tests.missing import missing

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# The setting that gives its path, the names that it goes by, and how it is launched.
BROWSERS = {
    "chromium": (
        "RADLOOM_CHROMIUM",
        # The shell draws no toolbars, which cost three times as much as a test's pages.
        ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome"),
        {"args": QUIET},
    ),
    "firefox": ("RADLOOM_TEST_FIREFOX", ("firefox-esr", "firefox"), {"channel": "moz-firefox"}),
}


def _first_installed(names):
    for name in names:
        if path := shutil.which(name):
            return path
    return None


@contextmanager
def launched(kind):
    setting, names, options = BROWSERS[kind]
    path = os.environ.get(setting) or _first_installed(names)
    if path is None:
        missing(f"{kind.capitalize()}: install it, or set {setting} to its path")
    # Playwright keeps an event loop running in this thread, which Django takes for asynchronous code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        browser = playwright[kind].launch(executable_path=path, **options)
        yield browser
        browser.close()
