"""The objects of a JSON or JSONL file, one at a time, however large the file."""

import json
import math
import re
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from annotator.formats import limits
from annotator.formats.encodings import Encoding, open_text, read_lines
from classifier.errors import InputError
from classifier.translation import gettext as _

_LISTS = {"entry", "reports", "records", "data", "items", "results", "rows", "value", "documents"}
_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_BLOCK = 256 * 1024
# A value that ends or fails this close to the end of a block may go on in the next.
_NEAR_THE_END = 20


class Spelled(float):
    """A JSON number that remembers its spelling, because the code 471.3310 is not 471.331."""

    spelling: str

    def __str__(self) -> str:
        return self.spelling


class Value(NamedTuple):
    number: int
    value: Any
    fault: str = ""
    is_line: bool = False
    """Whether `number` counts lines, and not records."""


def too_deep() -> str:
    return _("The JSON is nested more than {limit} deep. Flatten it.").format(limit=limits.JSON_NESTING)


def _number(spelling: str) -> Spelled | None:
    number = Spelled(spelling)
    number.spelling = spelling
    return number if math.isfinite(number) else None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        for key, value in pairs:
            if result[key] != value:
                message = _('The key "{key}" comes twice with different values. Keep one.')
                raise InputError(message.format(key=key[:40]))
    return result


_DECODER = json.JSONDecoder(
    parse_float=_number, parse_constant=lambda _name: None, object_pairs_hook=_object, strict=False
)


def _explain(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return too_deep()
    if isinstance(error, json.JSONDecodeError):
        return _("This is not valid JSON: {cause}.").format(cause=error.msg.removesuffix(" at").lower())
    return str(error) if isinstance(error, InputError) else _("A number is too long. Put it in quotes.")


def json_values(file: IO[bytes], encoding: Encoding, *, by_line: bool) -> Iterator[Value]:
    """`by_line` is the file name's claim to be JSONL, which its first lines may overrule."""
    text = open_text(file, encoding)
    head = [line for line in text.read(limits.MB).split("\n", 50) if line.strip()]
    if not head:
        raise InputError(_("The file is empty."))
    first = head[0].strip()
    has_whole_lines = first.startswith("{") and first.endswith("}") and len(head) > 1
    opens_one_value = first == "{" or first.startswith("[")
    if has_whole_lines or (by_line and not opens_one_value):
        return _lines(read_lines(file, encoding))
    values = _Stream(open_text(file, encoding)).values()
    return (Value(number, value) for number, value in enumerate(values, 1))


def _lines(lines: Iterator[str]) -> Iterator[Value]:
    for number, line in enumerate(lines, 1):
        if line := line.strip().removesuffix(","):
            try:
                yield Value(number, _DECODER.decode(line), is_line=True)
            except (ValueError, RecursionError) as error:
                yield Value(number, None, _explain(error), is_line=True)


class _Stream:
    """Walks the outer list or object itself, and leaves each element to the standard decoder."""

    def __init__(self, text: IO[str]) -> None:
        self.text = text
        self.buffer = ""
        self.at = 0
        self.lines_dropped = 0

    def values(self) -> Iterator[Any]:
        while opening := self._peek():
            if opening == "[":
                yield from self._elements()
            elif opening == "{":
                yield from self._object_or_its_list()
            else:
                raise self._failure(_("This is not valid JSON: a list or an object is expected."), self.at)

    def _object_or_its_list(self) -> Iterator[Any]:
        pairs: list[tuple[str, Any]] = []
        wrapper = is_record = False
        for _member in self._members("}"):
            key = str(self._value())
            self._expect(":")
            if key in _LISTS and self._peek() == "[" and not is_record and self._objects_follow():
                wrapper = True
                yield from self._elements()
            else:
                value = self._value()
                pairs.append((key, value))
                if key == "text" and isinstance(value, str):
                    is_record = True
        if is_record or not wrapper:
            yield _object(pairs)

    def _objects_follow(self) -> bool:
        if len(self.buffer) - self.at < 1000:
            self._read_more()
        return self.buffer[self.at + 1 : self.at + 1000].lstrip().startswith("{")

    def _elements(self) -> Iterator[Any]:
        for _member in self._members("]"):
            yield self._value()

    def _members(self, closing: str) -> Iterator[None]:
        self.at += 1
        while self._peek() != closing:
            yield
            if self._peek() != closing:
                self._expect(",")
        self.at += 1

    def _expect(self, mark: str) -> None:
        if self._peek() != mark:
            reason = _('This is not valid JSON: "{mark}" is expected, or the file is cut short.')
            raise self._failure(reason.format(mark=mark), self.at)
        self.at += 1

    def _peek(self) -> str:
        while not (found := _NOT_SPACE.search(self.buffer, self.at)):
            self.at = len(self.buffer)
            if not self._read_more():
                return ""
        self.at = found.start()
        return found[0]

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self.buffer, self.at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self.buffer) - _NEAR_THE_END
                if not (cut and self._read_more()):
                    raise self._failure(_explain(error), error.pos) from None
            except (ValueError, RecursionError) as error:
                raise self._failure(_explain(error), self.at) from None
            else:
                if end < len(self.buffer) - _NEAR_THE_END or not self._read_more():
                    self.at = end
                    return value

    def _read_more(self) -> bool:
        pending = len(self.buffer) - self.at
        if pending > limits.DOCUMENT_BYTES:
            reason = _("One JSON value is larger than {limit}. Write a record a line (JSONL).")
            raise self._failure(reason.format(limit=limits.megabytes(limits.DOCUMENT_BYTES)), self.at)
        if more := self.text.read(max(_BLOCK, pending)):
            self.lines_dropped += self.buffer.count("\n", 0, self.at)
            self.buffer, self.at = self.buffer[self.at :] + more, 0
        return bool(more)

    def _failure(self, reason: str, position: int) -> InputError:
        line = self.lines_dropped + self.buffer.count("\n", 0, position) + 1
        stopped = _("Reading stopped at line {number}.").format(number=line)
        return InputError(f"{stopped} {reason}")
