"""The coders of several codes a report.

    python -m tests.benchmarks.several_codes cmc [--held-back] [--ten-folds]
    python -m tests.benchmarks.several_codes parrot [--part held-back]

It reads the evaluation data folder (RADLOOM_TEST_DATA).

- `cmc` cross-validates on 700 of the CMC's reports. `--held-back` trains on those and tests on the other 278, which
  no choice was made by. `--ten-folds` is what `evaluate --folds 10` does on all 978.
- `parrot` sets the suggestions without labels under ICD-10 against the categories that PARROT's authors gave.
"""

import argparse
import csv
import json
import random

from classifier.code_lists import answer_of
from classifier.codes import Scheme, icd10
from classifier.codes.several.evaluation import evaluate
from classifier.codes.several.measures import pooled
from classifier.codes.several.starter import SetStarter
from classifier.text import read_document
from tests.benchmarks import parrot
from tests.shared import DATA

DEVELOPMENT = 700


def show(name, scores):
    keys = ("precision", "recall", "micro_f1", "macro_f1", "accuracy", "calibration_error")
    print(f"{name}: " + ", ".join(f"{key} {scores[key]:.3f}" for key in keys if key in scores))


def measure_cmc(options):
    with (DATA / "codes/cmc2007_several_scheme.csv").open(encoding="utf-8") as file:
        scheme = Scheme.from_rows(csv.DictReader(file))
    with (DATA / "codes/cmc2007_several.jsonl").open(encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    if not options.ten_folds:
        random.Random(0).shuffle(records)
    documents = [read_document(record["text"], "en") for record in records]
    references = [
        each for record in records for each in record["annotations"] if each["annotator"] == "reference"
    ]
    answers = [answer_of([each["code"], *each["other_codes"]]) for each in references]
    if options.ten_folds:
        show("All, ten folds", evaluate(documents, answers, scheme, folds=10))
    elif options.held_back:
        folds = [None] * DEVELOPMENT + ["test"] * (len(records) - DEVELOPMENT)
        scores = evaluate(documents, answers, scheme, folds=folds)
        show(f"{scores['tested']} held back", scores)
    else:
        show("Development, five folds", evaluate(documents[:DEVELOPMENT], answers[:DEVELOPMENT], scheme))


def measure_parrot(options):
    records, starter = parrot.records("reports/parrot.jsonl", options.part), SetStarter(Scheme.icd10())
    truth = [{icd10.category(code.strip().upper()) for code in record["icd10"]} for record in records]
    versions = {
        "Own language": [read_document(record["text"], record["language"]) for record in records],
        "English": [read_document(record["english"], "en") for record in records],
    }
    print(f"{len(records)} reports with {sum(map(len, truth))} categories")
    for version, documents in versions.items():
        suggested = [
            list(map(icd10.category, each.codes)) if each else [] for each in starter.suggest(documents)
        ]
        show(f"{version}, main code alone", pooled([set(codes[:1]) for codes in suggested], truth))
        show(f"{version}, all codes", pooled([set(codes) for codes in suggested], truth))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", choices=("cmc", "parrot"))
    parser.add_argument("--held-back", action="store_true")
    parser.add_argument("--ten-folds", action="store_true")
    parrot.add_part_option(parser)
    options = parser.parse_args()
    (measure_cmc if options.data == "cmc" else measure_parrot)(options)


if __name__ == "__main__":
    main()
