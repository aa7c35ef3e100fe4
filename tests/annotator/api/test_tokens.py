from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from annotator.actions.people import add_person, set_retired
from annotator.actions.studies import create_study
from annotator.models.tokens import ApiToken
from tests.factories import client_of


def test_a_token_is_shown_once_and_only_its_hash_is_kept(client, reader):
    browser = client_of(reader)
    secret = browser.post(reverse("tokens"), {"name": "PACS", "days": 30}).context["secret"]
    assert secret not in repr(ApiToken.objects.values().get())
    assert secret not in browser.get(reverse("tokens")).text
    reply = client.get("/api/v1/studies/", headers={"Authorization": f"Bearer {secret}"})
    assert [(row["slug"], row["role"]) for row in reply.json()["results"]] == [("breast", "annotator")]
    assert ApiToken.objects.get().used_at


def test_only_its_owner_revokes_a_token(api, lead, reader):
    caller = api(reader)
    url = reverse("tokens-revoke", args=[ApiToken.objects.get().pk])
    assert client_of(lead).post(url).status_code == 404
    assert caller.get("").status_code == 200
    client_of(reader).post(url)
    assert caller.get("").status_code == 401


def test_an_expired_token_is_refused(api, reader):
    caller = api(reader)
    ApiToken.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert caller.get("").status_code == 401


def test_retiring_someone_shuts_their_token_out_of_the_study(api, lead, reader):
    caller = api(reader)
    set_retired(member=reader, retired=True)
    assert caller.get("reports/").status_code == 404


@pytest.mark.parametrize("route", ["/api/schema/", "/api/v1/studies/", "/api/v1/studies/breast/reports/"])
def test_without_a_token_the_answer_is_401_and_no_redirect(client, study, route):
    assert client.get(route).status_code == 401


def test_a_token_for_one_study_opens_no_other(api, study, lead):
    create_study(slug="other", lead=lead.user)
    caller = api(lead, study=study)
    assert caller.client.get("/api/v1/studies/other/").status_code == 404
    assert len(caller.client.get("/api/v1/studies/").json()["results"]) == 1
    assert api(lead).client.get("/api/v1/studies/other/").status_code == 200


def test_another_studys_report_is_not_found(api, reports):
    outsider = add_person(study=create_study(slug="other"), name="outsider", role="lead")
    caller = api(outsider)
    assert caller.get(f"reports/{reports[0].pk}/").status_code == 404
    assert caller.client.get("/api/v1/studies/breast/reports/").status_code == 404


def test_a_reading_token_changes_nothing_but_gets_suggestions(api, lead):
    caller = api(lead, may_write=False)
    assert caller.post("jobs/", {"start": "completeness"}).status_code == 403
    assert caller.post("suggest/", {"text": "FINDINGS: A cyst."}).status_code == 200
