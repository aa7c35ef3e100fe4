"""A real installation on loopback: its commands as processes, and a person's side of HTTP."""

import json
import os
import random
import re
import socket
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urljoin

import psutil
import requests

from tests.shared import PASSWORD

ROOT = Path(__file__).resolve().parents[2]
STARTUP = ROOT / "tests/operating/startup"
PATIENCE = 120


def eventually(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def write_reports(path, count, *, answers=False):
    """Varied fictional reports. Sentences 0 to 2 are findings and 3 is the conclusion."""
    draw = random.Random(0)
    lesions = {"cyst": "05.311", "abscess": "07.211", "carcinoma": "01.321"}
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            lesion = draw.choice(list(lesions))
            side = draw.choice(["left", "right"])
            place = draw.randrange(3)
            findings = ["The skin is normal.", "No enlarged axillary nodes."]
            findings.insert(place, f"There is a {number + 2} mm {lesion} in the {side} breast.")
            text = f"FINDINGS: {' '.join(findings)}\nIMPRESSION: Probable {lesion}, {side} breast."
            record = {"id": f"{number:05}", "text": text, "date": "2024-03-01", "metadata": {"site": "Forlì"}}
            if answers:
                given = [{"links": [[place, 3]]}, {"code": lesions[lesion]}]
                record["annotations"] = [
                    {"annotator": "reference", "origin": "model", **each} for each in given
                ]
            print(json.dumps(record), file=file)
    return path


class Site(ExitStack):
    """One data folder and database. Leaving it ends every process that it started."""

    def __init__(self, folder, **variables):
        super().__init__()
        self.folder, self.home, self.log = folder, folder / "home", folder / "log.txt"
        self.program = [sys.executable, str(ROOT / "manage.py")]
        inherited = dict(os.environ)
        for name in ("DJANGO_SETTINGS_MODULE", "DATABASE_URL"):
            inherited.pop(name, None)
        self.variables = inherited | {"RADLOOM_HOME": str(self.home), "PYTHONPATH": str(STARTUP)} | variables
        folder.mkdir(exist_ok=True)

    def _call(self, arguments, variables):
        command = [*self.program, *map(str, arguments)]
        return {"args": command, "env": self.variables | variables, "cwd": self.folder, "encoding": "utf-8"}

    def attempt(self, *arguments, **variables):
        return subprocess.run(**self._call(arguments, variables), capture_output=True, timeout=PATIENCE)

    def run(self, *arguments, **variables):
        done = self.attempt(*arguments, **variables)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments, **variables):
        return json.loads(self.run(*arguments, "--json", **variables))

    def start(self, *arguments, **variables):
        with self.log.open("a") as log:
            process = subprocess.Popen(**self._call(arguments, variables), stdout=subprocess.PIPE, stderr=log)
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def serve(self, *arguments, command="serve", port=0, **variables):
        """The process, with what it printed as `.told`."""
        server = self.start(command, "--port", port, "--json", *arguments, **variables)
        line = server.stdout.readline()
        assert line, self.log.read_text()
        server.told = json.loads(line)
        return server

    def query(self, sql):
        """Looks at the database from outside, as the product's processes work on it."""
        if url := self.variables.get("DATABASE_URL"):
            import psycopg

            database = psycopg.connect(url, autocommit=True)
        else:
            import sqlite3

            database = sqlite3.connect(self.home / "radloom.sqlite3", timeout=60, isolation_level=None)
        try:
            cursor = database.execute(sql)
            return cursor.fetchall() if cursor.description else None
        finally:
            database.close()

    def value(self, sql):
        return self.query(sql)[0][0]

    def export(self, study="breast"):
        return [json.loads(line) for line in self.run("export", study, "--format", "jsonl").splitlines()]


class Person(requests.Session):
    """Keeps cookies and sends what a browser would."""

    def __init__(self, url, verify=True):
        super().__init__()
        self.url, self.verify, self.trust_env = url, verify, False

    def request(self, method, url, **options):
        headers = options.pop("headers", None) or {}
        if method == "POST":
            token = next(cookie.value for cookie in self.cookies if cookie.name.endswith("csrftoken"))
            headers = {"X-CSRFToken": token, "Origin": urljoin(self.url, "/").rstrip("/"), **headers}
        return super().request(method, urljoin(self.url, url), headers=headers, timeout=PATIENCE, **options)

    def sign_in(self, name, password=PASSWORD):
        self.get("login/")
        response = self.post("login/", data={"username": name, "password": password})
        assert response.ok and "Sign out" in response.text, response.text
        return self

    def become_administrator(self, link):
        self.get(link)
        response = self.post(
            link, data={"name": "admin", "new_password1": PASSWORD, "new_password2": PASSWORD}
        )
        assert response.ok and "Sign out" in response.text, response.text
        return self

    def open_next(self, study="breast"):
        """What the linking page tells its script."""
        page = self.get(f"s/{study}/link/")
        return json.loads(re.search(r'<script id="config"[^>]*>(.*?)</script>', page.text)[1])

    def save(self, page, kind, **change):
        body = {"kind": kind, "token": uuid.uuid4().hex, "revision": page["revision"], **change}
        response = self.post(page["save"], json=body, headers={"Accept": "application/json"})
        assert response.status_code == 200, response.text
        return response.json()
