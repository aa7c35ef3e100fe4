"""25 readers saving without pause on SQLite, while an import and a training run. No save may fail or be lost.

python -m tests.benchmarks.crowd [--sizes 2400 24000]    (the study that is read, and the import)
"""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

from tests.benchmarks.pages import Browser, prepare_study, run, write_archive

READERS = 25
MOST_REPORTS = 400
MOST_SECONDS = 240


def read(browser, slug, busy):
    """The links that the server acknowledged, by report."""
    acknowledged, path = {}, browser.ask("start", f"/s/{slug}/link/")
    while busy() and len(acknowledged) < MOST_REPORTS:
        report_id = int(path.split("/")[-2])
        path, acknowledged[report_id] = browser.link_report(path)
    return acknowledged


def measure(site, sizes):
    slug, archive = prepare_study(site, sizes[0], READERS), write_archive(site.folder, sizes[1], seed=2)
    url = site.serve().told["url"]
    browsers = {f"reader-{n}": Browser(url, f"reader-{n}") for n in range(1, READERS + 1)}
    started = time.monotonic()
    others = [
        site.start("import_reports", "meanwhile", archive),
        site.start("train", slug, "--task", "codes"),
    ]

    def busy():
        return any(each.poll() is None for each in others) and time.monotonic() - started < MOST_SECONDS

    with ThreadPoolExecutor(READERS) as pool:
        results = dict(
            zip(browsers, pool.map(lambda each: read(each, slug, busy), browsers.values()), strict=True)
        )
    seconds = time.monotonic() - started
    failed = sum(each.wait() != 0 for each in others)
    rows = site.query(
        "SELECT m.name, a.report_id, a.value FROM annotator_annotation a JOIN annotator_member m "
        "ON m.id = a.annotator_id WHERE a.task = 'links' AND a.state = 'submitted'"
    )
    stored = {(name, report_id): json.loads(links) for name, report_id, links in rows}
    lost = sum(
        stored.get((name, pk)) != links for name, each in results.items() for pk, links in each.items()
    )
    saves = [
        t for browser in browsers.values() for step in ("save a link", "submit") for t in browser.times[step]
    ]
    print(
        f"{len(saves):,} saves in {seconds:.0f} s, all acknowledged; {lost} lost; {failed} of 2 commands failed"
    )
    print(
        f"median {median(saves):.2f} s, 99th percentile {quantiles(saves, n=100)[-1]:.2f} s, most {max(saves):.2f} s"
    )
    assert not lost and not failed


if __name__ == "__main__":
    run(__doc__.splitlines()[0], measure)
