"""Installing as a user would. This needs a package index."""

import os
import subprocess
import sys
import venv

import pytest

from tests.operating.site import ROOT, Person

pytestmark = [pytest.mark.slow, pytest.mark.one_database]
SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def pip(python, *arguments):
    command = [python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, with_pip=True)
    return folder / SCRIPTS


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_radloom_serves_outside_the_checkout(source, environment, new_site, tmp_path):
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("radloom-*.whl")
    pip(environment / "python", "uninstall", "--yes", "radloom")
    pip(environment / "python", "install", package)
    empty, demonstration = new_site(sqlite=True), new_site(sqlite=True)
    empty.program = demonstration.program = [str(environment / "radloom")]

    told = empty.serve().told
    administrator = Person(told["url"]).become_administrator(told["first_administrator"])
    assert administrator.get("static/js/page.js").ok

    told = demonstration.serve(command="demo").told
    login = next(each for each in told["logins"] if each["role"] == "annotator")
    reader = Person(told["url"]).sign_in(login["name"], login["password"])
    assert reader.open_next("demo")["state"] == "draft"
    assert reader.get("s/demo/code/").ok and reader.get("s/demo/agreement/").ok

    without_extra = empty.attempt("backup", "out", DATABASE_URL="postgresql:///radloom")
    assert '"postgres" extra' in without_extra.stderr
    assert empty.log.read_text() == "" and "ERROR" not in demonstration.log.read_text()
