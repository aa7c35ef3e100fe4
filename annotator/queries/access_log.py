"""Reading the log of who saw which reports."""

import json
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from django.db import connection
from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone

from annotator.models import Access

COLUMNS = ("time", "study", "person", "action", "report", "detail")


def _start_of(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time()))


def _naming(identifier: str) -> RawSQL:
    if connection.vendor == "sqlite":
        return RawSQL(
            "EXISTS (SELECT 1 FROM json_each(reports) WHERE value = %s)", [identifier], BooleanField()
        )
    return RawSQL("reports @> %s::jsonb", [json.dumps([identifier])], BooleanField())


def accesses(
    slug: str | None,
    *,
    person: str = "",
    report: str = "",
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[Access]:
    """Newest first. An export that names no report is shown for every one, since it may have held it."""
    rows = Access.objects.order_by("-pk")
    if slug is not None:
        rows = rows.filter(study_slug=slug)
    if person:
        rows = rows.filter(username=person)
    if report:
        rows = rows.filter(_naming(report)) | rows.filter(action="exported", reports=[])
    if since:
        rows = rows.filter(at__gte=_start_of(max(since, date(2000, 1, 1))))
    if until:
        # Near either end of the calendar, a day's start cannot be worked out.
        last_day = min(max(until, date(1999, 1, 1)), date(9000, 1, 1))
        rows = rows.filter(at__lt=_start_of(last_day) + timedelta(days=1))
    return rows


def table(rows: QuerySet[Access]) -> Iterator[tuple[str, ...]]:
    """The header, then a row for each report of each entry."""
    yield COLUMNS
    for row in rows.iterator():
        at = timezone.localtime(row.at).isoformat(timespec="seconds")
        for identifier in row.reports or [""]:
            yield at, row.study_slug, row.username, row.action, identifier, row.detail
