"""Settings and routes that add an empty page in the base layout, the yardstick of `pages.py`."""

from annotator.settings import *  # noqa: F403

ROOT_URLCONF = "tests.benchmarks.empty_page_routes"
