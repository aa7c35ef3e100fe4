"""A real browser against a live server."""

import pytest

from tests.browser.launching import launched
from tests.factories import PASSWORD


@pytest.fixture(scope="module")
def browser():
    with launched("chromium") as browser:
        yield browser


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
