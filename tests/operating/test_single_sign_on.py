import html

import oidc_provider_mock
import pytest
import requests
from cryptography.hazmat.primitives.asymmetric import ec

from tests.factories import PASSWORD
from tests.operating import provider as own
from tests.operating.provider import CLIENT, KEY, OTHER_KEY, SECRET, USUAL, published
from tests.operating.site import Person

pytestmark = pytest.mark.slow

NAMES = {"one": "Reader-1", "namesake": "reader-1", "stranger": "visitor"}


def provider():
    users = [oidc_provider_mock.User(sub=sub, claims={"preferred_username": n}) for sub, n in NAMES.items()]
    return oidc_provider_mock.run_server_in_thread(user_claims=users, require_nonce=True)


def serve(site, issuer, **variables):
    client = {"RADLOOM_OIDC_CLIENT_ID": CLIENT, "RADLOOM_OIDC_CLIENT_SECRET": SECRET}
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


CURVE = ec.generate_private_key(ec.SECP256R1())
ACCEPTED = {
    "the usual": {},
    "a clock ahead": {"ahead": 3},
    "basic authentication only": {"accepts": "basic"},
    "PS256": {"algorithm": "PS256"},
    "ES256": {"algorithm": "ES256", "key": CURVE, "keys": [published(CURVE, kid="1")]},
    "no kid": {"header": {}, "keys": [published(KEY)]},
    "a kid only in the token": {"keys": [published(KEY)]},
    "no kid among several keys": {
        "header": {},
        "keys": [{"kty": "new"}, published(CURVE), published(OTHER_KEY, kid="0"), published(KEY, kid="1")],
    },
    "several audiences": {"claims": {"aud": [CLIENT, "another"]}},
    "the name only in signed user information": {"claims": {"preferred_username": None}},
}
REFUSED = {
    "another issuer": {"claims": {"iss": "https://elsewhere.example"}},
    "another audience": {"claims": {"aud": "another"}},
    "another nonce": {"claims": {"nonce": "another"}},
    **{f"no {name}": {"claims": {name: None}} for name in ("iss", "aud", "nonce", "exp", "sub")},
    "expired": {"ahead": -600},
    "not yet valid": {"ahead": 600},
    "another key": {"key": OTHER_KEY},
    "another key and no kid": {"key": OTHER_KEY, "header": {}},
    "a key for encryption": {"keys": [published(KEY, kid="1", use="enc")]},
    "a key for another algorithm": {"algorithm": "PS256", "keys": [published(KEY, kid="1", alg="RS256")]},
    "unsigned": {"algorithm": "none", "key": None},
    "signed with the client's secret": {"algorithm": "HS256", "key": SECRET},
    "signed with a published secret": {
        "algorithm": "HS256",
        "key": bytes(33),
        "keys": [{"kty": "oct", "k": "A" * 44, "kid": "1"}],
    },
    "another person's user information": {"claims": {"preferred_username": None, "sub": "two"}},
    "no token": {"reply": {"id_token": None}},
    "no keys": {"keys": None},
    "a wrong secret": {"accepts": "neither"},
}


def outcomes(provider, url, ways):
    found = {}
    for name, way in ways.items():
        provider.way = USUAL | way
        page = Person(url).get("sso/")
        said = [words for words in ("Sign out", "did not go through") if words in page.text]
        found[name] = said[0] if said else page.status_code
    return found


def test_providers_may_differ_but_every_check_holds(site):
    with own.running() as provider:
        found = outcomes(provider, serve(site, provider.url), ACCEPTED | REFUSED)
    assert found == dict.fromkeys(ACCEPTED, "Sign out") | dict.fromkeys(REFUSED, "did not go through")


def test_addresses_may_have_a_query_and_a_set_algorithm_is_the_only_one(site):
    with own.running(policy="staff") as provider:
        url = serve(site, provider.url, RADLOOM_OIDC_ALGORITHM="HS256")
        found = outcomes(provider, url, {"HS256": {"algorithm": "HS256", "key": SECRET}, "RS256": {}})
    assert found == {"HS256": "Sign out", "RS256": "did not go through"}
