"""What the real server stores of a request, and what it answers."""

import socket
from urllib.parse import urlsplit

import psutil
import pytest

from tests.operating.site import PATIENCE, Person

pytestmark = pytest.mark.slow

MB = 1 << 20


def reply_to_headers(url, path, *headers):
    """The server has to answer without the body, which never comes."""
    with socket.create_connection(("127.0.0.1", urlsplit(url).port), PATIENCE) as connection:
        lines = [f"POST {path} HTTP/1.1", "Host: 127.0.0.1", *headers, "", ""]
        connection.sendall("\r\n".join(lines).encode())
        return connection.makefile(encoding="utf-8").read()


def test_a_large_body_is_stored_only_as_a_leads_upload(site):
    server = site.serve("--no-worker")
    url, process = server.told["url"], psutil.Process(server.pid)
    lead, reader = Person(url).sign_in("lead"), Person(url).sign_in("reader-1")
    for path, session, size, said in [
        ("/login/", "", 3 << 30, "2.5 MB"),
        ("/s/breast/import/", "made-up-session-key", 3 << 30, "Sign in as a lead"),
        ("/s/breast/import/", reader.cookies["sessionid"], 3 << 30, "Sign in as a lead"),
        ("/s/breast/paste/", lead.cookies["sessionid"], 3 << 30, "2.5 MB"),
        ("/s/breast/import/", lead.cookies["sessionid"], 5 << 30, "4 GB"),
    ]:
        headers = f"Cookie: sessionid={session}", f"Content-Length: {size}", "Expect: 100-continue"
        reply = reply_to_headers(url, path, *headers)
        assert reply.startswith("HTTP/1.1 413") and said in reply
    assert "Shorten the search" in lead.get("s/breast/reports/", params={"q": "x" * MB}).text

    # As a browser does, these send everything before they read the reply.
    for body in (bytes(40 * MB), (bytes(MB) for _ in range(40))):
        before = process.io_counters().write_chars
        response = reader.post("s/breast/import/", data=body)
        assert response.status_code == 413 and "Sign in as a lead" in response.text
        assert process.io_counters().write_chars - before < 3 * MB

    start = b'--edge\r\nContent-Disposition: form-data; name="files"; filename="a.csv"\r\n\r\nid,text\n'
    parts = [start, *(b"%d,%s\n" % (n, b"Normal. " * 4000) for n in range(100)), b"\r\n--edge--\r\n"]
    for body in (b"".join(parts), iter(parts)):
        headers = {"Content-Type": "multipart/form-data; boundary=edge"}
        response = lead.post("s/breast/import/", data=body, headers=headers, allow_redirects=False)
        assert response.status_code == 302
    assert site.query("SELECT size > 3200000 FROM annotator_upload") == [(True,), (True,)]
    assert site.log.read_text() == ""
