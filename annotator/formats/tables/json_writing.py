"""The JSON record, written."""

import json
from typing import Any

from annotator.formats.record import Answer, Record
from classifier.caches import remember
from classifier.questions import Form


@remember()
def _form_json(form: Form) -> list[dict[str, Any]]:
    return [{key: value for key, value in question.items() if value} for question in form.to_json()]


def record_json(record: Record, suggestions: dict[str, Any] | None = None) -> dict[str, Any]:
    value: dict[str, Any] = {
        "id": record.id,
        "text": record.text,
        "language": record.language,
        "date": record.date.isoformat() if record.date else None,
        "metadata": record.metadata,
        "sentences": [sentence._asdict() for sentence in record.sentences or ()],
        "sections": [section._asdict() for section in record.sections or ()],
        "annotations": [_answer_json(answer) for answer in record.annotations],
    }
    if record.several_codes and suggestions and "code" in suggestions:
        suggestions = {"other_codes": [], **suggestions}
    optional = {
        "patient_hash": record.patient_hash,
        "code_scheme": "icd10" if record.icd10_codes else "plain" if record.plain_codes else "",
        "several_codes": record.several_codes,
        "question_form": record.form and _form_json(record.form),
        "designated_annotator": record.designated and record.designated._asdict(),
        "suggestions": suggestions,
    }
    return value | {key: inner for key, inner in optional.items() if inner}


def _answer_json(answer: Answer) -> dict[str, Any]:
    given = {answer.key: answer.value}
    optional = {
        "state": "" if answer.state == "submitted" else answer.state,
        "adjudicated": answer.adjudicated,
        "sample": answer.sample,
        "assisted": answer.assisted,
        "seconds": answer.seconds,
        "note": answer.note,
        "code_as_typed": answer.code_as_typed,
        "other_codes": answer.other_codes,
        **answer.extra,
    }
    if "independent" in answer.extra:
        # Scripts find both of these there, whatever the task.
        optional["independent"] = {"links": [], "code": ""} | answer.extra["independent"]
    stated = {key: value for key, value in optional.items() if value}
    return {"annotator": answer.annotator, "origin": answer.origin, **given, **stated}


def json_line(value: dict[str, Any]) -> str:
    """Characters that some programs take for line ends are escaped."""
    line = json.dumps(value, ensure_ascii=False)
    return line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085") + "\n"
