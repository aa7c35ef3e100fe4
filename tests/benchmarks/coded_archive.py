"""Simulated coded reports for the benchmarks of the paper's learner and of quantification."""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

from classifier.document import Document

PAPER_TRAINING = 82_861
PAPER_TEST = 165_722


def simulate(reports):
    """Documents and their codes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "archive.csv"
        subprocess.run(
            [sys.executable, Path(__file__).with_name("archive.py"), str(reports), path], check=True
        )
        with path.open(encoding="utf-8", newline="") as file:
            rows = [(Document(row["text"]), row["code"]) for row in csv.DictReader(file)]
    return [document for document, _ in rows], [code for _, code in rows]
