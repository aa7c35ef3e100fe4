"""Evaluation data that may not be shipped. It is looked for beside the checkout."""

import json
import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("RADLOOM_TEST_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def shared_file(name):
    path = DATA / name
    if not path.exists():
        pytest.skip(f"needs the evaluation file {name}; set RADLOOM_TEST_DATA to the folder that holds it")
    return path


def shared_records(name):
    with shared_file(name).open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]
