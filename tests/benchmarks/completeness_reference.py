"""The completeness check on the reference reports: planted faults found, and notes on untouched reports.

python -m tests.benchmarks.completeness_reference [--half even|odd] [--no-model] [--show KIND]

Faults are planted one at a time and, the critical ones apart, chosen without the check's word lists.
The model links the damaged report afresh, and never trained on it.
"""

import argparse
import json
import re
import time
from collections import Counter
from typing import NamedTuple

from classifier.checks.completeness import check_completeness, default_critical_terms
from classifier.checks.critical import urgencies_of
from classifier.checks.kinds import CRITICAL, KINDS, MINOR, POSITIVE, SIDE, UNSUPPORTED
from classifier.checks.report import Report
from classifier.document import FINDINGS, Document, Sentence
from classifier.folds import assign_folds, group_reports
from classifier.links.instances import label_pairs
from classifier.links.learner import LinkLearner
from classifier.word_lists import installed
from tests.shared import DATA

OPPOSITES = {"left": "right", "izquierda": "derecha", "izquierdo": "derecho"}
OPPOSITES |= {right: left for left, right in OPPOSITES.items()}
SIDE_WORD = re.compile(rf"\b(?:{'|'.join(OPPOSITES)})\b", re.IGNORECASE)
REASSURING = re.compile(r"\b(?:no|not|negative|normal\w*|unremarkable|clear|bi-?rads)\b", re.IGNORECASE)
OMISSIONS = {CRITICAL, POSITIVE}


class Fault(NamedTuple):
    name: str
    document: Document
    links: set
    kinds: set
    sentences: set
    """A new note of one of `kinds` on one of these sentences finds the fault."""
    original: dict
    """The index that each sentence had before."""


def rewritten(document, index, text):
    """The document with one sentence replaced, or deleted if `text` is empty."""
    start, end, section = document.sentences[index]
    shift = len(text) - (end - start)
    sentences = [
        *document.sentences[:index],
        *([Sentence(start, end + shift, section)] if text else []),
        *(Sentence(s.start + shift, s.end + shift, s.section) for s in document.sentences[index + 1 :]),
    ]
    return Document(document.text[:start] + text + document.text[end:], tuple(sentences), document.language)


def has_critical_finding(document, indexes):
    urgencies = urgencies_of(installed(), document.language, default_critical_terms(document.language))
    statements = Report(document, urgencies).statements
    return any(term.urgency == CRITICAL for index in indexes for term in statements[index].findings)


def deletions(document, links):
    """A linked conclusion goes, where another remains and one of its findings is left with no link."""
    for gone in document.conclusions if len(document.conclusions) > 1 else ():
        kept = [i for i in range(len(document.sentences)) if i != gone]
        rest = {(kept.index(f), kept.index(c)) for f, c in links if c != gone}
        orphans = {kept.index(f) for f, c in links if c == gone and document.sentences[f].section == FINDINGS}
        orphans -= {
            kept.index(f) for f, c in links if c != gone and not REASSURING.search(document.sentence(c))
        }
        if orphans and not REASSURING.search(document.sentence(gone)):
            damaged = rewritten(document, gone, "")
            for name, kinds in (
                ("conclusion deleted", OMISSIONS),
                ("  with minor notes", OMISSIONS | {MINOR}),
            ):
                yield Fault(name, damaged, rest, kinds, orphans, dict(enumerate(kept)))
            if has_critical_finding(damaged, orphans):
                yield Fault(
                    "  of a critical finding", damaged, rest, {CRITICAL}, orphans, dict(enumerate(kept))
                )


def flips(document, links):
    """The first side word of a linked conclusion is turned round, where a linked finding has a side word."""
    for index in document.conclusions:
        text = document.sentence(index)
        if SIDE_WORD.search(text) and any(
            SIDE_WORD.search(document.sentence(f)) for f, c in links if c == index
        ):
            flipped = SIDE_WORD.sub(lambda match: OPPOSITES[match[0].lower()], text, count=1)
            same = {i: i for i in range(len(document.sentences))}
            yield Fault("side flipped", rewritten(document, index, flipped), links, {SIDE}, {index}, same)


def found(fault, links, before):
    return any(
        note.kind in fault.kinds
        and (note.kind, fault.original.get(note.finding), fault.original.get(note.conclusion)) not in before
        and not fault.sentences.isdisjoint((note.finding, note.conclusion))
        for note in check_completeness(fault.document, links)
    )


def read_reference():
    with (DATA / "links" / "reference.jsonl").open(encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    documents = [
        Document(record["text"], tuple(Sentence(**s) for s in record["sentences"]), record["language"])
        for record in records
    ]
    return documents, [{tuple(link) for link in record["annotations"][0]["links"]} for record in records]


def fold_models(documents, references):
    """For each report, a model that never saw it. The starter saw them all, so it is not blended in."""
    folds = assign_folds(group_reports([document.text for document in documents]), 12)
    learner = LinkLearner(starter=False)
    instances = learner.instances(documents)
    labels = label_pairs(documents, references)
    training = {fold: folds[instances.report] != fold for fold in set(folds)}
    models = {fold: learner.model_of(instances.take(rows), labels[rows]) for fold, rows in training.items()}
    return [models[fold] for fold in folds]


def measure(documents, references, chosen, link, show):
    """Counts by (what, language). `link(report number, document, reference links)` gives the links."""
    counts = Counter()
    for number in chosen:
        document, reference = documents[number], references[number]
        notes = check_completeness(document, link(number, document, reference))
        events = ["reports", *(note.kind for note in notes)]
        events += ["noted"] * any(note.kind != MINOR for note in notes)
        for note in notes:
            if note.kind == show:
                print(note.message, [document.sentence(i) for i in note[1:3] if i is not None])
        for fault in (*deletions(document, reference), *flips(document, reference)):
            hit = found(fault, link(number, fault.document, fault.links), {note[:3] for note in notes})
            events += [fault.name, *[f"found {fault.name}"] * hit]
            if not hit and fault.name.strip() == show:
                print("missed", [fault.document.sentence(i) for i in fault.sentences])
        counts.update((event, language) for event in events for language in (document.language, "all"))
    return counts


def print_counts(title, counts):
    languages = ("all", "en", "es")
    print(f"\n{title:48}" + "".join(f"{language:>16}" for language in languages))
    for name in ("conclusion deleted", "  with minor notes", "  of a critical finding", "side flipped"):
        cells = [
            f"{counts[f'found {name}', x] / max(1, counts[name, x]):.2f} of {counts[name, x]}"
            for x in languages
        ]
        print(f"{'recall: ' + name:48}" + "".join(f"{cell:>16}" for cell in cells))
    rows = {f"notes per untouched report: {kind}": [kind] for kind in KINDS}
    rows["notes per untouched report: all but minor"] = [kind for kind in KINDS if kind != MINOR]
    rows["untouched reports with such a note"] = ["noted"]
    for name, kinds in rows.items():
        shares = [sum(counts[kind, x] for kind in kinds) / counts["reports", x] for x in languages]
        print(f"{name:48}" + "".join(f"{share:16.3f}" for share in shares))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--half", choices=["even", "odd"])
    parser.add_argument("--show", default="", help=f"print the notes of a kind, such as {UNSUPPORTED}")
    parser.add_argument("--no-model", action="store_true")
    options = parser.parse_args()
    documents, references = read_reference()
    chosen = range(len(documents))[
        {"even": slice(0, None, 2), "odd": slice(1, None, 2)}.get(options.half, slice(None))
    ]

    start = time.process_time()
    for document, links in zip(documents, references, strict=True):
        check_completeness(document, links)
    print(f"{len(documents) / (time.process_time() - start):,.0f} reports a second")
    print_counts(
        "Reference links", measure(documents, references, chosen, lambda n, d, links: links, options.show)
    )
    if options.no_model:
        return
    models = fold_models(documents, references)
    counts = measure(documents, references, chosen, lambda n, d, _: models[n].links([d])[0], options.show)
    print_counts("Out-of-fold model links", counts)


if __name__ == "__main__":
    main()
