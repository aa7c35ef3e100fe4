"""Real nginx, with TLS and a sub-path, configured as the manual says."""

import re
import shutil
import socket
import subprocess

import pytest

from tests.missing import missing
from tests.operating.site import ROOT, Person, eventually, free_port

pytestmark = pytest.mark.slow

AROUND = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log access.log;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    {}
}}
"""


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def start_nginx(site, port, upstream):
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if not nginx or not shutil.which("openssl"):
        missing("nginx and openssl")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", "radloom.key", "-out", "radloom.pem"]
    subprocess.run(["openssl", *request.split(), *files], cwd=site.folder, check=True, capture_output=True)
    block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/operating.md").read_text("utf-8"), re.S)[1]
    block = block.replace("listen 443", f"listen 127.0.0.1:{port}").replace("http://127.0.0.1:8000", upstream)
    (site.folder / "nginx.conf").write_text(AROUND.format(block.replace("/etc/ssl/", f"{site.folder}/")))
    process = subprocess.Popen([nginx, "-p", site.folder, "-c", site.folder / "nginx.conf", "-e", "stderr"])
    site.enter_context(process)
    site.callback(process.terminate)
    eventually(lambda: process.poll() is not None or answers(port), "nginx listens")
    assert process.poll() is None


@pytest.mark.parametrize("ending", ["", "/"], ids=["sub-path left on", "sub-path taken off"])
def test_everything_works_behind_tls_under_a_sub_path(site, ending):
    port, inner = free_port(), free_port()
    url = f"https://127.0.0.1:{port}/radloom/"
    server = site.serve("--no-worker", port=inner, RADLOOM_URL=url)
    start_nginx(site, port, f"http://127.0.0.1:{inner}{ending}")
    person = Person(url, verify=str(site.folder / "radloom.pem"))

    assert person.get("s/breast/link/").url == f"{url}login/?next=/radloom/s/breast/link/"
    assert server.told["url"] == url and server.told["first_administrator"].startswith(f"{url}welcome/")
    person.become_administrator(server.told["first_administrator"])
    assert {(cookie.secure, cookie.path) for cookie in person.cookies} == {(True, "/radloom/")}

    page = person.open_next()
    assert [1, 3] in person.save(page, "link", finding=1, conclusion=3, linked=True)["links"]
    foreign = person.post(page["save"], json={}, headers={"Origin": "https://elsewhere.example"})
    assert foreign.status_code == 403

    for path, status in [("s/breast/import/", 302), ("s/breast/paste/", 413)]:
        files = {"files": ("large.txt", bytes(3_000_000))}
        assert person.post(path, files=files, allow_redirects=False).status_code == status

    overview = person.get("s/breast/")
    assert "max-age" in overview.headers["Strict-Transport-Security"]
    assert overview.headers["Cache-Control"] == "no-store"
    addresses = set(re.findall(r'(?:href|src)="(/[^"]*)"', overview.text + person.get("s/breast/link/").text))
    assert len(addresses) > 10 and all(address.startswith("/radloom/") for address in addresses)
    assert [address for address in addresses if "/static/" in address and not person.get(address).ok] == []
    assert person.get("health/").json()["status"] == "ok"
    assert Person(f"http://127.0.0.1:{inner}/").get("health/").json()["status"] == "ok"
    assert "welcome" not in (site.folder / "access.log").read_text() + site.log.read_text()
