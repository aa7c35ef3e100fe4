"""What a header's words mean. Headers of every language count in every report, its own language's first."""

import re
from difflib import get_close_matches
from functools import cache

from classifier.caches import remember_text
from classifier.document import CONCLUSION, FINDINGS, HISTORY
from classifier.languages import LANGUAGES
from classifier.text.folding import words
from classifier.text.phrases import in_any_language, pattern_of, phrases

RECOMMENDATION = "recommendation"
ADDENDUM = "addendum"
TECHNIQUE = "technique"
COMPARISON = "comparison"
SIGNATURE = "signature"
OTHER = "other"
SECTION_KINDS = (
    HISTORY,
    FINDINGS,
    CONCLUSION,
    RECOMMENDATION,
    ADDENDUM,
    TECHNIQUE,
    COMPARISON,
    SIGNATURE,
    OTHER,
)

LABEL = "label"
"""In a study's own map: these words open no section and stay in their sentence, as "Liver:" does."""

# Headers whose kind depends on where they stand. The language files explain the first three.
DIAGNOSIS = "diagnosis"
READING = "reading"
ORIGINAL = "original"
FINDINGS_AND_CONCLUSION = "findings and conclusion"

# A header that names two kinds ("Technique and findings") takes the earlier of them.
_PRECEDENCE = (
    ADDENDUM,
    CONCLUSION,
    FINDINGS,
    READING,
    HISTORY,
    DIAGNOSIS,
    RECOMMENDATION,
    TECHNIQUE,
    COMPARISON,
)
_PLURAL = re.compile(rf"\({pattern_of('headers.plurals')}\)", re.IGNORECASE)
_LEVEL = re.compile(r"[ctlsd]?\d+")
_DATED = re.compile(r"([a-z ]+?)(?: [a-z]{2,3})? \d\d?[ .]\d\d?[ .]\d{2,4}\b")
_DIGRAPH = re.compile(pattern_of("headers.digraphs"))
_LONGEST_NAME = 4
_SHORTEST_MISSPELLING = 8
_SHORTEST_CLIPPED = 6


def normalise_header(header: str) -> str:
    """The form under which a header is looked up: `** Impresión(es): **` gives `impresion`."""
    return " ".join(words(_PLURAL.sub("", header)))


@cache
def title_words(language: str) -> frozenset[str]:
    """The words of which the names of examinations and organs are made."""
    keys = ("titles.exams", "titles.details", "titles.organs", "sides.left", "sides.right", "sides.both")
    return phrases(language, "stop_words").union(*(phrases(language, key) for key in keys))


class _Lists:
    """The headers for one language: those of a report's text, or only those that may name a file's field."""

    def __init__(self, language: str, of_fields: bool) -> None:
        tables = ("headers",) if of_fields else ("text_headers", "headers")

        def listed(code: str, *kinds: str) -> dict[str, str]:
            return {
                name: kind for table in tables for kind in kinds for name in phrases(code, f"{table}.{kind}")
            }

        self.kinds: dict[str, str] = {}
        for code in (*(other for other in LANGUAGES if other != language), language):
            self.kinds |= listed(code, *SECTION_KINDS, DIAGNOSIS, READING, ORIGINAL)
        qualifiers = in_any_language(*(f"{table}.qualifiers" for table in tables))
        self.qualifiers = (title_words(language) | qualifiers) - in_any_language("headers.not_qualifiers")
        misspelt = listed(language, FINDINGS, CONCLUSION, RECOMMENDATION, *(() if of_fields else (HISTORY,)))
        self.long_words = sorted(
            {word for name in misspelt for word in name.split() if len(word) >= _SHORTEST_MISSPELLING}
        )
        # Some exports lose the first letter: "NDICATION".
        whole = {} if of_fields else listed(language, TECHNIQUE, COMPARISON, HISTORY, FINDINGS, CONCLUSION)
        self.clipped = {
            name[1:]: kind for name, kind in whole.items() if len(name.split()[0]) >= _SHORTEST_CLIPPED
        }


_lists = cache(_Lists)


def _respelled(word: str, lists: _Lists) -> str:
    if len(word) < _SHORTEST_MISSPELLING - 1 or word in lists.kinds or word in lists.qualifiers:
        return word
    plain = _DIGRAPH.sub(lambda pair: pair[0][0], word)
    if plain in lists.kinds:
        return plain
    near = [known for known in lists.long_words if known[0] == word[0] and abs(len(known) - len(word)) < 2]
    closest = get_close_matches(word, near, n=1, cutoff=0.87)
    return closest[0] if closest else word


def _compounded(word: str, lists: _Lists) -> tuple[str, ...]:
    """A qualifier and a header written as one word, taken apart: "Kurzbeurteilung", "Röntgenbefund"."""
    if word not in lists.kinds:
        for cut in range(3, len(word) - 5):
            if word[cut:] in lists.kinds and word[:cut] in lists.qualifiers:
                return word[:cut], word[cut:]
    return (word,)


def exact_kind(name: str, language: str, *, of_field: bool = False) -> str | None:
    return _lists(language, of_field).kinds.get(name)


def header_kind(name: str, language: str, *, of_field: bool = False) -> str | None:
    """The kind of a normalised header, which may be compound, qualified ("CT findings") or misspelt.

    A file's reader asks with `of_field`, by lists that stay as they are, so that a file always gives the same text.
    """
    return _header_kind(name, language, of_field)


@remember_text(100_000)
def _header_kind(name: str, language: str, of_field: bool) -> str | None:
    lists = _lists(language, of_field)
    kinds = lists.kinds
    if kind := kinds.get(name) or lists.clipped.get(name):
        return kind
    parts = [_respelled(part, lists) for word in name.split() for part in _compounded(word, lists)]
    if parts and parts[0] in in_any_language("headers.dated"):
        return ADDENDUM
    if (dated := _DATED.match(name)) and kinds.get(dated[1]) == ADDENDUM:
        return ADDENDUM
    named = set()
    while parts:
        kind, length = _opening_header(parts, kinds)
        qualifies = parts[0] in lists.qualifiers
        if kind is None and not qualifies and not parts[0].replace(".", "").isdigit():
            return None
        # "CT with contrast:" and "Follow-up MRI:" label findings as often as not.
        if kind in (HISTORY, FINDINGS, CONCLUSION) or (kind and not qualifies):
            named.add(kind)
        del parts[:length]
    if {FINDINGS, CONCLUSION} <= named and ADDENDUM not in named:
        return FINDINGS_AND_CONCLUSION
    return next((kind for kind in _PRECEDENCE if kind in named), None)


def _opening_header(parts: list[str], kinds: dict[str, str]) -> tuple[str | None, int]:
    """The kind of the longest header that opens these words, and its length. Any other word has length 1."""
    for length in range(min(_LONGEST_NAME, len(parts)), 0, -1):
        if kind := kinds.get(" ".join(parts[:length])):
            return kind, length
    return None, 1


def is_organ_label(name: str, language: str) -> bool:
    """Whether a normalised label names only anatomy or an examination: "left kidney", "l4 5", "ct pelvis"."""
    known = title_words(language)
    return all(word in known or _LEVEL.fullmatch(word) for word in name.split())


def is_title(line: str, language: str) -> bool:
    """Whether a line names an examination and says nothing about it."""
    parts = words(line)
    names_exam = not phrases(language, "titles.exams").isdisjoint(parts[:6])
    if not names_exam or parts[0] in phrases(language, "negation.before"):
        return False
    known = title_words(language)
    strange = sum(word not in known and not word.isdigit() for word in parts)
    like_a_statement = line.rstrip(" -").endswith(".") or ":" in line.rstrip(": ")
    if like_a_statement:
        return strange == 0
    return strange <= len(parts) * (0.4 if line.isupper() else 0.2)
