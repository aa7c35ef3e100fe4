import pytest
from django.urls import reverse

from annotator.models.mending import SplitFlag
from tests.factories import client_of, make_report


def test_a_flag_reaches_the_leads_list_once_until_it_is_dismissed(study, lead, reader, reports):
    for reason in ("first", "<b>cut short</b>"):
        reply = client_of(reader).post(
            reverse("splits-flag", args=[study.slug, reports[0].pk]), {"reason": reason}
        )
        assert reply.status_code == 200
    client = client_of(lead)
    page = client.get(reverse("splits", args=[study.slug]))
    assert page.context["page"].rows == [reports[0]]
    assert "&lt;b&gt;cut short" in page.text

    client.post(reverse("splits-dismiss", args=[study.slug, reports[0].pk]))
    assert client.get(reverse("splits", args=[study.slug])).context["page"].rows == []
    assert SplitFlag.objects.get().closed_at


def test_reports_that_cannot_be_linked_are_listed(study, lead, reports):
    bare = make_report(study, "FINDINGS: A cyst.")
    page = client_of(lead).get(reverse("splits", args=[study.slug]), {"show": "unlinkable"})
    assert page.context["page"].rows == [bare]


def test_a_step_stores_nothing(study, lead, reports):
    client, report = client_of(lead), reports[0]
    steps = client.get(reverse("splits-mend", args=[study.slug, report.pk])).context["steps"]
    step = {"steps": steps, "step": "merge", "at": report.text.index("The skin")}
    assert client.post(reverse("splits-step", args=[study.slug, report.pk]), step).context["findings"] == 2
    report.refresh_from_db()
    assert (report.finding_count, report.revision) == (3, 1)


@pytest.mark.parametrize(
    "steps", ["", "[]", '[[[0, 9999, "findings"]]]', "[[[1e999, 2, 3]]]", '{"a": 1}', "5"]
)
def test_a_split_that_does_not_fit_is_refused(study, lead, reports, steps):
    reply = client_of(lead).post(reverse("splits-mend", args=[study.slug, reports[0].pk]), {"steps": steps})
    assert reply.status_code == 400
