"""What is left of the BI-RADS category and the density in Spanish mammography reports, once both are hidden.

    python -m tests.benchmarks.hiding

The first 300 reports were read while the rules were written, and are left out. What is left is looked for with plain
patterns that share nothing with those rules.
"""

import csv
import re
import time
from collections import Counter

from classifier.document import Document
from classifier.hiding import CATEGORIES, category_spans, masked
from classifier.text import split_report
from classifier.word_lists import installed
from tests.shared import shared_file

READ = 300
PATTERNS = {
    "category": re.compile(r"(?i)\bb\W?i?\W{0,3}ra\w{1,3}\W{0,3}\d|categor[ií]a\W{0,3}\d"),
    "density": re.compile(
        r"(?i)\btipo\W{0,2}[a-d]\b|mamas?( \w+){0,4} densas?\b|sectores dispersos|casi en su totalidad"
    ),
    "a size": re.compile(r"(?i)\d ?mm\b"),
}


def main() -> None:
    with shared_file("reports/mammography_es.csv").open(encoding="utf-8-sig") as file:
        texts = [row["text"] for row in csv.DictReader(file)][READ:]
    word_lists, seconds = installed(), 0.0
    before: Counter[str] = Counter()
    after: Counter[str] = Counter()
    for text in texts:
        sections, began = split_report(text, "es").sections, time.process_time()
        left = masked(text, category_spans(Document(text, (), "es"), sections, CATEGORIES, word_lists))
        seconds += time.process_time() - began
        for name, pattern in PATTERNS.items():
            before[name] += len(pattern.findall(text))
            after[name] += len(pattern.findall(left))
    print(f"{len(texts):,} reports, {1000 * seconds / len(texts):.1f} ms each")
    for name in PATTERNS:
        print(f"Statements of {name}: {before[name]:,} before, {after[name]:,} left")


if __name__ == "__main__":
    main()
