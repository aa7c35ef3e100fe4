"""The files that tests share: the known answers, and evaluation data that may not be shipped."""

import json
import os
from pathlib import Path

from tests.missing import missing

PASSWORD = "a long test password"
TESTS = Path(__file__).resolve().parent
KNOWN_ANSWERS = TESTS / "known_answers"
_BESIDE_THE_CHECKOUT = TESTS.parents[1] / "shared" / "data"
DATA = Path(os.environ.get("RADLOOM_TEST_DATA") or _BESIDE_THE_CHECKOUT)


def _records(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def known_records(name):
    return _records(KNOWN_ANSWERS / name)


def shared_file(name):
    path = DATA / name
    if not path.exists():
        missing(f"the evaluation file {path}; set RADLOOM_TEST_DATA to the folder that holds {name}")
    return path


def shared_records(name):
    return _records(shared_file(name))
