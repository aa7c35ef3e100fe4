import re

import pytest
from django.test import Client

from annotator.actions import people
from annotator.actions.studies import create_study
from classifier.errors import InputError
from tests.factories import answer, client_of, make_member

CHOSEN = {"new_password1": "a password of my own", "new_password2": "a password of my own"}


def link_on(response):
    found = re.search(r'value="http://testserver(/welcome/[^"]+)"', response.text)
    return found and found[1]


def test_an_invitation_works_once_and_lands_the_reader_on_a_report(lead, reports):
    client = client_of(lead)
    link = link_on(client.post("/s/breast/people/", {"name": "reader-7", "role": "annotator"}, follow=True))
    assert link_on(client.get("/s/breast/people/")) is None
    landed = Client().post(link, CHOSEN, follow=True)
    assert landed.redirect_chain[-1][0] == f"/s/breast/link/{reports[0].pk}/"
    assert Client().post(link, CHOSEN).status_code == 410


def test_a_lead_cannot_take_over_a_login_that_opens_another_study(lead):
    outsider = make_member(create_study(slug="other"), "reader-9")
    client = client_of(lead)
    assert not link_on(client.post("/s/breast/people/", {"name": "READER-9", "role": "viewer"}, follow=True))
    added = lead.study.members.get(user=outsider.user)
    assert "only an administrator" in client.post(f"/s/breast/people/{added.pk}/link/").text


def test_a_kept_link_stops_working_when_the_login_joins_another_study(lead, reader):
    token = people.invite_member(member=reader, actor=lead)
    assert people.invitation_for(token)
    people.add_person(study=create_study(slug="other"), name=reader.name, role="lead")
    assert people.invitation_for(token) is None


def test_a_person_takes_over_the_answers_imported_in_their_name(study, reports):
    answer(people.annotator_named(study=study, name="reader-5"), reports[0], code="05.311")
    assert (
        people.add_person(study=study, name="reader-5", role="annotator").annotations.get().code == "05.311"
    )


def test_a_retired_person_loses_access_and_the_last_lead_stays(lead, reader):
    client = client_of(reader)
    client_of(lead).post(f"/s/breast/people/{reader.pk}/", {"retired": "yes"})
    assert client.get("/s/breast/").status_code == 404
    with pytest.raises(InputError, match="only lead"):
        people.set_role(member=lead, role="viewer")
