"""What every record must satisfy before it is stored, whichever reader or caller made it."""

import json
import re
from collections.abc import Callable
from itertools import chain
from typing import Any

from annotator.formats import limits
from annotator.formats.record import Answer, Record
from classifier.codes.suggestion import CodeSuggestion
from classifier.document import CONCLUSION, LINKABLE, Sentence
from classifier.errors import InputError
from classifier.text import LANGUAGES, SECTION_KINDS
from classifier.text.words import fold_accents

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_LANGUAGE_NAMES = {
    "en": "eng english inglese ingles anglais englisch",
    "it": "ita italian italiano italien italienisch",
    "es": "spa esp spanish espanol castellano spagnolo espagnol spanisch",
    "fr": "fra fre french francais francese frances franzosisch",
    "de": "deu ger german deutsch tedesco aleman allemand",
}
_LANGUAGE_CODES = {name: code for code, names in _LANGUAGE_NAMES.items() for name in names.split()}
_MOST_SECONDS = 10**9
_STATES = ("submitted", "draft", "skipped")


def _are_links(value: Any, width: int = 2) -> bool:
    """With a width of 3, each link is followed by its probability."""
    return isinstance(value, list) and all(
        isinstance(link, list)
        and len(link) == width
        and all(type(end) is int for end in link[:2])
        and all(isinstance(rest, int | float) for rest in link[2:])
        for link in value
    )


def _is_independent_answer(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and value.get("state") in _STATES
        and _are_links(value.get("links"))
        and isinstance(value.get("code"), str)
    )


def _is_suggestion(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if value.keys() <= {"links", "probabilities"}:
        return _are_links(value.get("links", [])) and _are_links(value.get("probabilities", []), 3)
    try:
        return "links" not in value and isinstance(CodeSuggestion.from_json(value).code, str)
    except (AttributeError, KeyError, TypeError, ValueError):
        return False


EXTRA_KEYS: dict[str, Callable[[Any], bool]] = {
    "practice": lambda value: isinstance(value, bool),
    "blind": lambda value: isinstance(value, bool),
    "held_out": lambda value: isinstance(value, bool),
    "skip_reason": lambda value: isinstance(value, str) and len(value) <= 200,
    "guideline_version": lambda value: type(value) is int and 0 < value < 10**6,
    "independent": _is_independent_answer,
    "suggested": _is_suggestion,
}
"""What an export adds to an annotation, each with the test of its shape."""


def storable(value: Any) -> Any:
    """Databases refuse NUL and half a surrogate pair. One character stands for each, so offsets hold."""
    if isinstance(value, str):
        if value.isascii() and "\0" not in value:
            return value
        return _UNSTORABLE.sub(lambda found: " " if found[0] == "\0" else "\ufffd", value)
    if isinstance(value, dict):
        return {storable(key): storable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [storable(inner) for inner in value]
    return value


def check_record(record: Record) -> list[str]:
    """Tidy the record in place and return warnings. Raises InputError if it cannot be stored."""
    if len(record.text) > limits.REPORT_CHARACTERS:
        raise InputError(
            f"The text has {len(record.text):,} characters; the limit for one report is "
            f"{limits.REPORT_CHARACTERS:,}. If it is several reports, part them."
        )
    record.text, record.id = storable(record.text), storable(record.id).strip()
    record.patient = storable(record.patient)
    if not _LETTER_OR_DIGIT.search(record.text):
        raise InputError("There is no report text.")
    if len(record.id) > limits.ID_CHARACTERS or "\n" in record.id:
        raise InputError(
            f"The identifier has a line break or over {limits.ID_CHARACTERS} characters. Check the columns."
        )
    if record.metadata:
        record.metadata = storable(record.metadata)
        if len(json.dumps(record.metadata, ensure_ascii=False)) > limits.METADATA_CHARACTERS:
            raise InputError(f"The metadata exceed {limits.METADATA_CHARACTERS:,} characters. Drop a column.")
    if record.patient_hash and not re.fullmatch(r"[0-9a-f]{1,32}", record.patient_hash):
        raise InputError('"patient_hash" is not one from an export. Give a patient number as "patient_id".')
    _check_split(record)
    warnings = [warning for answer in record.annotations for warning in _check_answer(answer)]
    return warnings + _check_language(record)


def _check_language(record: Record) -> list[str]:
    if not record.language or record.language in LANGUAGES:
        return []
    given = storable(record.language)
    name = re.split(r"[-_ ]", fold_accents(given.strip().lower()))[0]
    record.language = name if name in LANGUAGES else _LANGUAGE_CODES.get(name, "")
    if record.language:
        return []
    record.metadata.setdefault("language_as_typed", given[:40])
    return [f'The language "{given[:40]}" is not one of {", ".join(LANGUAGES)}. The nearest one was used.']


def _check_split(record: Record) -> None:
    length, before = len(record.text), 0
    for number, (start, end, section) in enumerate(record.sentences or ()):
        if not before <= start < end <= length:
            raise InputError(
                f"Sentence {number} runs from {start} to {end}, but sentences must be in order, must not "
                f"overlap and must lie within the text's {length} code points."
            )
        if section not in LINKABLE:
            raise InputError(f'Sentence {number} is in "{section[:40]}"; use one of: {", ".join(LINKABLE)}.')
        before = end
    before = 0
    for number, (start, body, end, kind) in enumerate(record.sections or ()):
        if not before <= start <= body <= end <= length:
            raise InputError(f"Section {number} overlaps another or lies outside the text.")
        if kind not in SECTION_KINDS:
            raise InputError(f'Section {number} is a "{kind[:40]}"; use one of: {", ".join(SECTION_KINDS)}.')
        before = end


def check_name(name: str) -> None:
    if len(name) > limits.NAME_CHARACTERS or not name.isprintable():
        raise InputError(
            f"An annotator's or sample's name must be one line of at most {limits.NAME_CHARACTERS} characters."
        )


def _check_answer(answer: Answer) -> list[str]:
    check_name(answer.annotator)
    check_name(answer.sample)
    if answer.origin not in ("human", "model"):
        raise InputError(f'The origin of an annotation is "human" or "model", not "{answer.origin[:40]}".')
    if answer.state not in _STATES:
        raise InputError(f'The state "{answer.state[:40]}" is not one of: {", ".join(_STATES)}.')
    if not 0 <= answer.seconds < _MOST_SECONDS:
        raise InputError('"seconds" is negative or far too large.')
    for name in ("value", "note", "code_as_typed", "other_codes", "extra"):
        if value := getattr(answer, name):
            setattr(answer, name, storable(value))
    if not answer.extra:
        return []
    unknown = [key for key in answer.extra if key not in EXTRA_KEYS]
    answer.extra = {
        key: value for key, value in answer.extra.items() if key in EXTRA_KEYS and value is not None
    }
    for key, value in answer.extra.items():
        if not EXTRA_KEYS[key](value):
            raise InputError(
                f'"{key}" of the annotation by "{answer.annotator}" is not as an export writes it.'
            )
    return [f"These keys of an annotation were not stored: {', '.join(unknown)[:200]}."] if unknown else []


def check_pairs(pairs: int) -> None:
    if pairs > limits.SENTENCE_PAIRS:
        raise InputError(
            f"The report has {pairs:,} pairs of a finding and a conclusion; the limit is "
            f"{limits.SENTENCE_PAIRS:,}. If it is several reports, part them."
        )


def check_links(answer: Answer, sentences: list[Sentence]) -> None:
    earlier = [answer.extra.get(key, {}).get("links", ()) for key in ("independent", "suggested")]
    for finding, conclusion in chain(answer.links or (), *earlier):
        if not (0 <= finding < len(sentences) and 0 <= conclusion < len(sentences)):
            fault = f"names a sentence that is not there (there are {len(sentences)}, counted from 0)"
        elif sentences[finding].section == CONCLUSION or sentences[conclusion].section != CONCLUSION:
            fault = "does not lead from a finding to a conclusion"
        else:
            continue
        raise InputError(f'The link [{finding}, {conclusion}] by "{answer.annotator}" {fault}.')
