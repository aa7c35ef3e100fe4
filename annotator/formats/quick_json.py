"""JSON for a database's column, where there is a value for each report of an archive."""

import json
from typing import Any

import msgspec

_standard = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def as_json(value: Any) -> str:
    """msgspec is several times as quick, but hides NaN as null, and does not escape keys as Django's lookups do."""
    try:
        text = msgspec.json.encode(value).decode()
    except (TypeError, UnicodeError):
        return _standard(value)
    return text if text.isascii() and "null" not in text else _standard(value)
