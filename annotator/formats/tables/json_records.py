"""The JSON record, read and written."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from functools import partial
from typing import IO, Any

from annotator.formats import columns, limits, validation
from annotator.formats.encodings import find_encoding
from annotator.formats.json_stream import TOO_DEEP, Value, json_values
from annotator.formats.messages.fhir import Resources, is_fhir
from annotator.formats.options import SINGLE_ROLES, Question, Reading
from annotator.formats.privacy.nested import NestedIdentity
from annotator.formats.record import Answer, Designated, Item, Notice, Record, Rejected
from annotator.formats.tables.row_reader import RowReader, as_text, no_text_column
from classifier.document import Section, Sentence
from classifier.errors import InputError

_STRUCTURE = (
    "metadata",
    "sentences",
    "sections",
    "annotations",
    "suggestions",
    "patient_hash",
    "code_scheme",
    "designated_annotator",
)
_ANSWER_KEYS = {field.name for field in fields(Answer)} - {"extra", "repaired"}
_OWN_KEYS = ("id", "date", "language", "code")
_EXPORTED_KEYS = {"metadata", "sentences", "sections", "annotations"}
_MOST_LAYOUTS = 200


def json_records(
    file: IO[bytes], name: str, reading: Reading, resources: Resources, *, by_line: bool
) -> Iterator[Item]:
    encoding = find_encoding(file, reading.options.encoding)
    reading.encodings.add(encoding.name)
    if encoding.doubt:
        yield Notice(name, encoding.doubt)

    def objects() -> Iterator[Value]:
        return _unwrapped(json_values(file, encoding, by_line=by_line))

    def all_values(key: str) -> Iterator[str]:
        position = file.tell()
        yield from (as_text(found.value.get(key)) for found in objects() if isinstance(found.value, dict))
        file.seek(position)

    reader = _RecordReader(name, reading, all_values)
    resources.begin(name)
    for place, number, value, fault in objects():
        where = f"{name}, {place}"
        if fault or not isinstance(value, dict):
            yield Rejected(where, fault or 'A record must be a JSON object, such as {"text": "…"}.')
        elif is_fhir(value):
            yield from resources.add(value, where)
        else:
            yield from reader.read(value, where, number)
    if name in resources.files:
        reading.formats.add("FHIR")
    elif not reader.found_text:
        raise no_text_column(reader.keys) if reader.keys else InputError("It holds no JSON records.")


def _unwrapped(values: Iterator[Value]) -> Iterator[Value]:
    """An object with no text and one list of objects is only a wrapper."""
    for found in values:
        value = found.value
        if isinstance(value, dict) and len(value) < 50 and "text" not in value and not is_fhir(value):
            lists = [
                inner
                for key, inner in value.items()
                if isinstance(inner, list) and inner and isinstance(inner[0], dict) and key not in _STRUCTURE
            ]
            if (
                len(lists) == 1
                and found.number == 1
                and not any(map(columns.holds_text, value.keys() - {"report"}))
            ):
                yield from (Value(f"record {n}", n, inner) for n, inner in enumerate(lists[0], 1))
                continue
        yield found


class _RecordReader:
    def __init__(self, name: str, reading: Reading, all_values: Callable[[str], Iterable[str]]) -> None:
        self.make_layout = partial(RowReader, name, reading=reading, all_values=all_values)
        self.name = name
        self.options = reading.options
        self.layouts: dict[tuple[str, ...], RowReader] = {}
        self.remarked: set[str] = set()
        self.keys: tuple[str, ...] = ()
        self.found_text = False

    def read(self, value: dict[str, Any], where: str, number: int) -> Iterator[Item]:
        if len(value) > limits.COLUMNS:
            yield Rejected(
                where, f"The record has more than {limits.COLUMNS:,} keys. Give a list of records."
            )
            return
        plain = {key: inner for key, inner in value.items() if key not in _STRUCTURE}
        # A key such as "data" or "status" names a date or a status only where it holds a single value.
        nested = {
            key: plain.pop(key)
            for key, inner in list(plain.items())
            if isinstance(inner, dict | list | bool)
            and key not in _OWN_KEYS
            and columns.named_role(key) in SINGLE_ROLES
            and not columns.looks_identifying(key)
            and key not in self.options.columns
        }
        self.keys = tuple(plain)
        if self.keys not in self.layouts:
            if len(self.layouts) == _MOST_LAYOUTS:
                self.layouts.clear()
            samples = {key: [inner if isinstance(inner, str) else ""] for key, inner in plain.items()}
            self.layouts[self.keys] = self.make_layout(samples)
        layout = self.layouts[self.keys]
        self.found_text |= bool(layout.parts)
        try:
            if not layout.parts:
                raise InputError('The record has no "text".')
            _check_nesting(value)
            for role, key in layout.single.items():
                if isinstance(plain[key], dict | list | bool):
                    raise InputError(f'"{key}" must be text, since it is read as the {role}.')
            layout.convert = "sentences" not in value
            inner = NestedIdentity(self.options)
            plain, nested = inner.sift_values(plain, layout.roles), inner.sift_values(nested, {})
            if isinstance(value.get("metadata"), dict):
                value = value | {"metadata": inner.sift_metadata(value["metadata"])}
            # An export's text is as its study had it, and has to match the stored one.
            is_export = value.keys() >= _EXPORTED_KEYS
            record, notices = layout.read(plain, where, number)
            record.metadata |= nested
            _read_structure(value, record)
            said = []
            if not is_export:
                said = layout.privacy.mask(record, plain, inner.dropped)
                record.patient = record.patient or ("" if record.patient_hash else inner.patient_number)
        except Question:
            raise
        except InputError as error:
            yield Rejected(where, str(error))
        else:
            remarks = [*layout.remarks, *self._remarks(value, layout), *inner.remarks, *said]
            yield record
            yield from notices
            for remark in remarks:
                if remark not in self.remarked and len(self.remarked) < _MOST_LAYOUTS:
                    self.remarked.add(remark)
                    yield Notice(self.name, remark)

    def _remarks(self, value: dict[str, Any], layout: RowReader) -> Iterator[str]:
        if isinstance(value.get(layout.single.get("code", "")), int | float):
            yield "Codes are written as numbers, so zeros may have been lost (05.311 becomes 5.311). Check them."


def _check_nesting(value: Any) -> None:
    level = [value]
    for _ in range(limits.JSON_NESTING):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, dict | list)
        ]
        if not level:
            return
    raise InputError(TOO_DEEP)


def _typed(value: dict[str, Any], key: str, kind: Any, wanted: str) -> Any:
    found = value.get(key)
    if found is not None and not isinstance(found, kind):
        raise InputError(f'"{key}" must be {wanted}.')
    return found


def _objects(value: dict[str, Any], key: str) -> list[dict[str, Any]] | None:
    found = _typed(value, key, list, "a list of objects")
    if found and not all(isinstance(inner, dict) for inner in found):
        raise InputError(f'"{key}" must be a list of objects.')
    return found


def _whole(value: Any, what: str) -> int:
    if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 10:
        return int(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or value != int(value):
        raise InputError(f"{what} must be a whole number.")
    return int(value)


def _read_structure(value: dict[str, Any], record: Record) -> None:
    record.metadata |= _typed(value, "metadata", dict, "an object") or {}
    record.patient_hash = _typed(value, "patient_hash", str, "text") or ""
    record.plain_codes = value.get("code_scheme") == "plain"
    record.designated = _designated(value)
    if (sentences := _objects(value, "sentences")) is not None:
        record.sentences = [
            Sentence(
                _whole(span.get("start"), 'A sentence\'s "start"'),
                _whole(span.get("end"), 'A sentence\'s "end"'),
                as_text(span.get("section")),
            )
            for span in sentences
        ]
    if isinstance(value.get("sections"), dict):
        record.metadata["sections"] = value["sections"]
    elif (sections := _objects(value, "sections")) is not None:
        record.sections = [
            Section(
                _whole(span.get("start"), 'A section\'s "start"'),
                _whole(span.get("body", span.get("start")), 'A section\'s "body"'),
                _whole(span.get("end"), 'A section\'s "end"'),
                as_text(span.get("kind", span.get("section"))),
            )
            for span in sections
        ]
    for annotation in _objects(value, "annotations") or ():
        record.annotations += _answers(annotation)


def _designated(value: dict[str, Any]) -> Designated | None:
    wanted = 'an object such as {"annotator": "reader-1", "origin": "human"}'
    if (given := _typed(value, "designated_annotator", dict, wanted)) is None:
        return None
    name, origin = given.get("annotator"), given.get("origin", "human")
    if not isinstance(name, str) or not name.strip() or origin not in ("human", "model"):
        raise InputError(f'"designated_annotator" must be {wanted}.')
    validation.check_name(name)
    return Designated(name.strip(), origin)


def _answers(value: dict[str, Any]) -> Iterator[Answer]:
    def text(key: str) -> str:
        return as_text(_typed(value, key, str | int | float, "text"))

    def answer(**given: Any) -> Answer:
        return Answer(
            annotator=text("annotator").strip(),
            origin=text("origin") or "human",
            state=text("state") or "submitted",
            adjudicated=bool(_typed(value, "adjudicated", bool, "true or false")),
            sample=text("sample"),
            assisted=bool(_typed(value, "assisted", bool, "true or false")),
            seconds=_typed(value, "seconds", int | float, "a number") or 0,
            note=text("note"),
            extra={key: inner for key, inner in value.items() if key not in _ANSWER_KEYS},
            **given,
        )

    links = _typed(value, "links", list, "a list of [finding, conclusion] pairs")
    if links is None and "code" not in value:
        raise InputError(f'The annotation by "{text("annotator")}" has neither "links" nor "code".')
    if links is not None:
        if not all(isinstance(link, list) and len(link) == 2 for link in links):
            raise InputError('"links" must be a list of [finding, conclusion] pairs.')
        yield answer(
            key="links", value=[(_whole(a, "A link's end"), _whole(b, "A link's end")) for a, b in links]
        )
    if "code" in value and (links is None or text("code")):
        others = [as_text(code) for code in _typed(value, "other_codes", list, "a list") or ()]
        yield answer(key="code", value=text("code"), code_as_typed=text("code_as_typed"), other_codes=others)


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
    optional = {
        "patient_hash": record.patient_hash,
        "code_scheme": "plain" if record.plain_codes else "",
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
