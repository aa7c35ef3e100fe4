"""The BI-RADS assessment category of a breast report."""

import re

_CATEGORY = re.compile(r"bi[- ]?rads\W{0,5}([0-6][abc]?)\b", re.IGNORECASE)


def birads(text: str) -> str | None:
    return max((found.upper() for found in _CATEGORY.findall(text)), default=None)
