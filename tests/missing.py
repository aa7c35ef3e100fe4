"""What a test does when the machine lacks a tool or a file that it needs."""

import os

import pytest


def missing(what):
    """Skip the test. CI must run every test, so there it fails."""
    if os.environ.get("CI"):
        pytest.fail(f"needs {what}", pytrace=False)
    pytest.skip(f"needs {what}")
