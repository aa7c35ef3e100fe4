"""A report as a row of the list of reports."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from annotator.models import Reference, Report

EXCERPT = 160


class ReportRow(NamedTuple):
    """Plain strings, which a template renders several times faster than models and dates."""

    id: str
    label: str
    identifier: str
    date: str
    unlinkable: str
    excerpt: str
    code: str
    source: str


def _excerpt(report: Report) -> str:
    document = report.document
    text = " ".join(map(document.sentence, document.conclusions[:3])) or report.text
    return f"{text[:EXCERPT]}…" if len(text) > EXCERPT else text


def report_row(report: Report, reference: Reference | None) -> ReportRow:
    return ReportRow(
        id=str(report.pk),
        label=report.label,
        identifier=report.identifier,
        date=report.date.isoformat() if report.date else "",
        unlinkable=report.why_unlinkable,
        excerpt=_excerpt(report),
        code=(reference.code or _("none")) if reference else "",
        source=reference.get_source_display() if reference else "",
    )
