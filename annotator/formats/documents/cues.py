"""What the words of a line tell of its place in a report, in any of the languages."""

import re
from functools import cache

from annotator.formats.documents.language_words import DOCUMENT_WORDS
from classifier.caches import remember_text
from classifier.text import LANGUAGES, normalise_header
from classifier.text.folding import words
from classifier.text.headers import header_kind
from classifier.text.lines import is_cut_short, is_finished
from classifier.text.phrases import in_any_language, openers

_LONGEST_HEADER = 45
_ASSESSES = DOCUMENT_WORDS.compile(r"\d ?[cm]m\b|-?rads\b|\b<reports.assessment>", re.I)
OF_PAGES = DOCUMENT_WORDS.expand(r"(?: ?(?:<pages.of>|/) ?\d{1,3})")
PAGE_NUMBER = DOCUMENT_WORDS.compile(
    rf"\b<pages.page> ?(?:<pages.number>|#|:)? ?\d{{1,3}}\b{OF_PAGES}?", re.I
)
_LABELLED = re.compile(r"[^\W\d_a-z][\w/&.()'’#-]*(?: [\w/&.()'’#-]+){0,3} ?:(?!\d)")


@remember_text(50_000)
def kind_of_header(header: str) -> str:
    """The kind of section that these words name in the first language that knows them."""
    kinds = (header_kind(normalise_header(header), language, of_field=True) for language in LANGUAGES)
    return next(filter(None, kinds), "")


def section_kind(line: str) -> str:
    """The kind of section that a line opens, if any."""
    header = line.partition(":")[0]
    could_be = len(header) <= _LONGEST_HEADER and header[:1].isupper() and not header.endswith(".")
    return kind_of_header(header) if could_be else ""


def has_label(line: str) -> bool:
    label = _LABELLED.match(line)
    return label is not None and ". " not in label[0]


def is_sentence(line: str) -> bool:
    return is_finished(line) and len(line.split()) > 1


def hangs(line: str) -> bool:
    """Whether it ends on a word that no sentence ends on."""
    return bool(line) and any(is_cut_short(line, language) for language in LANGUAGES)


@cache
def _openers() -> frozenset[str]:
    return frozenset().union(*map(openers, LANGUAGES))


def opens_sentence(line: str) -> bool:
    first = line.partition(" ")[0]
    return first.istitle() and not line.isupper() and "".join(words(first)) in _openers()


def reads_as_finding(line: str) -> bool:
    """An organ counts only in a sentence, since a header may name the examination."""
    parts = words(line)
    denies = not in_any_language("negation.before").isdisjoint(parts[:1])
    names_organ = is_sentence(line) and not in_any_language("titles.organs").isdisjoint(parts)
    return denies or names_organ or _ASSESSES.search(line) is not None
