"""A reader's steps over HTTP against `serve`, as ratios to an empty page, on studies of several sizes.

python -m tests.benchmarks.pages [--sizes 2400 24000 244064] [--keep FOLDER]
"""

import argparse
import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import django

SIZES = [2_400, 24_000, 244_064]
ROUNDS, WARM_UP = 60, 5
PREPARE = """
from annotator.actions import people, studies
from annotator.models import Study
study = Study.objects.get(slug="{slug}")
Study.objects.filter(pk=study.pk).update(retrain=False)
for name, role in [("lead", "lead"), *((f"reader-{{n}}", "annotator") for n in range(1, {readers} + 1))]:
    user = people.add_person(study=study, name=name, role=role).user
    if not user.has_usable_password():
        user.set_password("{password}")
        user.save()
"""
BORROW = """
from annotator.actions.versions import borrow_model, use_version
from annotator.models import Study
study, source = Study.objects.get(slug="{slug}"), Study.objects.get(slug="{source}")
use_version(version=borrow_model(study=study, task="codes", source=source))
"""


def write_archive(folder, size, seed=1):
    path = folder / f"archive-{size}-{seed}.csv"
    if not path.exists():
        writer = Path(__file__).with_name("archive.py")
        subprocess.run([sys.executable, writer, str(size), path, "--seed", str(seed)], check=True)
    return path


def prepare_study(site, size, readers=2):
    """The simulated archive as a study with logins. Retraining is off, so that nothing runs unasked."""
    from tests.factories import PASSWORD

    slug = f"archive-{size}"
    if not (site.folder / f"{slug}.ready").exists():
        assert (
            site.start("import_reports", slug, write_archive(site.folder, size), "--language", "en").wait()
            == 0
        )
        site.run("shell", "-c", PREPARE.format(slug=slug, readers=readers, password=PASSWORD))
        (site.folder / f"{slug}.ready").touch()
    return slug


class Browser:
    """One kept-alive connection. A heavier client would add the same time to every step, and flatter the ratios."""

    def __init__(self, url, name):
        from tests.operating.site import Person

        cookies = {cookie.name: cookie.value for cookie in Person(url).sign_in(name).cookies}
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)
        self.headers = {
            "Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items()),
            "X-CSRFToken": next(value for name, value in cookies.items() if name.endswith("csrftoken")),
        }
        self.times = defaultdict(list)

    def ask(self, step, path, change=None):
        body = change and json.dumps({"token": uuid.uuid4().hex, **change}).encode()
        start = time.perf_counter()
        self.connection.request("POST" if body else "GET", path, body, self.headers)
        response = self.connection.getresponse()
        text = response.read().decode()
        self.times[step].append(time.perf_counter() - start)
        if response.status == 302:
            return response.headers["Location"]
        assert response.status in (200, 204), (path, response.status, text[:300])
        return json.loads(text) if body else text

    def open(self, step, path):
        page = self.ask(step, path)
        return page, json.loads(re.search(r'<script id="config"[^>]*>(.*?)</script>', page)[1])

    def link_report(self, path):
        """Open a report, save a link and submit. Gives the next report's path and the links acknowledged."""
        page, config = self.open("open the next report", path)
        finding = int(re.search(r'class="finding" [^>]*data-sentence="(\d+)"', page)[1])
        conclusion = int(re.search(r'class="conclusion" [^>]*data-sentence="(\d+)"', page)[1])
        change = {"kind": "link", "finding": finding, "conclusion": conclusion, "linked": True, "revision": 1}
        links = self.ask("save a link", config["save"], change)["links"]
        return self.ask("submit", config["save"], {"kind": "submit", "seen": links, "revision": 1})[
            "next"
        ], links

    def code_report(self, path):
        _, config = self.open("open the next to code", path)
        self.ask("mark the words (after opening)", f"{path}evidence/")
        change = {"kind": "submit", "code": config["code"] or None, "seen": config["code"]}
        return self.ask("submit a code", config["save"], change)["next"]


def one_round(browser, slug, places, number):
    home = f"/s/{slug}/"
    browser.ask("empty page", f"{home}empty/")
    places["link"], _ = browser.link_report(places.get("link") or browser.ask("start", f"{home}link/"))
    places["code"] = browser.code_report(places.get("code") or browser.ask("start", f"{home}code/"))
    browser.ask("list reports", f"{home}reports/?page={number % 5 + 1}")
    browser.ask("search codes", f"{home}code/search/?q={['knee', '45', 'benign+neo', '05.311'][number % 4]}")


def measure(site, sizes):
    from tests.operating.site import ROOT

    slugs = {size: prepare_study(site, size) for size in sizes}
    site.run("train", slugs[sizes[0]], "--task", "codes")
    for slug in list(slugs.values())[1:]:
        site.run("shell", "-c", BORROW.format(slug=slug, source=slugs[sizes[0]]))
    url = site.serve(DJANGO_SETTINGS_MODULE="tests.benchmarks.empty_page", PYTHONPATH=str(ROOT)).told["url"]
    browsers, places = {size: Browser(url, "reader-1") for size in sizes}, defaultdict(dict)
    # The studies take turns, so that a busy moment of the machine falls on all alike.
    for number in range(WARM_UP + ROUNDS):
        for size in sizes:
            one_round(browsers[size], slugs[size], places[size], number)
    return {
        size: {step: median(times[WARM_UP:]) for step, times in browser.times.items() if step != "start"}
        for size, browser in browsers.items()
    }


def report(medians):
    sizes = list(medians)
    print(
        f"{'median ms (× empty page)':<32}"
        + "".join(f"{size:>16,}" for size in sizes)
        + "  largest ÷ smallest"
    )
    for step in medians[sizes[0]]:
        cells = [
            f"{1000 * each[step]:.1f} ({each[step] / each['empty page']:.1f}×)" for each in medians.values()
        ]
        growth = medians[sizes[-1]][step] / medians[sizes[0]][step]
        print(f"{step:<32}" + "".join(f"{cell:>16}" for cell in cells) + f"{growth:>20.2f}")


def run(description, work):
    """Parse the common options and call `work(site, sizes)` on an installation of its own."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--keep", type=Path, help="keep the installation in this folder, and use it again")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from tests.operating.site import Site

    with tempfile.TemporaryDirectory() as scratch, Site(options.keep or Path(scratch)) as site:
        work(site, options.sizes)


if __name__ == "__main__":
    run(__doc__.splitlines()[0], lambda site, sizes: report(measure(site, sizes)))
