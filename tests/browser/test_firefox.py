"""The tests of saving and of fetching ahead again, in Firefox."""

import pytest

from tests.browser.launching import launched
from tests.browser.test_ahead import *  # noqa: F403
from tests.browser.test_saving import *  # noqa: F403


@pytest.fixture(scope="module")
def browser():
    with launched("firefox") as browser:
        yield browser
