"""What hiding would do to a study's reports."""

from typing import NamedTuple

from annotator.models import Report, Study
from annotator.queries.hiding import Hidden, hidden_spans
from classifier.hiding import Span

TRIED = 30


class Trial(NamedTuple):
    report: Report
    spans: list[Span]


def trials(study: Study, hidden: Hidden) -> list[Trial]:
    """Of the latest reports, those in which nothing is hidden first."""
    latest = study.reports.order_by("-pk")[:TRIED] if hidden else []
    return sorted(
        (Trial(each, hidden_spans(study, each, hidden)) for each in latest), key=lambda each: bool(each.spans)
    )
