"""A real browser against a live server."""

import threading

import pytest
from django.core.signals import request_finished, request_started

from tests.browser.launching import launched
from tests.factories import client_of


def pytest_itemcollected(item):
    # The linking page stands for the rest in an ordinary run.
    if item.path.name != "test_linking.py":
        item.add_marker("slow")


class OpenRequests:
    """The requests that the live server is working on, each in a thread of its own."""

    def __init__(self):
        self.threads, self.changed = set(), threading.Condition()

    def started(self, **signal):
        # The main thread is the test's, whose own requests are over when it goes on.
        if threading.current_thread() is not threading.main_thread():
            with self.changed:
                self.threads.add(threading.current_thread())

    def finished(self, **signal):
        with self.changed:
            self.threads.discard(threading.current_thread())
            self.changed.notify_all()

    def wait_until_none(self):
        with self.changed:
            assert self.changed.wait_for(lambda: not self.threads, timeout=60), "a request never ended"


@pytest.fixture
def server(live_server, transactional_db):
    """A page's last requests outlive it. The database is emptied only after them, or they would write into it."""
    requests = OpenRequests()
    request_started.connect(requests.started)
    request_finished.connect(requests.finished)
    yield live_server
    requests.wait_until_none()
    request_started.disconnect(requests.started)
    request_finished.disconnect(requests.finished)


@pytest.fixture(scope="module")
def browser():
    with launched("chromium") as browser:
        yield browser


@pytest.fixture
def sign_in(browser, server):
    """Opens a page as a member. Script errors, CSP violations and requests to other hosts fail the test."""
    contexts, faults = [], []

    def on_console(line):
        if "Content Security Policy" in line.text:
            faults.append(line.text)

    def on_request(request):
        if not request.url.startswith(server.url):
            faults.append(request.url)

    def on_page(page):
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", on_console)

    def sign_in(member, address="/", **options):
        context = browser.new_context(base_url=server.url, **options)
        contexts.append(context)
        context.set_default_timeout(20_000)
        context.on("page", on_page)
        context.on("request", on_request)
        session = client_of(member).cookies["sessionid"]
        context.add_cookies([{"name": session.key, "value": session.value, "url": server.url}])
        page = context.new_page()
        page.goto(address)
        return page

    yield sign_in
    for context in contexts:
        context.close()
    assert faults == []
