"""The JSON record, read."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from functools import partial
from typing import IO, Any, NamedTuple

from annotator.formats import columns, limits, validation
from annotator.formats.encodings import find_encoding
from annotator.formats.json_stream import Value, json_values, too_deep
from annotator.formats.messages.fhir import Resources, is_fhir
from annotator.formats.options import SINGLE_ROLES, Question, Reading
from annotator.formats.privacy.nested import NestedIdentity
from annotator.formats.record import Answer, Designated, Item, Notice, Record, Rejected
from annotator.formats.tables.row_reader import RowReader, as_text, no_text_column
from classifier.caches import remember
from classifier.document import Link, Section, Sentence
from classifier.errors import InputError
from classifier.questions import Form
from classifier.questions import Question as FormQuestion
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

_STRUCTURE = (
    "metadata",
    "sentences",
    "sections",
    "annotations",
    "suggestions",
    "patient_hash",
    "code_scheme",
    "several_codes",
    "question_form",
    "designated_annotator",
)
_NOT_IN_A_RECORD = {"key", "value", "extra", "repaired", "counted_codes", "column"}
_ANSWER_KEYS = {field.name for field in fields(Answer)} - _NOT_IN_A_RECORD | {
    "answers",
    "links",
    "code",
}
_QUESTION_KEYS = {field.name for field in fields(FormQuestion)}
_OWN_KEYS = ("id", "date", "language", "code")
_EXPORTED_KEYS = {"metadata", "sentences", "sections", "annotations"}
_MOST_READERS = 200
_MOST_REMARKS = 200
_MOST_KEYS_OF_A_WRAPPER = 49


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
    line_place, record_place = _("{file}, line {number}"), _("{file}, record {number}")
    for number, value, fault, is_line in objects():
        where = (line_place if is_line else record_place).format(file=name, number=number)
        if fault or not isinstance(value, dict):
            yield Rejected(where, fault or _('A record must be a JSON object, such as {"text": "…"}.'))
        elif is_fhir(value):
            yield from resources.add(value, where)
        else:
            yield from reader.read(value, where, number)
    if name in resources.files:
        reading.formats.add("FHIR")
    elif not reader.found_text:
        raise no_text_column(reader.keys) if reader.keys else InputError(_("It holds no JSON records."))


def _unwrapped(values: Iterator[Value]) -> Iterator[Value]:
    for found in values:
        wrapped = _wrapped_list(found.value) if found.number == 1 else []
        if wrapped:
            yield from (Value(number, inner) for number, inner in enumerate(wrapped, 1))
        else:
            yield found


def _wrapped_list(value: Any) -> list[Any]:
    """An object with no text and one list of objects is only a wrapper."""
    if (
        not isinstance(value, dict)
        or len(value) > _MOST_KEYS_OF_A_WRAPPER
        or "text" in value
        or is_fhir(value)
    ):
        return []
    lists = [inner for key, inner in value.items() if key not in _STRUCTURE and _starts_with_object(inner)]
    if len(lists) != 1 or any(map(columns.holds_text, value.keys() - {"report"})):
        return []
    return lists[0]


def _starts_with_object(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _cannot_be_text(value: Any) -> bool:
    return isinstance(value, dict | list | bool)


class _RecordReader:
    """Reads an object's keys as a table's columns, though each object may have other keys."""

    def __init__(self, name: str, reading: Reading, all_values: Callable[[str], Iterable[str]]) -> None:
        self.new_row_reader = partial(RowReader, name, reading=reading, all_values=all_values)
        self.name = name
        self.options, self.has_form = reading.options, bool(reading.form)
        self.row_readers: dict[tuple[str, ...], RowReader] = {}
        self.remarked: set[str] = set()
        self.keys: tuple[str, ...] = ()
        self.found_text = False

    def read(self, value: dict[str, Any], where: str, number: int) -> Iterator[Item]:
        if len(value) > limits.COLUMNS:
            reason = _("The record has more than {limit:,} keys. Give a list of records.")
            yield Rejected(where, reason.format(limit=limits.COLUMNS))
            return
        value = self._with_own_answers(value)
        plain, nested = self._plain_and_nested(value)
        reader = self._row_reader(plain)
        is_annotated = not reader.parts and "id" in reader.single and bool(value.get("annotations"))
        only_answers = reader.only_answers or is_annotated
        if reader.parts or only_answers:
            self.found_text = True
        try:
            if not reader.parts and not only_answers:
                raise InputError(_('The record has no "text".'))
            _check_shape(value, reader)
            reader.convert = "sentences" not in value
            identity = NestedIdentity(self.options)
            plain = identity.sift_values(plain, reader.roles)
            nested = identity.sift_values(nested, {})
            if isinstance(value.get("metadata"), dict):
                value = value | {"metadata": identity.sift_metadata(value["metadata"])}
            record, notices = reader.read(plain, where, number)
            record.metadata |= nested
            record.only_answers = only_answers
            _read_structure(value, record)
            remarks = [*reader.remarks, *_code_remarks(value, reader), *identity.remarks]
            # An export's text is as its study had it, and has to match the stored one.
            is_export = value.keys() >= _EXPORTED_KEYS
            if not is_export:
                remarks += reader.privacy.mask(record, plain, identity.dropped)
                if not record.patient and not record.patient_hash:
                    record.patient = identity.patient_number
        except Question:
            raise
        except InputError as error:
            yield Rejected(where, str(error))
        else:
            yield record
            yield from notices
            yield from self._said_once(remarks)

    def _with_own_answers(self, value: dict[str, Any]) -> dict[str, Any]:
        """In a study with a form, "answers" beside the text are the import's annotator's, as a "code" is."""
        annotations = value.get("annotations", [])
        if not (self.has_form and isinstance(value.get("answers"), dict) and isinstance(annotations, list)):
            return value
        rest = {key: inner for key, inner in value.items() if key != "answers"}
        return rest | {"annotations": [*annotations, {"answers": value["answers"]}]}

    def _plain_and_nested(self, value: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """A key such as "data" or "status" names a date or a status only where it holds a single value."""
        plain, nested = {}, {}
        for key, inner in value.items():
            if key in _STRUCTURE:
                continue
            if _cannot_be_text(inner) and self._only_sounds_like_a_role(key):
                nested[key] = inner
            else:
                plain[key] = inner
        return plain, nested

    def _only_sounds_like_a_role(self, key: str) -> bool:
        if key in _OWN_KEYS or key in self.options.columns:
            return False
        return columns.named_role(key) in SINGLE_ROLES and not columns.looks_identifying(key)

    def _row_reader(self, plain: dict[str, Any]) -> RowReader:
        self.keys = tuple(plain)
        if self.keys not in self.row_readers:
            if len(self.row_readers) == _MOST_READERS:
                self.row_readers.clear()
            samples = {key: [_sample(key, inner)] for key, inner in plain.items()}
            self.row_readers[self.keys] = self.new_row_reader(samples)
        return self.row_readers[self.keys]

    def _said_once(self, remarks: list[str]) -> Iterator[Notice]:
        for remark in remarks:
            if remark not in self.remarked and len(self.remarked) < _MOST_REMARKS:
                self.remarked.add(remark)
                yield Notice(self.name, remark)


def _sample(key: str, value: Any) -> str:
    """A number says nothing of a key with a usual name, but may show another to hold answers."""
    is_telling = isinstance(value, str) or (isinstance(value, int | float) and not columns.is_known(key))
    return as_text(value) if is_telling else ""


def _code_remarks(value: dict[str, Any], reader: RowReader) -> Iterator[str]:
    if isinstance(value.get(reader.single.get("code", "")), int | float):
        yield _(
            "Codes are written as numbers, so zeros may have been lost (05.311 becomes 5.311). Check them."
        )


def _check_shape(value: dict[str, Any], reader: RowReader) -> None:
    _check_nesting(value)
    for role, key in reader.single.items():
        if _cannot_be_text(value[key]):
            raise InputError(
                _('"{key}" must be text, since it is read as the {role}.').format(key=key, role=role)
            )


def _check_nesting(value: Any) -> None:
    level = [value]
    for _depth in range(limits.JSON_NESTING):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, dict | list)
        ]
        if not level:
            return
    raise InputError(too_deep())


class _Expected(NamedTuple):
    types: Any
    refusal: str


_TEXT = _Expected(str, gettext_noop('"{key}" must be text.'))
_TEXT_OR_NUMBER = _Expected(str | int | float, _TEXT.refusal)
_NUMBER = _Expected(int | float, gettext_noop('"{key}" must be a number.'))
_BOOLEAN = _Expected(bool, gettext_noop('"{key}" must be true or false.'))
_OBJECT = _Expected(dict, gettext_noop('"{key}" must be an object.'))
_LIST = _Expected(list, gettext_noop('"{key}" must be a list.'))
_OBJECTS = _Expected(list, gettext_noop('"{key}" must be a list of objects.'))
_LINKS = _Expected(list, gettext_noop('"{key}" must be a list of [finding, conclusion] pairs.'))
_NOT_WHOLE_IN_SENTENCE = gettext_noop('A sentence\'s "{key}" must be a whole number.')
_NOT_WHOLE_IN_SECTION = gettext_noop('A section\'s "{key}" must be a whole number.')
_NOT_WHOLE_IN_LINK = gettext_noop("A link's end must be a whole number.")


def _typed(value: dict[str, Any], key: str, expected: _Expected) -> Any:
    found = value.get(key)
    if found is not None and not isinstance(found, expected.types):
        raise InputError(_(expected.refusal).format(key=key))
    return found


def _objects(value: dict[str, Any], key: str) -> list[dict[str, Any]] | None:
    found = _typed(value, key, _OBJECTS)
    if found and not all(isinstance(inner, dict) for inner in found):
        raise InputError(_(_OBJECTS.refusal).format(key=key))
    return found


def _whole(value: Any, refusal: str, key: str = "") -> int:
    if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 10:
        return int(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or value != int(value):
        raise InputError(_(refusal).format(key=key))
    return int(value)


def _sentence(span: dict[str, Any]) -> Sentence:
    return Sentence(
        _whole(span.get("start"), _NOT_WHOLE_IN_SENTENCE, "start"),
        _whole(span.get("end"), _NOT_WHOLE_IN_SENTENCE, "end"),
        as_text(span.get("section")),
    )


def _section(span: dict[str, Any]) -> Section:
    return Section(
        _whole(span.get("start"), _NOT_WHOLE_IN_SECTION, "start"),
        _whole(span.get("body", span.get("start")), _NOT_WHOLE_IN_SECTION, "body"),
        _whole(span.get("end"), _NOT_WHOLE_IN_SECTION, "end"),
        as_text(span.get("kind", span.get("section"))),
    )


def _read_structure(value: dict[str, Any], record: Record) -> None:
    record.metadata |= _typed(value, "metadata", _OBJECT) or {}
    record.patient_hash = _typed(value, "patient_hash", _TEXT) or ""
    record.several_codes = value.get("several_codes") is True
    record.set_code_scheme(value.get("code_scheme"))
    if questions := _objects(value, "question_form"):
        record.form = _form(json.dumps(questions))
    record.designated = _designated(value.get("designated_annotator"))
    if (sentences := _objects(value, "sentences")) is not None:
        record.sentences = [_sentence(span) for span in sentences]
    if isinstance(value.get("sections"), dict):
        record.metadata["sections"] = value["sections"]
    elif (sections := _objects(value, "sections")) is not None:
        record.sections = [_section(span) for span in sections]
    for annotation in _objects(value, "annotations") or ():
        record.annotations += _answers(annotation)


@remember()
def _form(written: str) -> Form:
    """Every record of an export has the same."""
    questions = validation.storable(json.loads(written))
    for question in questions:
        for key in ("name", "kind", "unit", "prompt"):
            _typed(question, key, _TEXT)
        _typed(question, "retired", _BOOLEAN)
        lists = [_typed(question, key, _LIST) or () for key in ("options", "terms")]
        is_whole = {"name", "kind"} <= question.keys() <= _QUESTION_KEYS and None not in question.values()
        if not is_whole or not all(isinstance(word, str) for words in lists for word in words):
            raise InputError(_('"question_form" is not as an export writes it.'))
    return Form.from_json(questions)


def _designated(given: Any) -> Designated | None:
    if given is None:
        return None
    if isinstance(given, dict):
        name, origin = given.get("annotator"), given.get("origin", "human")
        if isinstance(name, str) and name.strip() and origin in ("human", "model"):
            validation.check_name(name)
            return Designated(name.strip(), origin)
    raise InputError(
        _('"designated_annotator" must be an object such as {"annotator": "reader-1", "origin": "human"}.')
    )


def _answers(value: dict[str, Any]) -> Iterator[Answer]:
    def text(key: str) -> str:
        return as_text(_typed(value, key, _TEXT_OR_NUMBER))

    def answer(**given: Any) -> Answer:
        return Answer(
            annotator=text("annotator").strip(),
            origin=text("origin") or "human",
            state=text("state") or "submitted",
            adjudicated=bool(_typed(value, "adjudicated", _BOOLEAN)),
            sample=text("sample"),
            assisted=bool(_typed(value, "assisted", _BOOLEAN)),
            seconds=_typed(value, "seconds", _NUMBER) or 0,
            note=text("note"),
            extra={key: inner for key, inner in value.items() if key not in _ANSWER_KEYS},
            **given,
        )

    links = _typed(value, "links", _LINKS)
    answers = _typed(value, "answers", _OBJECT)
    has_another = links is not None or answers is not None
    if not has_another and "code" not in value:
        message = _('The annotation by "{annotator}" has neither "links" nor "code" nor "answers".')
        raise InputError(message.format(annotator=text("annotator")))
    if links is not None:
        yield answer(key="links", value=_links(links))
    if answers is not None:
        yield answer(key="answers", value=answers)
    if "code" in value and (not has_another or text("code")):
        others = [as_text(code) for code in _typed(value, "other_codes", _LIST) or ()]
        yield answer(key="code", value=text("code"), code_as_typed=text("code_as_typed"), other_codes=others)


def _links(pairs: list[Any]) -> list[Link]:
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise InputError(_(_LINKS.refusal).format(key="links"))
    return [
        (_whole(finding, _NOT_WHOLE_IN_LINK), _whole(conclusion, _NOT_WHOLE_IN_LINK))
        for finding, conclusion in pairs
    ]
