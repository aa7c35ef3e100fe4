"""Readers saving without pause: alone, beside an import and a training, and beside long pastes. No save may be lost.

python -m tests.benchmarks.crowd [--readers 10 25] [--seconds 15] [--keep FOLDER]   (PostgreSQL with DATABASE_URL)
"""

import argparse
import json
import os
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from statistics import median, quantiles

import django

from tests.benchmarks.pages import Browser, prepare_study, write_archive

READ, IMPORTED = 2_400, 48_000
PASTERS = 8
PASTE = "FINDINGS: " + "no left pneumothorax, " * 9000 + "\nIMPRESSION: Left pneumothorax."
SAVES = ("save a link", "submit")
SUBMITTED = """
SELECT m.name, a.report_id, a.value FROM annotator_annotation a JOIN annotator_member m ON m.id = a.annotator_id
WHERE a.task = 'links' AND a.state = 'submitted'
"""


class Crowd:
    def __init__(self, site, readers):
        self.site, self.slug = site, prepare_study(site, READ, readers)
        self.archive = write_archive(site.folder, IMPORTED, seed=2)
        site.run("suggest", self.slug, "--task", "links")
        self.url = site.serve().told["url"]
        self.browsers = {f"reader-{n}": Browser(self.url, f"reader-{n}") for n in range(1, readers + 1)}
        self.acknowledged = {}

    def _read(self, name, until):
        browser = self.browsers[name]
        browser.times.clear()
        path = browser.ask("start", f"/s/{self.slug}/link/")
        while time.monotonic() < until:
            report_id = int(path.split("/")[-2])
            path, self.acknowledged[name, report_id] = browser.link_report(path)
        return [seconds for step in SAVES for seconds in browser.times[step]]

    def save_for(self, seconds, readers):
        """How long each save took."""
        until = time.monotonic() + seconds
        with ThreadPoolExecutor(readers) as pool:
            times = pool.map(lambda name: self._read(name, until), list(self.browsers)[:readers])
        return [seconds for some in times for seconds in some]

    def _repeat(self, pool, step, over):
        def repeat():
            while not over:
                step()

        return pool.submit(repeat)

    @contextmanager
    def background(self):
        """An import and a training, each begun again when it ends. The readers begin once the import is storing."""
        from tests.operating.site import eventually

        def stored():
            return self.site.value("SELECT coalesce(sum(report_count), 0) FROM annotator_study")

        def run(*arguments):
            processes.append(process := self.site.start(*arguments))
            assert process.wait() == 0 or over, self.site.log.read_text()

        before, over, processes = stored(), [], []
        commands = [
            lambda: run("import_reports", f"meanwhile-{uuid.uuid4().hex[:8]}", self.archive),
            lambda: run("train", self.slug, "--task", "codes"),
        ]
        with ThreadPoolExecutor(2) as pool:
            running = [self._repeat(pool, command, over) for command in commands]
            try:
                eventually(lambda: stored() > before, "the import has begun")
                before = stored()
                yield
                print(f"    meanwhile {stored() - before:,} reports were imported")
            finally:
                over.append(True)
                for process in processes:
                    process.kill()
        for each in running:
            each.result()
        self.site.query("UPDATE annotator_job SET state = 'cancelled' WHERE state = 'running'")

    @contextmanager
    def pastes(self):
        """Each from a window of its own, and sent again when it is answered. A monitor asks for /health/."""
        from tests.operating.site import Person

        def asking(person, method, path, times, pause=0, **options):
            def ask():
                response = person.request(method, path, **options)
                assert response.ok, response.text[:300]
                times.append(response.elapsed.total_seconds())
                time.sleep(pause)

            return ask

        pasted, health, over = [], [], []
        people = [Person(self.url).sign_in("lead") for _ in range(PASTERS)]
        steps = [
            asking(each, "POST", f"s/{self.slug}/paste/", pasted, data={"text": PASTE}) for each in people
        ]
        steps.append(asking(Person(self.url), "GET", "health/", health, pause=0.5))
        with ThreadPoolExecutor(len(steps)) as pool:
            running = [self._repeat(pool, step, over) for step in steps]
            try:
                yield
            finally:
                over.append(True)
        for each in running:
            each.result()
        print(f"    {len(pasted)} pastes in {median(pasted):.1f} s each; /health/ within {max(health):.2f} s")

    def lost(self):
        stored = {
            (name, report_id): json.loads(links) if isinstance(links, str) else links
            for name, report_id, links in self.site.query(SUBMITTED)
        }
        return sum(stored.get(key) != links for key, links in self.acknowledged.items())


def measure(site, options):
    crowd = Crowd(site, max(options.readers))
    crowd.save_for(1, 1)
    loads = {"alone": nullcontext, "background": crowd.background, "pastes": crowd.pastes}
    for readers in options.readers:
        medians = {}
        for name in ["alone", *options.beside]:
            with loads[name]():
                times = crowd.save_for(options.seconds, readers)
            middle = medians[name] = median(times)
            twentieth = quantiles(times, n=20)[-1]
            print(
                f"{readers} readers, {name}: {len(times):,} saves; median {1000 * middle:.0f} ms "
                f"({middle / medians['alone']:.2f}× alone), slowest twentieth from {1000 * twentieth:.0f} ms "
                f"({twentieth / middle:.2f}× the median), slowest {1000 * max(times):.0f} ms",
                flush=True,
            )
    print(f"{len(crowd.acknowledged):,} reports submitted, {(lost := crowd.lost())} lost")
    assert not lost


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--readers", type=int, nargs="+", default=[10, 25])
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument(
        "--beside", nargs="*", choices=["background", "pastes"], default=["background", "pastes"]
    )
    parser.add_argument("--keep", help="keep the installation in this folder, and use it again")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from tests.benchmarks.installation import installation

    with installation(options.keep) as site:
        measure(site, options)


if __name__ == "__main__":
    main()
