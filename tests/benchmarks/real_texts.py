"""An archive of any size from the real reports of the evaluation data, which repeat once they run out."""

import csv
import json
import random
from itertools import cycle

from tests.shared import DATA

TABLES = ("reports/mammography_es.csv", "answers/ct_rate.csv", "codes/casimage.csv")
RECORDS = ("reports/mtsamples.jsonl", "reports/parrot.jsonl", "codes/cmc2007_several.jsonl")
OPEN_I_SECTIONS = ("indication", "comparison", "findings", "impression")


def rows_of(name):
    with (DATA / name).open(encoding="utf-8", newline="") as file:
        return list(map(json.loads, file) if name.endswith(".jsonl") else csv.DictReader(file))


def real_texts():
    """About 10,000, in five languages."""
    texts = [row["text"] for name in (*TABLES, *RECORDS) for row in rows_of(name)]
    for row in rows_of("reports/openi.csv"):
        texts.append("\n".join(f"{name.upper()}: {row[name]}" for name in OPEN_I_SECTIONS if row[name]))
    random.Random(0).shuffle(texts)
    return list(filter(None, texts))


def write_texts(path, texts, count):
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ((f"R{number}", text) for number, text in zip(range(count), cycle(texts)))
        csv.writer(file).writerows([("id", "text"), *rows])
    return path
