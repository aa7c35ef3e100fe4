"""Denial and doubt against BioScope's scopes: NegEx beside the status reader.

    python -m tests.benchmarks.status [--part even|odd|all] [--errors]

The rules were developed on the reports with an even number.
"""

import argparse
import json
import re
import time
from collections import Counter

from classifier.lexicon.concept import ANATOMY, EXAMINATIONS, QUALITIES
from classifier.text.cues import is_negated
from classifier.text.status import Status, status_at, status_reader
from classifier.word_lists import installed
from tests.shared import DATA

# BioScope counts "evaluate for" and "rule out" as speculation.
READ_AS = {Status.DENIED: "negation", Status.UNCERTAIN: "speculation", Status.SUPPOSED: "speculation"}
# Its scopes are grammatical. They deny the effusion in "no change in the effusion", the cough in "nothing to explain
# the cough" and the pneumonia in "rule out pneumonia", but not what "has resolved".
OTHER_CONVENTION = re.compile(r"\b(change\b|resol|to explain|to account|rule out)", re.IGNORECASE)


def report_number(row):
    return int(row["id"].partition("-")[0])


def sentences(part):
    file = DATA / "negation" / "bioscope.jsonl"
    rows = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    return [row for row in rows if part in ("all", ("even", "odd")[report_number(row) % 2])]


def reference(row, start):
    """A thing in both kinds of scope is denied: "no opacity to suggest pneumonia"."""
    kinds = {cue["type"] for cue in row["cues"] if cue["scope"][0] <= start < cue["scope"][1]}
    return min(kinds, default="")


def findings(row):
    """Each of the lexicon's findings, with its status."""
    lexicon = installed().lexicon
    found = lexicon.finder("en").find(row["text"])
    statuses = status_reader(installed().of("en")).of_terms(row["text"], [term[:2] for term in found])
    for term, status in zip(found, statuses, strict=True):
        if lexicon[term.concepts[0]].role not in (ANATOMY, EXAMINATIONS, QUALITIES):
            yield term.start, term.end, status


def content_words(row):
    """Each word that is neither a stop word nor one of BioScope's cues, with its status."""
    for word in re.finditer(r"[^\W\d]{3,}", row["text"]):
        is_cue = any(cue["cue"][0] <= word.start() < cue["cue"][1] for cue in row["cues"])
        if not is_cue and word[0].lower() not in installed().of("en").stop_words:
            yield *word.span(), status_at(row["text"], word.start(), "en")


def print_scores(title, pairs, kind):
    right = pairs[kind, kind]
    wanted = sum(count for (expected, _), count in pairs.items() if expected == kind)
    given = sum(count for (_, answer), count in pairs.items() if answer == kind)
    print(
        f"  {title:24} n {wanted:5}  precision {right / max(given, 1):.3f}  recall {right / max(wanted, 1):.3f}"
        f"  F {2 * right / max(wanted + given, 1):.3f}"
    )


def compare(title, rows, units, show_errors=False):
    old, new = Counter(), Counter()
    for row in rows:
        for start, end, status in units(row):
            expected, answer = reference(row, start), READ_AS.get(status, "")
            old[expected, "negation" if is_negated(row["text"], start, end, "en") else ""] += 1
            new[expected, answer] += 1
            if show_errors and answer != expected:
                print(f"{expected or 'stated'} as {status}: {row['text'][start:end]} | {row['text']}")
    print(title)
    print_scores("denial, NegEx", old, "negation")
    print_scores("denial, reader", new, "negation")
    print_scores("speculation, reader", new, "speculation")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=("even", "odd", "all"), default="odd")
    parser.add_argument("--errors", action="store_true", help="print the findings that are read otherwise")
    arguments = parser.parse_args()
    rows = sentences(arguments.part)
    compare("findings", rows, findings)
    alike = [row for row in rows if not OTHER_CONVENTION.search(row["text"])]
    compare("findings, without the sentences of another convention", alike, findings, arguments.errors)
    compare("content words", rows, content_words)
    reader = status_reader(installed().of("en"))
    began = time.process_time()
    for row in rows:
        reader.of_terms(row["text"], [(0, 1)])
    each = (time.process_time() - began) / len(rows)
    print(
        f"{len(rows)} sentences of {len(set(map(report_number, rows)))} reports, {each * 1e3:.3f} ms a sentence"
    )


if __name__ == "__main__":
    main()
