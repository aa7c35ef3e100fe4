"""Today's splits of PARROT's reports against the labelled ones: `python -m tests.benchmarks.splitting_parrot`.

`links/parrot.jsonl` holds an earlier split of each report, and its model-labelled fault. A faulty split that is
unchanged is still faulty, and a sound one that is unchanged is still sound. The others have to be read: `--show`.
"""

import argparse
from collections import Counter

from classifier.text import split_report
from tests.benchmarks.parrot import add_part_option, records

OPENINGS = {"history": "H[", "findings": "F[", "conclusion": "C["}
GROUPS = ("faulty, unchanged", "faulty, changed", "sound, changed", "sound, unchanged")


def marked(text, sentences, width):
    """The report on one line. What is in no sentence is shown whole; a sentence on one line is cut to `width`."""
    pieces, position = [], 0
    for start, end, section in sentences:
        sentence = text[start:end]
        middle = sentence[width // 2 : -width // 2]
        if middle and not any(mark in middle for mark in ".:\n"):
            sentence = f"{sentence[: width // 2]}…{sentence[-width // 2 :]}"
        pieces += [text[position:start], OPENINGS[section], sentence, "]"]
        position = end
    lines = "".join([*pieces, text[position:]]).splitlines()
    return "¶".join(" ".join(line.split()) for line in lines if line.strip())


def compare(part, show, width):
    counts, links, left_out = Counter(), 0, 0
    for record in records("links/parrot.jsonl", part):
        text = record["text"]
        before = [(each["start"], each["end"], each["section"]) for each in record["sentences"]]
        now = list(split_report(text, record["language"]).sentences)
        group = (
            f"{'faulty' if record['split_fault'] else 'sound'}, {'unchanged' if now == before else 'changed'}"
        )
        counts[group] += 1
        for index in {
            index for answer in record["annotations"] for link in answer["links"] for index in link
        }:
            first, last, _ = before[index]
            links += 1
            left_out += not any(start < last and first < end for start, end, _ in now)
        if show == "all" or (show == "doubtful" and group != "sound, unchanged"):
            print(f"{record['id']} ({group}) {record['split_fault'] or ''}\n{marked(text, now, width)}\n")
    for group in GROUPS:
        print(f"{group:20} {counts[group]:4}")
    print(f"linked sentences now in no sentence: {left_out} of {links}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_part_option(parser)
    parser.add_argument(
        "--show",
        choices=("doubtful", "all", "reports", "translations"),
        help="print splits: of the labelled reports that need reading, of all of them, or of reports/parrot.jsonl",
    )
    parser.add_argument("--width", type=int, default=50, help="characters shown of a plain sentence")
    options = parser.parse_args()
    if options.show not in ("reports", "translations"):
        compare(options.part, options.show, options.width)
        return
    for record in records("reports/parrot.jsonl", options.part):
        text, language = (
            (record["text"], record["language"]) if options.show == "reports" else (record["english"], "en")
        )
        print(record["id"], marked(text, split_report(text, language).sentences, options.width))


if __name__ == "__main__":
    main()
