import json

import pytest
from django.urls import reverse

from annotator.actions.suggestions import suggest_reports
from annotator.models import Access
from annotator.queries.learning import version_in_use
from tests.factories import answer, client_of, make_sample


def download(member, file, **query):
    response = client_of(member).get(reverse("export-file", args=["breast"]), {"file": file, **query})
    return b"".join(response.streaming_content).decode("utf-8-sig")


def test_a_sample_is_exported_alone_and_the_download_is_logged(study, lead, reader, reports):
    sample = make_sample(study, reports[:2], [reader])
    assert [json.loads(line)["id"] for line in download(lead, "jsonl", sample=sample.pk).splitlines()] == [
        "r1",
        "r2",
    ]
    access = Access.objects.get()
    assert (access.username, access.action, access.detail) == (
        "lead",
        "exported",
        'the 2 reports of "S1", as jsonl',
    )


@pytest.mark.parametrize(
    ("file", "task", "secret"),
    [
        ("jsonl", "links", "reader-1"),
        ("links.csv", "links", "reader-1"),
        ("pairs.csv", "links", "reader-1"),
        ("codes.csv", "codes", "60.21"),
        ("reports.csv", "codes", "60.21"),
    ],
)
def test_a_lead_who_reads_in_a_blind_sample_gets_no_other_answer(
    study, lead, reader, reports, file, task, secret
):
    given = {"links": [(0, 3)]} if task == "links" else {"code": "60.21"}
    sample = make_sample(study, reports[:1], [reader], task=task, blind=True)
    answer(reader, reports[0], **given)
    assert secret in download(lead, file)
    sample.readers.add(lead)
    assert secret not in download(lead, file)
    assert "answers to 1 report are left out" in client_of(lead).get(reverse("export", args=["breast"])).text


def test_no_suggestion_for_an_open_blind_sample_is_exported(study, lead, reader, reports):
    suggest_reports(version=version_in_use(study, "links"), reports=study.reports.all())
    answer(reader, reports[0], links=[(0, 3)])
    make_sample(study, reports[:1], [reader], blind=True)
    blind, other, *_ = download(lead, "jsonl").splitlines()
    assert "suggest" not in blind
    assert "links" in json.loads(other)["suggestions"]


def test_an_unknown_export_is_refused(lead):
    assert client_of(lead).get(reverse("export-file", args=["breast"]), {"file": "x.exe"}).status_code == 400
