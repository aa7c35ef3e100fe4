"""How well and how fast reports are split: `python -m tests.benchmarks.splitting`.

The reference reports are split as they are and as other systems would have exported them. Then the time
for awkward text is compared at two lengths: a ratio near 4 for four times the length means linear time.
"""

import json
import sys
import textwrap
import time
from collections import Counter

from classifier.text import split_report
from tests.benchmarks.coded_archive import simulate
from tests.shared import DATA


def wrapped(width):
    def wrap(text):
        lines = (textwrap.fill(line, width, break_on_hyphens=False) for line in text.split("\n"))
        return "\n".join(lines).replace("\n", "\r\n")

    return wrap


EXPORTS = {
    "as they are": str,
    "wrapped at 80 columns": wrapped(80),
    "wrapped at 50 columns": wrapped(50),
    "in capitals": str.upper,
    "in capitals, wrapped at 65": lambda text: wrapped(65)(text.upper()),
    "in small letters": str.lower,
    "on one line": lambda text: " ".join(text.split()),
}
AWKWARD = [
    ".",
    ". ",
    " ",
    "(",
    "1. ",
    "a:",
    "A\n",
    "Dr. ",
    "- ",
    "\n",
    "Plan: x\n",
    "BI-RADS 2. ",
    "CT:\nOpinion: x\n",
    "Left knee\n",
    "CT was performed. ",
    "x\nPage 1 of 2\n",
    "ab.Cd",
    "Dr. A. Reader\n",
    "\n\nBiometry\nx",
]


def folded(sentence):
    return " ".join(sentence.casefold().split())


def seconds(texts):
    started = time.process_time()
    for text in texts:
        split_report(text)
    return time.process_time() - started


def main():
    path = DATA / "links" / "reference.jsonl"
    if not path.exists():
        sys.exit("Needs links/reference.jsonl; set RADLOOM_TEST_DATA to the evaluation data folder.")
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
    print(f"{'reference reports':30} found  extra  reports/s")
    for name, export in EXPORTS.items():
        texts = [export(record["text"]) for record in records]
        counts = Counter()
        for record, text in zip(records, texts, strict=True):
            theirs = Counter(
                (folded(record["text"][s["start"] : s["end"]]), s["section"]) for s in record["sentences"]
            )
            ours = Counter(
                (folded(text[start:end]), kind) for start, end, kind in split_report(text).sentences
            )
            counts.update(same=(theirs & ours).total(), theirs=theirs.total(), ours=ours.total())
        found, extra = counts["same"] / counts["theirs"], 1 - counts["same"] / counts["ours"]
        print(f"{name:30} {found:.3f}  {extra:.3f}  {len(texts) / seconds(texts):9.0f}")
    archive = [document.text for document in simulate(5000)[0]]
    print(f"{'simulated archive':44} {len(archive) / seconds(archive):9.0f}")
    print("\nrepeated text: seconds for 200,000 characters, and against 50,000")
    for unit in AWKWARD:
        short, long = (seconds(["FINDINGS: x" + unit * (size // len(unit))]) for size in (50_000, 200_000))
        print(f"{unit!r:24} {long:.2f}  {long / max(short, 1e-4):.1f}")


if __name__ == "__main__":
    main()
