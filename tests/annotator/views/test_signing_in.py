from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.sessions.models import Session
from django.db.models import F
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotator.actions import people
from annotator.actions.jobs import enqueue
from annotator.middleware import LAST_ACTIVE
from tests.factories import PASSWORD, client_of


def attempt(name, password, **extra):
    return Client().post("/login/", {"username": name, "password": password}, **extra).status_code


def lock(name):
    return [attempt(name, "wrong", REMOTE_ADDR=f"10.0.0.{number}") for number in range(8)]


def test_a_login_name_may_be_typed_in_any_case(reader):
    assert attempt("Reader-1", PASSWORD) == 302


def test_guessing_locks_one_name_for_a_while(reader, colleague):
    assert lock("READER-1") == [200] * 7 + [429]
    assert attempt("reader-1", PASSWORD) == 429
    assert attempt("reader-2", PASSWORD) == 302
    assert not any("wrong" in row.post_data for row in AccessAttempt.objects.all())
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=11))
    assert attempt("reader-1", PASSWORD) == 302


def test_a_new_password_ends_a_lockout(reader):
    lock("reader-1")
    passwords = {"new_password1": "another long one", "new_password2": "another long one"}
    Client().post(reverse("welcome", args=[people.invite(user=reader.user)]), passwords)
    assert attempt("reader-1", "another long one") == 302


@pytest.mark.parametrize("name", ["", "a\0b", "x" * 5000, "ﬁ"])
def test_an_odd_name_is_just_refused(db, name):
    assert attempt(name, "wrong\0") == attempt(name, "wrong") == 200


def idle_for(client, minutes):
    session = client.session
    session[LAST_ACTIVE] -= 60 * minutes
    session.save()
    Session.objects.update(expire_date=F("expire_date") - timedelta(minutes=minutes))


def expiry():
    return Session.objects.get().expire_date


def test_activity_keeps_a_session_but_is_not_written_each_time(lead):
    client = client_of(lead)
    idle_for(client, 59)
    assert client.get("/s/breast/jobs/").status_code == 200
    renewed = expiry()
    assert renewed > timezone.now() + timedelta(minutes=60)
    client.get("/s/breast/jobs/")
    assert expiry() == renewed
    idle_for(client, 62)
    assert client.get("/s/breast/jobs/").url == "/login/?next=/s/breast/jobs/"


def test_watching_a_job_does_not_keep_a_session(lead):
    job = enqueue(study=lead.study, kind="training.train", title="Training")
    client = client_of(lead)
    idle_for(client, 30)
    before = expiry()
    assert client.get(reverse("jobs-status", args=["breast", job.pk])).status_code == 200
    assert expiry() == before


def test_a_form_sent_after_the_time_out_is_held_but_never_a_password(lead):
    held = Client().post("/s/breast/settings/erase/", {"typed": 'an "hour"\nof <work>'})
    assert held.status_code == 401
    assert 'name="typed" value="an &quot;hour&quot;\nof &lt;work&gt;"' in held.text
    assert Client().post("/account/", {"old_password": PASSWORD}).status_code == 302
    assert Client().post("/logout/").url == "/login/"
