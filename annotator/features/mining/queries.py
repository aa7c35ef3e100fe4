"""Stored mining results, with the example sentences that a member may see."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotator.models import Member, Report, Study
from annotator.models.reports import LINKABLE
from annotator.queries import blinding
from annotator.tasks.links import LINKS
from classifier.text.words import fold_accents

ANALYSIS = "mining"

Row = dict[str, Any]
"""A stored `classifier.links.mining.Association`. Each example also has the revision of its report's split."""


class Example(NamedTuple):
    report: Report
    finding: str
    conclusion: str


def reports_to_mine(study: Study, *, references_only: bool) -> QuerySet[Report]:
    reports = study.reports.filter(LINKABLE)
    return reports.filter(references__task=LINKS) if references_only else reports


def matching(rows: Sequence[Row], *, search: str, repeats: bool, negated: bool) -> list[Row]:
    """`repeats` and `negated` let those kinds of pair in."""
    wanted = fold_accents(search.casefold()).split()

    def matches(row: Row) -> bool:
        (finding, finding_negated), (conclusion, conclusion_negated) = row["finding"], row["conclusion"]
        if row["repeats"] and not repeats:
            return False
        if (finding_negated or conclusion_negated) and not negated:
            return False
        return all(word in fold_accents(f"{finding} {conclusion}".casefold()) for word in wanted)

    return list(filter(matches, rows))


def with_examples(member: Member, rows: Sequence[Row]) -> list[Row]:
    """The rows with `Example`s, less those of reports that have since been blinded, mended or erased."""
    shown = member.study.reports.filter(blinding.nothing_blinded(member, LINKS, "pk"))
    quoted = {pk for row in rows for pk, *_place in row["examples"]}
    reports = shown.defer("metadata", "sections").in_bulk(quoted)
    documents = {(pk, report.revision): report.document for pk, report in reports.items()}

    def examples(row: Row) -> list[Example]:
        return [
            Example(reports[pk], document.sentence(finding), document.sentence(conclusion))
            for pk, finding, conclusion, revision in row["examples"]
            if (document := documents.get((pk, revision)))
        ]

    return [{**row, "examples": examples(row)} for row in rows]


def quoted_reports(rows: Sequence[Row]) -> set[Report]:
    """Of rows from `with_examples`."""
    return {example.report for row in rows for example in row["examples"]}
