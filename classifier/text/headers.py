"""Section headers."""

from classifier.text.folding import words

SECTION_KINDS = (
    "history",
    "findings",
    "conclusion",
    "recommendation",
    "addendum",
    "technique",
    "comparison",
    "signature",
    "other",
)


def normalise_header(header: str) -> str:
    return " ".join(words(header))
