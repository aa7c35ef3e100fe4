"""A reader's steps over HTTP against `serve`, as ratios to an empty page, on studies of several sizes and kinds.

python -m tests.benchmarks.pages [--sizes 2400 24000 244064] [--keep FOLDER]

It runs on PostgreSQL if DATABASE_URL is set. The real reports are those of the evaluation data (RADLOOM_TEST_DATA).
"""

import argparse
import http.client
import json
import os
import re
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import urlsplit

import django

from tests.benchmarks.archive_site import STUDY, stored_reports
from tests.shared import PASSWORD

SIZES = [2_400, 24_000, 244_064]
ROUNDS, WARM_UP = 60, 5
SMALL = 300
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
SET_UP = """
from annotator.actions import queues, samples, suggestions, tokens, versions
from annotator.models import Sample, Study
from annotator.queries.learning import version_in_use
from annotator.tasks.base import TASKS
from annotator.tasks.questions.form.actions import add_ready_form
for slug, login, in_a_sample, stored, coder in {cases}:
    study = Study.objects.get(slug=slug)
    member = study.members.get(name=login)
    add_ready_form(study=study, name="chest")
    if coder and version_in_use(study, "codes").is_starter:
        source = Study.objects.get(slug=coder)
        versions.use_version(version=versions.borrow_model(study=study, task="codes", source=source))
    for task in TASKS:
        if in_a_sample:
            ids = list(study.reports.values_list("pk", flat=True))
            readers = list(study.members.filter(name__startswith="reader"))
            samples.create_sample(sample=Sample(study=study, name="S", task=task), report_ids=ids, readers=readers)
        queues.top_up(member=member, task=task)
    if stored:
        suggestions.renew_starter(version=version_in_use(study, "links"))
        suggestions.suggest_ahead(study=study)
    print(tokens.create_token(user=member.user, name="benchmark", study=study))
"""


class Case(NamedTuple):
    """Who reads which study."""

    slug: str
    login: str = "reader-1"
    in_a_sample: bool = False
    stored: bool = True
    """Whether the suggestions have been stored ahead of the reader, as the worker does."""
    coder: str = ""
    """The study whose coder it uses. Otherwise it has the starter."""


def write_archive(folder, size, seed=1):
    path = folder / f"archive-{size}-{seed}.csv"
    if not path.exists():
        writer = Path(__file__).with_name("archive.py")
        subprocess.run([sys.executable, writer, str(size), path, "--seed", str(seed)], check=True)
    return path


def import_study(site, slug, *source, readers=2):
    assert site.start("import_reports", slug, *source).wait() == 0
    return add_logins(site, slug, readers)


def add_logins(site, slug, readers):
    """Retraining is turned off, so that nothing runs unasked."""
    site.run("shell", "-c", PREPARE.format(slug=slug, readers=readers, password=PASSWORD))
    return slug


def prepare_study(site, size, readers=2):
    """The simulated archive. One that the benchmark of importing has left in the installation will do."""
    site.run("migrate")
    if stored_reports(site) == size:
        return add_logins(site, STUDY, readers)
    slug = f"archive-{size}"
    if not (site.folder / f"{slug}.ready").exists():
        import_study(site, slug, write_archive(site.folder, size), "--language", "en", readers=readers)
        (site.folder / f"{slug}.ready").touch()
    return slug


def config_of(page):
    return json.loads(re.search(r'<script id="config"[^>]*>(.*?)</script>', page)[1])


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

    def ask(self, step, path, change=None, headers=None):
        body = change and json.dumps({"token": uuid.uuid4().hex, **change}).encode()
        start = time.perf_counter()
        self.connection.request("POST" if body else "GET", path, body, headers or self.headers)
        response = self.connection.getresponse()
        text = response.read().decode()
        self.times[step].append(time.perf_counter() - start)
        if response.status == 302:
            return response.headers["Location"]
        assert response.status in (200, 204), (path, response.status, text[:300])
        return json.loads(text) if body else text

    def open(self, step, path):
        page = self.ask(step, path)
        return page, config_of(page)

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

    def code_reports(self, path):
        """Two of them, the second being fetched ahead as a browser does."""
        _, config = self.open("open the next to code", path)
        self.ask("mark the words (after opening)", f"{path}evidence/")
        code = config["code"]
        if code:
            self.ask("save a code", config["save"], {"kind": "choose", "code": code, "seen": code})
        ahead = json.loads(self.ask("fetch the next to code ahead", config["ahead"]))
        self.submit_code(config["save"], code)
        opened = self.ask("open what was fetched", ahead["open"], {"ticket": ahead["ticket"]})
        return self.submit_code(opened["save"], config_of(ahead["page"])["code"])

    def submit_code(self, path, code):
        return self.ask("submit a code", path, {"kind": "submit", "code": code or None, "seen": code})["next"]

    def answer_report(self, path):
        _, config = self.open("open the next to answer", path)
        first = config["questions"][0]
        change = {"kind": "value", "question": first["name"], "value": first["choices"][0]["value"]}
        answers = self.ask("save an answer", config["save"], change)["answers"]
        unanswered = [each["name"] for each in config["questions"] if each["name"] not in answers]
        change = {"kind": "submit", "seen": answers, "unanswered": unanswered}
        return self.ask("submit the answers", config["save"], change)["next"]


def rounds(browser, slug, token):
    """Each turn takes every step once."""
    home = f"/s/{slug}/"
    link, code, answer = (browser.ask("start", f"{home}{route}/") for route in ("link", "code", "answer"))
    for number in range(WARM_UP + ROUNDS):
        browser.ask("empty page", f"{home}empty/")
        link, _ = browser.link_report(link)
        code = browser.code_reports(code)
        answer = browser.answer_report(answer)
        browser.ask("list reports", f"{home}reports/?page={number % 5 + 1}")
        bearer = {"Authorization": f"Bearer {token}"}
        browser.ask("list 50 by the API", f"/api/v1/studies/{slug}/reports/", headers=bearer)
        browser.ask(
            "search codes", f"{home}code/search/?q={['knee', '45', 'benign+neo', '05.311'][number % 4]}"
        )
        yield


def other_cases(site, coder):
    """By title. Their studies are small and soon read through, so each run imports its own."""
    from tests.shared import DATA

    def study(*source):
        return import_study(site, f"case-{uuid.uuid4().hex[:8]}", *source)

    cases = {
        "lead": Case(coder, login="lead"),
        "sample": Case(study(write_archive(site.folder, SMALL)), in_a_sample=True, coder=coder),
    }
    if DATA.is_dir():
        parrot, several = DATA / "reports/parrot.jsonl", DATA / "codes/cmc2007_several"
        cases |= {
            "several codes": Case(
                study(f"{several}.jsonl", "--scheme", f"{several}_scheme.csv", "--several-codes")
            ),
            "PARROT": Case(study(parrot)),
            "none stored": Case(study(parrot), stored=False),
        }
    return cases


def prepare_cases(site, sizes):
    """By title, each case with a token for the API."""
    slugs = [prepare_study(site, size) for size in sizes]
    site.run("train", slugs[0], "--task", "codes")
    cases = {f"{size:,}": Case(slug, coder=slugs[0]) for size, slug in zip(sizes, slugs, strict=True)}
    cases |= other_cases(site, slugs[0])
    tokens = site.run("shell", "-v0", "-c", SET_UP.format(cases=list(map(tuple, cases.values())))).split()
    return {title: (case, token) for (title, case), token in zip(cases.items(), tokens, strict=True)}


def measure(site, cases):
    from tests.operating.site import ROOT

    variables = {"DJANGO_SETTINGS_MODULE": "tests.benchmarks.empty_page", "PYTHONPATH": str(ROOT)}
    # A worker would store the suggestions that one case is meant to lack.
    url = site.serve("--no-worker", **variables).told["url"]
    browsers = {title: Browser(url, case.login) for title, (case, _) in cases.items()}
    turns = [rounds(browsers[title], case.slug, token) for title, (case, token) in cases.items()]
    # The studies take turns, so that a busy moment of the machine falls on all alike.
    for _ in zip(*turns, strict=True):
        pass
    return {
        title: {
            step: median(times[WARM_UP:] or times) for step, times in browser.times.items() if step != "start"
        }
        for title, browser in browsers.items()
    }


def print_table(medians, *, with_growth=False):
    first, last = next(iter(medians.values())), next(reversed(medians.values()))
    heads = "".join(f"{title:>15}" for title in medians)
    print(f"{'median ms (× empty page)':<31}{heads}{'  largest ÷ smallest' if with_growth else ''}")
    for step in first:
        cells = [
            f"{1000 * each[step]:.1f} ({each[step] / each['empty page']:.1f}×)" if step in each else ""
            for each in medians.values()
        ]
        growth = f"{last[step] / first[step]:>20.2f}" if with_growth else ""
        print(f"{step:<31}" + "".join(f"{cell:>15}" for cell in cells) + growth)


def measure_and_print(site, sizes):
    medians = list(measure(site, prepare_cases(site, sizes)).items())
    print_table(dict(medians[: len(sizes)]), with_growth=True)
    print()
    print_table(dict(medians[len(sizes) :]))


def run(description, work):
    """Parse the common options and call `work(site, sizes)` on an installation of its own."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--keep", type=Path, help="keep the installation in this folder, and use it again")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from tests.benchmarks.installation import installation

    with installation(options.keep) as site:
        work(site, options.sizes)


if __name__ == "__main__":
    run(__doc__.splitlines()[0], measure_and_print)
