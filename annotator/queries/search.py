"""Searching the text of reports, with the same meaning on both databases.

A report matches if it has every term, whatever the case and accents. A term is a word or the start of one
("cyst" finds "cysts"), a "quoted phrase", words joined by punctuation (L4-5, s/p), or a negation with the word
after it, so that `no effusion` does not find "No mass. Large effusion."
"""

import re
import unicodedata
from typing import NamedTuple

from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from annotator.hosting.textindex import INVISIBLE, TABLE
from annotator.models import Report
from classifier.text.phrases import spelled_in_any_language

NEGATIONS = spelled_in_any_language("search.negations")
_AFTER_NEGATIONS = spelled_in_any_language("search.after_negations")
MAX_TERMS = 20
SHORTEST_PREFIX = 3


class Term(NamedTuple):
    words: list[str]
    # Whether the last word may be the start of a longer one.
    open_ended: bool


def terms_of(text: str) -> list[Term]:
    text = re.sub(f"[{INVISIBLE}]", "", text[:500])
    text = re.sub("[“”„«»]", '"', unicodedata.normalize("NFC", text))
    terms, carried = [], list[str]()
    for quoted, bare in re.findall(r'"([^"]*)"|([^\s"]+)', text):
        words = carried + re.findall(r"[^\W_]+", quoted or bare)
        carried = (
            words if bare.lower() in NEGATIONS or (carried and words[-1].lower() in _AFTER_NEGATIONS) else []
        )
        if words and not carried:
            last = words[-1]
            terms.append(Term(words, bool(bare) and last.isalpha() and len(last) >= SHORTEST_PREFIX))
    return [*terms, Term(carried, False)][:MAX_TERMS] if carried else terms[:MAX_TERMS]


def _sqlite_ids(terms: list[Term]) -> RawSQL:
    query = " ".join('"{}"{}'.format(" ".join(words), "*" * open_ended) for words, open_ended in terms)
    return RawSQL(f"SELECT rowid FROM {TABLE} WHERE {TABLE} MATCH %s", [query])


def _postgresql_ids(terms: list[Term]) -> RawSQL:
    conditions = ["words @@ to_tsquery('simple', radloom_plain(%s))"]
    values = [" & ".join(" & ".join(words) + ":*" * open_ended for words, open_ended in terms)]
    for words, open_ended in terms:
        if len(words) > 1:
            phrase = "rtrim(radloom_words(%s))" if open_ended else "radloom_words(%s)"
            conditions.append(f"strpos(wording, {phrase}) > 0")
            values.append(" ".join(words))
    return RawSQL(f"SELECT id FROM annotator_report WHERE {' AND '.join(conditions)}", values)


def matching(reports: QuerySet[Report], text: str) -> QuerySet[Report]:
    """Those of `reports` that match what the user typed: all for no text, none for punctuation alone."""
    if not text.strip():
        return reports
    if not (terms := terms_of(text)):
        return reports.none()
    return reports.filter(pk__in=(_sqlite_ids if connection.vendor == "sqlite" else _postgresql_ids)(terms))
