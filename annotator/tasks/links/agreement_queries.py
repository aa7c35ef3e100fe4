"""The sentences of the reports whose links are compared."""

from collections.abc import Sequence
from typing import Any

from annotator.queries.agreement.evidence import Case, reports_among
from annotator.queries.bulk import decoded, plain_columns
from classifier.agreement.links import LinkedReport
from classifier.document import CONCLUSION, Document, Sentence

_ERASED = LinkedReport({}, (), ())
"""Stands for a report that has gone since its answers were read."""


def linked_reports(
    cases: Sequence[Case], answers: Sequence[dict[str, Any]], *, with_paragraphs: bool
) -> list[LinkedReport]:
    """`answers` are by name, for each of the `cases`. Only paragraphs need the text: without, each sentence is one."""
    given = {case.report_id: (theirs, case.patient) for case, theirs in zip(cases, answers, strict=True)}
    reports, found = reports_among(given), {}
    if with_paragraphs:
        keys, splits, texts = plain_columns(reports, "pk", "sentences", "text")
        for key, split, text in zip(keys, decoded(splits), texts, strict=True):
            found[key] = LinkedReport.of(Document(text, tuple(map(Sentence._make, split))), *given[key])
    else:
        keys, splits = plain_columns(reports, "pk", "sentences")
        for key, split in zip(keys, decoded(splits), strict=True):
            theirs, patient = given[key]
            is_conclusion = [section == CONCLUSION for _start, _end, section in split]
            found[key] = LinkedReport(theirs, is_conclusion, range(len(split)), patient)
    return [found.get(key, _ERASED) for key in given]
