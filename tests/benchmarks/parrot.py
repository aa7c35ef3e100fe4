"""PARROT's reports in the evaluation data, in two parts: one for development, and one that is only measured on.

The held-back part is whole runs of identifiers, so that an author's reports mostly stand on one side.
"""

import json

from tests.shared import DATA

HELD_BACK = ((100, 118), (789, 817), (827, 864), (1225, 1280), (2070, 2085), (2216, 2253))
PARTS = ("development", "held-back", "all")


def part_of(identifier):
    number = int(identifier.split("-")[1])
    return "held-back" if any(first <= number <= last for first, last in HELD_BACK) else "development"


def add_part_option(parser):
    parser.add_argument("--part", choices=PARTS, default="development", help="which of PARROT's reports")


def records(name, part):
    """Those of a file such as `links/parrot.jsonl`."""
    with (DATA / name).open(encoding="utf-8") as file:
        return [record for record in map(json.loads, file) if part in ("all", part_of(record["id"]))]
