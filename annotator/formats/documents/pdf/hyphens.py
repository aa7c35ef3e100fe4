"""Whether the hyphen at a line's end belongs to the word: "ill-defined", but "effu-sion"."""

import re

from annotator.formats.documents.language_words import DOCUMENT_WORDS

_FIRST_PART = DOCUMENT_WORDS.compile("<hyphens.first_part>")
_LAST_PART = DOCUMENT_WORDS.compile("<hyphens.last_part>")
_NEVER_ALONE = DOCUMENT_WORDS.compile("<hyphens.never_alone>")
_CONJUNCTION = DOCUMENT_WORDS.compile("<hyphens.conjunction>")


def rejoined(above: str, below: str, vocabulary: set[str]) -> str:
    """The end of the line above, such that the line below can follow at once.

    `vocabulary` holds the words of the document, in small letters.
    """
    start = re.split(r"\W", above[-60:-1])[-1]
    rest = re.split(r"\W", below[:60])[0]
    hyphen_follows = below[len(rest) :].startswith("-")
    if _CONJUNCTION.fullmatch(rest) and not hyphen_follows:
        return f"{above} "
    if not _may_be_one_word(start, rest):
        return above
    in_chain = hyphen_follows or above[: -len(start) - 1].endswith("-")
    start, rest = start.lower(), rest.lower()
    # Browsers set U+2010 where they divide a word, and keep the typist's own hyphen.
    if start + rest in vocabulary or above[-1] == "‐":
        return above[:-1]
    is_compound = (
        f"{start}-{rest}" in vocabulary or _FIRST_PART.fullmatch(start) or _LAST_PART.fullmatch(rest)
    )
    # Some write "fronto-parietal", and others "frontoparietal". The document's other words tell which.
    combines = len(start) > 4 and start.endswith("o") and len(rest) > 5 and not _NEVER_ALONE.match(rest)
    is_habit = combines and any("o-" in word for word in vocabulary)
    return above if is_compound or in_chain or is_habit else above[:-1]


def _may_be_one_word(start: str, rest: str) -> bool:
    are_syllables = start.isalpha() and rest.isalpha() and len(start) > 1 and len(rest) > 1
    if not are_syllables:
        return False
    if start[-1].isupper():
        return rest[0].isupper() and rest.isupper()
    return not rest[0].isupper()
