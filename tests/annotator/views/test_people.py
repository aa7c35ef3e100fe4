import io
import re

import pytest
from django.core.management import call_command
from django.test import Client

from annotator.actions import people
from annotator.actions.studies import create_study
from annotator.actions.tokens import create_token
from annotator.models import User
from classifier.errors import InputError
from tests.factories import PASSWORD, answer, client_of, make_member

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
    confirmed = {"name": "READER-9", "role": "viewer", "same_as": outsider.user_id}
    assert not link_on(client.post("/s/breast/people/", confirmed, follow=True))
    added = lead.study.members.get(user=outsider.user)
    assert "only an administrator" in client.post(f"/s/breast/people/{added.pk}/link/").text


@pytest.fixture
def other_lead(db):
    return make_member(create_study(slug="other", name="Secret study"), "lead-2", "lead")


def add(member, name="reader-7", **more):
    url = f"/s/{member.study.slug}/people/"
    return client_of(member).post(url, {"name": name, "role": "annotator", **more}, follow=True)


def test_adding_a_login_that_exists_asks_first_and_says_who_may_hold_it(lead, other_lead):
    add(other_lead)
    asked = add(lead, "Reader-7")
    assert not lead.study.members.filter(name="reader-7").exists()
    assert "link that sets its password was made by lead-2" in asked.text
    assert "lead-2 leads a study that it is in" in asked.text and "Secret study" not in asked.text
    add(lead, same_as=lead.user_id)
    assert not lead.study.members.filter(name="reader-7").exists()
    add(lead, same_as=User.objects.get(username="reader-7").pk)
    assert lead.study.events.last().kind == "person.login_added"


@pytest.mark.parametrize("same_lead", [True, False])
def test_a_first_link_outlasts_an_invitation_to_a_second_study(lead, other_lead, same_lead):
    second = create_study(slug="second", lead=lead.user).members.get() if same_lead else other_lead
    link = link_on(add(lead))
    assert (
        "link that they were given before"
        in add(second, same_as=User.objects.get(username="reader-7").pk).text
    )
    reader = Client()
    reader.post(link, CHOSEN)
    assert [reader.get(f"/s/{slug}/").status_code for slug in ("breast", second.study.slug)] == [200, 200]


def test_a_first_link_ends_when_its_maker_stops_being_a_lead(study, lead):
    link = link_on(add(lead))
    make_member(study, "lead-3", "lead")
    people.set_role(member=lead, role="viewer")
    assert Client().get(link).status_code == 410


def opens(secret, slug):
    return Client().get(f"/api/v1/studies/{slug}/", headers={"Authorization": f"Bearer {secret}"}).status_code


def test_joining_a_study_widens_no_token(reader, other_lead):
    old = create_token(user=reader.user, name="all")
    add(other_lead, reader.name, same_as=reader.user_id)
    new = create_token(user=reader.user, name="all")
    assert [opens(old, "breast"), opens(old, "other"), opens(new, "other")] == [200, 404, 200]
    listed = Client().get("/api/v1/studies/", headers={"Authorization": f"Bearer {old}"}).json()["results"]
    assert [row["slug"] for row in listed] == ["breast"]


@pytest.mark.parametrize("way", ["link", "account", "command", "administrator"])
def test_a_new_password_or_rank_revokes_the_logins_tokens(lead, reader, way, monkeypatch):
    secret = create_token(user=reader.user, name="all")
    if way == "link":
        Client().post(f"/welcome/{people.invite_member(member=reader, actor=lead)}/", CHOSEN)
    elif way == "account":
        client_of(reader).post("/account/", {"old_password": PASSWORD, **CHOSEN})
    elif way == "command":
        monkeypatch.setattr("getpass.getpass", lambda prompt: CHOSEN["new_password1"])
        call_command("changepassword", reader.name, stdout=io.StringIO())
    else:
        call_command("invite", reader.name, "--administrator", stdout=io.StringIO())
    assert opens(secret, "breast") == 401


def test_someone_who_changes_their_own_password_may_keep_their_tokens_but_no_link(lead, reader):
    secret, link = create_token(user=reader.user, name="all"), people.invite_member(member=reader, actor=lead)
    client_of(reader).post("/account/", {"old_password": PASSWORD, "keep_tokens": "on", **CHOSEN})
    assert (opens(secret, "breast"), people.invitation_for(link)) == (200, None)


@pytest.mark.parametrize("way", ["command", "link"])
def test_a_locked_name_is_unlocked_in_any_case(study, lead, way):
    member = make_member(study, "Reader.One")

    def sign_in(password):
        return Client().post("/login/", {"username": "Reader.One", "password": password}).status_code

    assert [sign_in("wrong") for _ in range(8)][-1] == sign_in(PASSWORD) == 429
    if way == "command":
        call_command("axes_reset_username", "Reader.One", stdout=io.StringIO())
        assert sign_in(PASSWORD) == 302
    else:
        Client().post(f"/welcome/{people.invite_member(member=member, actor=lead)}/", CHOSEN)
        assert sign_in(CHOSEN["new_password1"]) == 302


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


def test_a_login_retired_from_another_study_cannot_be_taken_over_and_brought_back(lead, reader, other_lead):
    people.set_retired(member=make_member(other_lead.study, reader.name), retired=True)
    with pytest.raises(InputError, match="only an administrator"):
        people.invite_member(member=reader, actor=lead)
