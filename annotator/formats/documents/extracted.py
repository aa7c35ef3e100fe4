"""What a document's reader gives back."""

from collections.abc import Sequence
from typing import NamedTuple


class Extracted(NamedTuple):
    text: str
    warnings: Sequence[str] = ()
    """Whole sentences on what was left out or should be checked. They quote none of the text."""
