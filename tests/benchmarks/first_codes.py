"""The coder that has seen no labels, against the regions and ICD-10 codes that PARROT's authors gave.

    python -m tests.benchmarks.first_codes [--part held-back] [--before] [--chest]

It reads the evaluation data folder (RADLOOM_TEST_DATA). A report without a suggestion counts as a miss.

- A macro-area *fits* if `REGIONS` lists it for a word of the author's region. The vascular and lymphatic area also
  fits where the author gave a code of that system. Reports of the whole "body" are left out.
- A *cancer* has an author's code in C00-C97, and an *injury* one in S00-T14. With both, either class is right.
- A report is *plainly ill* if the author gave a code of a disease or an injury (A00-P96, S00-T88), and not Z00.
  It is *suggested as normal* if the pathology is .11 or .19.
- `--chest` asks the same of Open-i: a report is ill if NegBio's reference gives it one of `CHEST_DISEASES`, and well
  if its indexers wrote "normal".
"""

import argparse
import csv
import re
import time

from classifier.codes import Scheme, icd10, outline, title_coder
from classifier.codes.coder import DefaultCoder
from classifier.codes.titles import TitleScorer
from classifier.text import read_document
from classifier.word_lists import of_format_1
from tests.benchmarks import parrot
from tests.shared import DATA

REGIONS = {
    "breast|mamm|axill": "0",
    "head|brain|skull|pituitary": "12",
    "neck|face|facial|sinus|orbit|thyroid|temporal|dental|jaw|mandib|tmj": "2",
    "spine|lumbar|cervical|dorsal|sacr": "3",
    "shoulder|arm|elbow|wrist|hand|finger|hip|thigh|femur|knee|leg|ankle|foot|limb|extremit|rib": "4",
    "chest|thorax|lung": "56",
    "heart|cardi|aort": "5",
    "abdom": "78",
    "liver|pancrea|bowel|colon|rect": "7",
    "pelvi": "478",
    "kidney|renal|urin|bladder|prostat|uter|scrot|testi|obstet": "8",
    "vascular|vessel|arter|vein|carotid": "9",
}
VASCULAR_OR_LYMPHATIC = (("I65", "I89"), ("C77", "C77"), ("C81", "C96"), ("R59", "R59"))
CLASSES = {"3": ("C00", "C97"), "4": ("S00", "T14")}
DISEASES = (("A00", "P96"), ("S00", "T88"))
CHEST_DISEASES = (
    "Effusion",
    "Mass",
    "Pneumonia",
    "Pneumothorax",
    "Consolidation",
    "Edema",
    "Emphysema",
    "Fibrosis",
)


def categories(record):
    return {icd10.category(code.strip().upper()) for code in record["icd10"]}


def has_code_in(record, ranges):
    return any(first <= category <= last for category in categories(record) for first, last in ranges)


def fitting_areas(record):
    region = record["area"].lower()
    areas = "".join(digits for words, digits in REGIONS.items() if re.search(rf"\b(?:{words})", region))
    return areas + "9" if areas and has_code_in(record, VASCULAR_OR_LYMPHATIC) else areas


def classes(record):
    return {digit for digit, codes in CLASSES.items() if has_code_in(record, [codes])}


def is_plainly_ill(record):
    return has_code_in(record, DISEASES) and "Z00" not in categories(record)


def show(name, outcomes):
    print(f"  {name:<48}{sum(outcomes) / max(len(outcomes), 1):.3f}  (n = {len(outcomes)})")


def timed(coder, documents):
    coder.suggest(documents[:1])
    started = time.process_time()
    suggestions = coder.suggest(documents)
    print(f"  {1000 * (time.process_time() - started) / len(documents):.1f} ms a report", end="; ")
    print(f"no suggestion for {suggestions.count(None)}")
    return suggestions


def measure_acr(coder, records, documents):
    codes = [suggestion.code if suggestion else "x.x" for suggestion in timed(coder, documents)]
    coded = [(record, code[0], code.partition(".")[2]) for record, code in zip(records, codes, strict=True)]
    show("ACR macro-area fits the region", [a in fitting_areas(r) for r, a, _ in coded if fitting_areas(r)])
    show("Cancers and injuries get .3 and .4", [p[0] in classes(r) for r, _, p in coded if classes(r)])
    show(
        "Plainly ill, but suggested as normal", [p in ("11", "19") for r, _, p in coded if is_plainly_ill(r)]
    )


def measure_icd10(coder, records, documents):
    suggestions = timed(coder, documents)
    hits = [
        [icd10.category(code) in categories(record) for code in each.ranked_nodes("code")]
        if each
        else [False]
        for record, each in zip(records, suggestions, strict=True)
    ]
    show("ICD-10 category among the author's: first", [each[0] for each in hits])
    show("ICD-10 category among the author's: one of five", [any(each) for each in hits])
    for low, high in ((0, 0.25), (0.25, 0.5), (0.5, 1)):
        pairs = zip(hits, suggestions, strict=True)
        show(
            f"  first, at confidence {low} to {high}",
            [h[0] for h, s in pairs if s and low < s.confidence <= high],
        )


def measure_chest(coder):
    def rows(name):
        with (DATA / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def are_normal(reports):
        layout = "INDICATION: {indication}\n\nFINDINGS: {findings}\n\nIMPRESSION: {impression}"
        suggestions = coder.suggest([read_document(layout.format(**each), "en") for each in reports])
        return [bool(each) and each.code.endswith((".11", ".19")) for each in suggestions]

    reports = [each for each in rows("reports/openi.csv") if each["findings"] or each["impression"]]
    answers = rows("answers/openi_findings.csv")
    ill = {each["uid"] for each in answers if any(each[name] == "1" for name in CHEST_DISEASES)}
    print("Lexicon, Open-i")
    show("Ill, but suggested as normal", are_normal(each for each in reports if each["uid"] in ill))
    show(
        "Well, and suggested as normal", are_normal(each for each in reports if each["Problems"] == "normal")
    )


def former_coder(scheme):
    """The scorer of model formats 1 and 2, which matched stems alone."""
    return DefaultCoder(TitleScorer(scheme, of_format_1()), of_format_1())


def former_outline():
    """The nodes that the former scorer had keywords for, and their generic children."""
    named, former = of_format_1().of("en").under("outline"), outline.former_titles()

    def was_listed(axis, node):
        shared = node[1:].removesuffix("9") if len(node) == 3 else node[1:]
        is_generic = node[1:] in ("", "0") or (axis == "pathology" and f"every_area.{shared}" in named)
        return is_generic or f"{axis}.{node}" in named

    rows = [
        {"axis": axis, "code": node, "title": former.get((axis, node), title)}
        for (axis, node), title in outline.titles().items()
        if was_listed(axis, node)
    ]
    return Scheme.from_json(Scheme.from_rows(rows).to_json() | {"official": False})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parrot.add_part_option(parser)
    parser.add_argument("--before", action="store_true", help="also the former scorer, which takes a minute")
    parser.add_argument("--chest", action="store_true", help="also normal and ill chest reports")
    options = parser.parse_args()
    records = parrot.records("reports/parrot.jsonl", options.part)
    versions = {
        "own language": [read_document(record["text"], record["language"]) for record in records],
        "English": [read_document(record["english"], "en") for record in records],
    }
    coders = {"Lexicon": (title_coder(Scheme.acr()), title_coder(Scheme.icd10()))}
    if options.before:
        coders["Former scorer"] = (former_coder(former_outline()), former_coder(Scheme.icd10()))
    for name, (under_acr, under_icd10) in coders.items():
        for version, documents in versions.items():
            print(f"{name}, {version}")
            measure_acr(under_acr, records, documents)
            measure_icd10(under_icd10, records, documents)
    if options.chest:
        measure_chest(title_coder(Scheme.acr()))


if __name__ == "__main__":
    main()
