"""A message names the command's flag for its advice in parentheses. A page has a field in its place.

A translation keeps the flag as it is, in its parentheses and after a plain space.
"""

import re

_FLAG = re.compile(r" \(--[a-z][^()]*\)")


def without_flags(message: object) -> str:
    return _FLAG.sub("", str(message))
