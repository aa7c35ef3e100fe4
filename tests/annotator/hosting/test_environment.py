import pytest

from annotator.hosting import environment
from classifier.errors import InputError


@pytest.mark.parametrize(
    ("value", "origin", "prefix"),
    [
        ("https://Hospital.example", "https://hospital.example", ""),
        ("https://hospital.example:443/apps/Radloom/ ", "https://hospital.example", "/apps/Radloom"),
        ("http://[::1]:8080/", "http://[::1]:8080", ""),
    ],
)
def test_the_public_address_is_read_as_a_browser_would_send_it(monkeypatch, value, origin, prefix):
    monkeypatch.setenv("RADLOOM_URL", value)
    url = environment.public_url()
    assert (url.origin, url.prefix) == (origin, prefix)


@pytest.mark.parametrize(
    ("name", "value", "read"),
    [
        ("RADLOOM_URL", "hospital.example", environment.public_url),
        ("RADLOOM_URL", "https://hospital.example/?a=1", environment.public_url),
        ("RADLOOM_TIME_ZONE", "Rome", environment.time_zone),
        ("RADLOOM_IDLE_MINUTES", "0", lambda: environment.number("RADLOOM_IDLE_MINUTES", 60)),
        ("RADLOOM_OIDC_ONLY", "ja", lambda: environment.switch("RADLOOM_OIDC_ONLY")),
        ("DATABASE_URL", "postgresql://user:hunter2#1@host/db", lambda: environment.database(None)),
        ("DATABASE_URL", "postgresql://user:hunter2@host", lambda: environment.database(None)),
    ],
)
def test_a_bad_value_is_named_and_no_password_is_repeated(monkeypatch, name, value, read):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=name) as raised:
        read()
    assert "hunter2" not in str(raised.value)


def test_a_database_address_keeps_its_options(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://user:p%40ss@db.example:6432/radloom?sslmode=require")
    found = environment.database(None)
    assert (found["PASSWORD"], found["PORT"], found["OPTIONS"]["sslmode"]) == ("p@ss", 6432, "require")
