import html

import oidc_provider_mock
import pytest
import requests

from tests.factories import PASSWORD
from tests.operating.site import Person

NAMES = {"one": "Reader-1", "namesake": "reader-1", "stranger": "visitor"}


def provider():
    users = [oidc_provider_mock.User(sub=sub, claims={"preferred_username": n}) for sub, n in NAMES.items()]
    return oidc_provider_mock.run_server_in_thread(user_claims=users, require_nonce=True)


def serve(site, issuer, **variables):
    client = {"RADLOOM_OIDC_CLIENT_ID": "radloom", "RADLOOM_OIDC_CLIENT_SECRET": "secret"}
    return site.serve("--no-worker", RADLOOM_OIDC_ISSUER=issuer, **client, **variables).told["url"]


def sign_in(url, **choice):
    """The page on which someone ends after choosing at the provider."""
    person = Person(url)
    assert "/sso/?next=%2Fs%2Fbreast%2F" in person.get("s/breast/").text
    form = person.get("sso/", params={"next": "/s/breast/"})
    assert "code_challenge=" in form.url
    page = requests.Session.request(person, "POST", form.url, data=choice, timeout=60)
    return page.url.removeprefix(url), html.unescape(page.text)


@pytest.fixture(autouse=True)
def plain_http(monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")


def test_only_people_with_a_login_get_in(site):
    with provider() as running:
        url = serve(site, f"http://localhost:{running.server_port}")
        for _ in range(9):
            assert "did not go through" in sign_in(url, action="deny")[1]
        place, page = sign_in(url, sub="one")
        assert place == "s/breast/" and "reader-1" in page
        place, page = sign_in(url, sub="stranger")
        assert place == "login/" and 'no login "visitor"' in page
        assert site.value("SELECT count(*) FROM annotator_user") == 3

        assert "belongs to another account" in sign_in(url, sub="namesake")[1]
        site.run("invite", "reader-1")
        assert sign_in(url, sub="namesake")[0] == "s/breast/"
    Person(url).sign_in("lead")


def test_passwords_can_be_turned_off_and_a_provider_that_is_down_is_explained(site):
    with provider() as running:
        issuer = f"http://localhost:{running.server_port}"
    person = Person(serve(site, issuer, RADLOOM_OIDC_ONLY="yes"))
    assert 'type="password"' not in person.get("login/").text
    person.cookies.set("csrftoken", "x" * 32)
    assert "Sign out" not in person.post("login/", data={"username": "lead", "password": PASSWORD}).text
    assert "could not be reached" in person.get("sso/").text
