"""These tests start the product's own processes, on the kind of database that the suite is running on."""

import os
import shutil
import uuid
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import pytest

from tests.factories import PASSWORD
from tests.operating.site import Site, write_reports

SERVER = os.environ.get("DATABASE_URL")
ADD_PEOPLE = f"""
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from annotator.actions.people import add_person
from annotator.models import Study, User
for name, role in [("lead", "lead"), ("reader-1", "annotator"), ("reader-2", "annotator")]:
    add_person(study=Study.objects.get(), name=name, role=role)
User.objects.update(password=PBKDF2PasswordHasher().encode({PASSWORD!r}, "a salt long enough to be kept"))
Study.objects.update(retrain=False)
"""


@contextmanager
def _site(folder, *, like=None, sqlite=False):
    if like:
        shutil.copytree(like.home, folder / "home")
    if sqlite or not SERVER:
        with Site(folder) as site:
            yield site
        return
    name = f"test_site_{uuid.uuid4().hex}"
    server = Site(folder, DATABASE_URL=SERVER)
    template = urlsplit(like.variables["DATABASE_URL"]).path.lstrip("/") if like else "template1"
    server.query(f"CREATE DATABASE {name} TEMPLATE {template}")
    try:
        with Site(folder, DATABASE_URL=urlsplit(SERVER)._replace(path=name).geturl()) as site:
            yield site
    finally:
        server.query(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """A site with its tables and nothing in them. Copying it saves the seconds that making them takes."""
    with _site(tmp_path_factory.mktemp("migrated")) as site:
        site.run("shell", "--no-imports", "-c", "pass")
        yield site


@pytest.fixture(scope="session")
def original(tmp_path_factory, migrated):
    """The study "breast": 60 reports with references, a lead and two readers. Tests work on copies."""
    with _site(tmp_path_factory.mktemp("original"), like=migrated) as site:
        site.run("import_reports", "breast", write_reports(site.folder / "reports.jsonl", 60, answers=True))
        site.run("shell", "--no-imports", "-c", ADD_PEOPLE)
        yield site


@pytest.fixture
def new_site(tmp_path):
    """Makes a site that has never been started, or a copy of the one that it is `like`."""
    with ExitStack() as stack:

        def new_site(*, like=None, sqlite=False):
            folder = tmp_path / uuid.uuid4().hex[:8]
            return stack.enter_context(_site(folder, like=like, sqlite=sqlite))

        yield new_site


@pytest.fixture
def site(new_site, original):
    return new_site(like=original)
