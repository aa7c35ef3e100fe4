"""Reading the environment variables that configure an installation."""

import importlib.util
import os
import re
import zoneinfo
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import dj_database_url

from classifier.errors import InputError

DATABASE_FILE = "radloom.sqlite3"


class PublicUrl(NamedTuple):
    """Where people reach Radloom. `host` may end in a port; `prefix` is empty or like "/radloom"."""

    scheme: str
    host: str
    prefix: str

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host}"


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def required(name: str, because_of: str) -> str:
    if not (value := text(name)):
        raise InputError(f"{because_of} is set, so {name} must be set too.")
    return value


def switch(name: str) -> bool:
    value = text(name, "no")
    if value.lower() not in ("yes", "true", "1", "no", "false", "0"):
        raise InputError(f'{name} is "{value}". Set it to yes or no.')
    return value.lower() in ("yes", "true", "1")


def number(name: str, default: int) -> int:
    if not (value := text(name)):
        return default
    if not re.fullmatch("[1-9][0-9]{0,6}", value):
        raise InputError(f'{name} is "{value}". Set it to a whole number of 1 or more.')
    return int(value)


def need_extra(extra: str, module: str, cause: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise InputError(
            f'{cause} needs the "{extra}" extra. Install Radloom again with [{extra}] after the name of its '
            "wheel or folder."
        )


def time_zone() -> str:
    name = text("RADLOOM_TIME_ZONE", "UTC")
    try:
        zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(f'RADLOOM_TIME_ZONE is "{name}". Set it to a name such as Europe/Rome.') from None
    return name


def public_url() -> PublicUrl | None:
    if not (value := text("RADLOOM_URL")):
        return None
    parts = re.fullmatch(
        r"(https?)://([a-z0-9.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?((?:/[\w.~-]+)*)/?", value, re.I | re.ASCII
    )
    if parts is None:
        raise InputError(
            "RADLOOM_URL is not an address. Set it to the one that people open, such as "
            "https://hospital.example/radloom/"
        )
    scheme, host, port = parts[1].lower(), parts[2].lower(), parts[3] or ""
    # Browsers leave the usual port out of the Origin header, which has to match.
    return PublicUrl(
        scheme, host if port == {"http": ":80", "https": ":443"}[scheme] else host + port, parts[4]
    )


def _sqlite(path: Path) -> dict[str, Any]:
    pragmas = {
        "journal_mode": "WAL",
        # A commit reaches the disk before it is acknowledged, so that a power cut loses no save.
        "synchronous": "FULL",
        "secure_delete": "FAST",
        "journal_size_limit": 64 << 20,
    }
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A deferred transaction that starts by reading fails at once when another writer got in first.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": ";".join(f"PRAGMA {name}={value}" for name, value in pragmas.items()),
        },
    }


def database(home: Path) -> dict[str, Any]:
    if not (url := text("DATABASE_URL")):
        return _sqlite(home / DATABASE_FILE)
    # The value is never repeated in a message, because it may hold a password.
    unusable = InputError(
        "DATABASE_URL is not of the form postgresql://user:password@host/database. Percent-encode any "
        "punctuation in the password, or unset it to use SQLite."
    )
    try:
        if urlsplit(url).scheme not in ("postgres", "postgresql"):
            raise unusable
        found: dict[str, Any] = dict(dj_database_url.parse(url, conn_max_age=600, conn_health_checks=True))
    except ValueError:
        raise unusable from None
    if not found["NAME"]:
        raise unusable
    need_extra("postgres", "psycopg", "DATABASE_URL")
    # Only what goes through `compiled.preparing_cursor` is prepared.
    options = {"connect_timeout": 10, "prepare_threshold": 0}
    return {**found, "OPTIONS": options | found.get("OPTIONS", {})}
