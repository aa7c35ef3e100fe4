import os

import psutil
import pytest

from tests.operating.site import Person, eventually, is_gone

pytestmark = pytest.mark.slow

# Loaded by every Python process of a site. It notes each address that one of them reaches for.
WATCH_NETWORK = """
import os, sys
def note(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname", "socket.bind"):
        with open(os.environ["NETWORK_NOTES"], "a") as notes:
            print(event, arguments[0] if "get" in event else arguments[1], file=notes)
sys.addaudithook(note)
"""


def worker_of(server, other_than=None):
    def find():
        children = [child for child in psutil.Process(server.pid).children() if not is_gone(child)]
        return next((child for child in children if child != other_than), None)

    return eventually(find, "the server has a worker")


def test_first_start_gives_one_administrator_and_a_worker_that_ends_with_the_server(new_site):
    site = new_site()
    server = site.serve()
    url, link = server.told["url"], server.told["first_administrator"]
    assert url.startswith("http://127.0.0.1:")
    assert Person(url).get("health/").json() == {"status": "ok", "jobs": "ok"}
    Person(url).become_administrator(link)
    assert Person(url).get(link).status_code == 410

    first = worker_of(server)
    first.kill()
    second = worker_of(server, other_than=first)
    server.kill()
    eventually(lambda: is_gone(second), "the worker has ended")

    again = site.serve()
    assert "first_administrator" not in again.told
    worker = worker_of(again)
    again.terminate()
    assert again.wait(60) == 0 or os.name == "nt"
    eventually(lambda: is_gone(worker), "the worker has ended")
    assert "Traceback" not in site.log.read_text()


def test_two_servers_with_their_own_folders_share_logins_and_work(site, new_site):
    shared = {"RADLOOM_SECRET_KEY": "the same long key on every server " * 2}
    # On PostgreSQL they share nothing but the database.
    apart = {"RADLOOM_HOME": str(site.folder / "other")} if "DATABASE_URL" in site.variables else {}
    first, second = site.serve("--no-worker", **shared), site.serve("--no-worker", **shared, **apart)
    site.run("train", "breast", "--task", "links")
    reader = Person(first.told["url"]).sign_in("reader-1")
    reader.url = second.told["url"]
    page = reader.open_next()
    assert len(page["suggested"]) == 1
    reader.save(page, "link", finding=0, conclusion=3, linked=True)
    reader.url = first.told["url"]
    assert [0, 3] in reader.open_next()["links"]


@pytest.mark.one_database
def test_the_demonstration_runs_its_jobs_and_uses_no_network(new_site):
    site = new_site(sqlite=True)
    (site.folder / "sitecustomize.py").write_text(WATCH_NETWORK)
    notes = site.folder / "network.txt"
    server = site.serve(command="demo", PYTHONPATH=str(site.folder), NETWORK_NOTES=str(notes))
    login = next(each for each in server.told["logins"] if each["role"] == "annotator")
    reader = Person(server.told["url"]).sign_in(login["name"], login["password"])
    assert reader.open_next("demo")["state"] == "draft"
    unfinished = "SELECT count(*) FROM annotator_job WHERE state IN ('queued', 'running')"
    eventually(lambda: not site.value(unfinished), "the demonstration's jobs are done")
    assert site.query("SELECT DISTINCT state FROM annotator_job") == [("done",)]
    lines = notes.read_text().splitlines()
    assert any("socket.bind" in line for line in lines)
    # waitress parses its default address, which is a number and so is not looked up.
    local = ("127.0.0.1", "'::1'", "getaddrinfo 0.0.0.0")
    assert [line for line in lines if not any(each in line for each in local)] == []
