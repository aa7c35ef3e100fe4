"""The completeness check with the starter's links: planted faults found, and notes on untouched reports.

python -m tests.benchmarks.completeness [--part PART] [--corpora] [--show KIND]

Minor notes never count. A fault is found when the altered copy has more notes of some kind than its original,
and found by kind when that is the fault's own kind. PARROT's faults were planted by others.
"""

import argparse
import csv
import time
from collections import Counter, defaultdict
from functools import cache

from classifier.checks import check_completeness
from classifier.links import starter_model
from classifier.text import read_document
from tests.benchmarks import parrot
from tests.shared import DATA, shared_records

OPEN_I_STEP = 8


@cache
def notes_of(document):
    [links] = starter_model().links([document])
    return [note for note in check_completeness(document, links) if note.kind != "minor"]


def print_found(faults, show):
    """`faults` has each one's name, fitting kinds, identifier, original and altered copy."""
    counts = defaultdict(Counter)
    for name, kinds, identifier, original, altered in faults:
        new = Counter(note.kind for note in notes_of(altered)) - Counter(n.kind for n in notes_of(original))
        counts[name].update(all=1, found=bool(new), by_kind=not kinds.isdisjoint(new))
        if show == "missed" and kinds.isdisjoint(new):
            print("missed", name, identifier, *new)
    for name, count in counts.items():
        found, by_kind = count["found"] / count["all"], count["by_kind"] / count["all"]
        print(f"{name:32} found {found:.2f}, by kind {by_kind:.2f}, of {count['all']}")


def print_noted(name, documents, show):
    kinds = Counter()
    for identifier, document in documents.items():
        kinds.update({note.kind for note in notes_of(document)})
        for note in notes_of(document):
            if show in (note.kind, "all"):
                sentences = [document.sentence(index) for index in note[1:3] if index is not None]
                print(identifier, note.kind, note.message, sentences)
    noted = sum(bool(notes_of(document)) for document in documents.values()) / len(documents)
    by_kind = ", ".join(f"{kind} {count / len(documents):.2f}" for kind, count in kinds.most_common())
    print(f"{name:32} with a note {noted:.2f}, of {len(documents)} ({by_kind})")


def parrot_faults(part):
    for record in parrot.records("errors/parrot.jsonl", part):
        original, altered = (
            read_document(record[key], record["language"]) for key in ("original", "altered")
        )
        yield f"PARROT, planted {record['kind']}", {record["kind"]}, record["id"], original, altered


def other_corpora():
    yield (
        "MTSamples",
        {r["id"]: read_document(r["text"], "en") for r in shared_records("reports/mtsamples.jsonl")},
    )
    with (DATA / "reports/openi.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["findings"] and row["impression"]]
    layout = "FINDINGS: {findings}\nIMPRESSION: {impression}"
    yield "Open-i", {row["uid"]: read_document(layout.format(**row), "en") for row in rows[::OPEN_I_STEP]}
    with (DATA / "reports/mammography_es.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))[::OPEN_I_STEP]
    yield "Spanish mammography", {row["id"]: read_document(row["text"], "es") for row in rows}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parrot.add_part_option(parser)
    parser.add_argument("--corpora", action="store_true", help="also the reports that are not PARROT's")
    parser.add_argument("--show", default="", help='print the notes of a kind, "all", or the "missed" faults')
    options = parser.parse_args()
    print_found(parrot_faults(options.part), options.show)
    records = parrot.records("reports/parrot.jsonl", options.part)
    own = {record["id"]: read_document(record["text"], record["language"]) for record in records}
    print_noted("PARROT, own language", own, options.show)
    english = {record["id"]: read_document(record["english"], "en") for record in records}
    print_noted("PARROT, English", english, options.show)
    started = time.process_time()
    for document in own.values():
        check_completeness(document, [])
    print(f"{1000 * (time.process_time() - started) / len(own):.1f} ms a report")
    if options.corpora:
        for name, documents in other_corpora():
            print_noted(name, documents, options.show)


if __name__ == "__main__":
    main()
