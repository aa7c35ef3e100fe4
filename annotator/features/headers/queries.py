"""The headers that a study's reports have and the splitter does not know."""

from annotator.models import Job, Study
from annotator.queries.splits import UnknownHeader, spread_of_reports, unknown_headers

ANALYSIS = "headers"
# As many as can be split while the page loads.
QUICK_COUNT = 500


def unrecognised(study: Study) -> tuple[list[UnknownHeader], int]:
    """The headers, and in how many reports they were counted."""
    stored = study.analyses.filter(kind=ANALYSIS).first()
    if stored and stored.data["reports"] == study.report_count:
        rows = [UnknownHeader(*row) for row in stored.data["headers"]]
        return [row for row in rows if row.name not in study.headers], study.report_count
    reports = list(spread_of_reports(study, QUICK_COUNT))
    return unknown_headers(study, reports), len(reports)


def latest_job(study: Study) -> Job | None:
    return study.jobs.filter(kind__startswith="headers.").order_by("-pk").first()
