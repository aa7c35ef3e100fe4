"""The benchmark of growth covers everything, and what it has found stays mended."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator.jobs.kinds import kinds
from annotator.models.trends import TrendTable
from annotator.tasks.links.evaluation.queries import hardest_reports
from tests.annotator.routes import ALLOWED, all_routes
from tests.benchmarks.growth.files import FILES
from tests.benchmarks.growth.judging import faults
from tests.benchmarks.growth.needs import PROBES, UNMEASURED
from tests.benchmarks.growth.probes import Job, Page
from tests.benchmarks.growth.sizes import USUAL
from tests.factories import client_of

PAGES = [probe for probe in PROBES if isinstance(probe, Page)]
only_on_sqlite = pytest.mark.skipif(
    connection.vendor != "sqlite", reason="PostgreSQL plans by its tables' sizes"
)


def test_every_route_and_job_is_measured_or_shows_nothing():
    assert {page.route for page in PAGES} ^ set(UNMEASURED.split()) == set(all_routes())
    shown = {name for name, method in ALLOWED if method == "GET"}
    assert {page.route for page in PAGES if not page.sends} == shown
    assert {probe.kind for probe in PROBES if isinstance(probe, Job)} == set(kinds())


def test_each_has_its_own_name_and_names_only_known_sizes():
    probes = [*PROBES, *FILES]
    assert len({probe.name for probe in probes}) == len(probes)
    named = {need.partition("^")[0] for probe in probes for need in f"{probe.needs} {probe.searches}".split()}
    assert named == set(USUAL)


@pytest.mark.parametrize(
    ("page", "grown", "flagged"),
    [
        (Page("a"), {"seconds": 10}, True),
        (Page("a", "reports"), {"seconds": 12}, False),
        (Page("a", "reports"), {"seconds": 100}, True),
        (Page("a", "reports^2"), {"seconds": 100}, False),
        (Page("a", "readers"), {"seconds": 10}, True),
        (Page("a", "reports"), {"queries": 100}, True),
        (Page("a", "reports", asks_for_each="reports"), {"queries": 100}, False),
        (Page("a"), {"steps": 100_000}, True),
        (Page("a", searches="reports"), {"steps": 100_000}, False),
        (Page("a", searches="reports"), {"seconds": 10}, True),
    ],
)
def test_only_growth_beyond_the_need_is_flagged(page, grown, flagged):
    usual = {"seconds": 1, "queries": 10, "steps": 10_000}
    assert bool(faults(page, "reports", [usual], [usual | grown])) == flagged


def test_the_hardest_reports_are_fetched_together(lead, reports, django_assert_num_queries):
    with django_assert_num_queries(1):
        hardest = hardest_reports(lead, {"f": [0.5] * len(reports), "ids": [report.pk for report in reports]})
    assert len(hardest) == len(reports)


@only_on_sqlite
@pytest.mark.parametrize("listed", ["annotations", "references", "notes"])
def test_a_page_of_the_api_does_not_sort_the_whole_study(lead, listed):
    with CaptureQueriesContext(connection) as queries:
        assert client_of(lead).get(reverse(f"api-{listed}", args=[lead.study.slug])).status_code == 200
    (paged,) = [query["sql"] for query in queries if query["sql"].endswith("LIMIT 51")]
    plan = connection.cursor().execute(f"EXPLAIN QUERY PLAN {paged}").fetchall()
    assert "TEMP B-TREE" not in str(plan)


@only_on_sqlite
def test_a_questions_trends_are_found_without_a_look_at_all_others(db):
    assert "axis=?" in TrendTable.objects.filter(trends=1, by="month", axis="0", method="counts").explain()
