"""A small study whose codes are easy to learn, for the scheme, evaluation and trends pages."""

import datetime

from annotator.features.importing.actions.storing import store_records
from annotator.formats.record import Answer, Record

TOPICS = {"45.41": "knee fracture", "452.78": "patellar gout", "60.21": "lobar pneumonia"}


def record(number, code, year, *, coded=True, **metadata):
    text = f"FINDINGS: Study {number} shows a {TOPICS[code]} today.\nIMPRESSION: Clear {TOPICS[code]}."
    answers = [Answer("imported", "code", code)] if coded else []
    day = datetime.date(year, 1 + number % 2 * 6, 5) if year else None
    return Record(text, id=f"r{number}", language="en", date=day, metadata=metadata, annotations=answers)


def fill(study, *, uncoded=0):
    """2022 has six of each code and 2024 six pneumonias. The uncoded reports are knee fractures of 2024."""
    cases = [(code, 2022) for code in TOPICS for _ in range(6)] + [("60.21", 2024)] * 6
    records = [
        record(n, code, year, site="=North" if n < 6 else "South", fold=str(n % 2))
        for n, (code, year) in enumerate(cases)
    ]
    records += [record(100 + n, "45.41", 2024, coded=False) for n in range(uncoded)]
    store_records(study=study, records=records)
    study.refresh_from_db()
