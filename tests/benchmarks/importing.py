"""`import_reports` on every core, against one process and against another checkout, and exporting again.

    python -m tests.benchmarks.importing [--reports N] [--real] [--against FOLDER] [--skip PART ...] [--keep FOLDER]

Times are of the clock, and include the command's start. Memory is that of all its processes together, without
PostgreSQL's, which is used if DATABASE_URL is set. The other checkout is run with this process's PYTHONPATH.
"""

import os
from pathlib import Path

from tests.benchmarks.archive_site import (
    STUDY,
    empty_site,
    heading,
    kept_in,
    parser_for,
    simulated,
    stored_reports,
    timed,
)
from tests.benchmarks.real_texts import real_texts, write_texts


def first_import(site, path, count, **variables):
    timed(site, "migrate", **variables)
    cost = timed(site, "import_reports", STUDY, path, **variables)
    assert stored_reports(site) == count
    return cost


def unused(folder):
    """The folder, unless an earlier run has imported there."""
    if folder is None:
        return None
    with empty_site(folder) as site:
        return None if (site.folder / "archive.csv").exists() else folder


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--real", action="store_true", help="real texts with no codes; nothing is kept")
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="another checkout")
    parser.add_argument("--skip", nargs="+", default=[], choices=("one", "again", "export"))
    options = parser.parse_args()
    count = options.reports
    with empty_site(None if options.real else unused(kept_in(options))) as site:
        path = (
            write_texts(site.folder / "real.csv", real_texts(), count)
            if options.real
            else simulated(site, count)
        )
        print(heading(site, count), "with real texts" if options.real else "with simulated texts and codes")
        ours = first_import(site, path, count)

        def show(title, cost):
            ratio = cost.seconds / ours.seconds
            print(f"{title:24}{cost} {count / cost.seconds:7,.0f} a second {ratio:6.2f} x import", flush=True)

        show("import", ours)
        if "one" not in options.skip:
            with empty_site() as other:
                show("in one process", first_import(other, path, count, RADLOOM_PROCESSES="1"))
        if options.against:
            with empty_site(checkout=options.against) as other:
                libraries = os.environ.get("PYTHONPATH", "")
                show("by the other checkout", first_import(other, path, count, PYTHONPATH=libraries))
        if "again" not in options.skip:
            show("import again", timed(site, "import_reports", STUDY, path))
        if "export" not in options.skip:
            for form in ("jsonl", "csv"):
                show(f"export as {form}", timed(site, "export", STUDY, "--format", form))


if __name__ == "__main__":
    main()
