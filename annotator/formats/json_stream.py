"""The objects of a JSON or JSONL file, one at a time, however large the file."""

import json
import math
import re
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from annotator.formats import limits
from annotator.formats.encodings import Encoding, open_text, read_lines
from classifier.errors import InputError

_LISTS = {"entry", "reports", "records", "data", "items", "results", "rows", "value", "documents"}
_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_BLOCK = 256 * 1024
TOO_DEEP = f"The JSON is nested more than {limits.JSON_NESTING} deep. Flatten it."


class Spelled(float):
    """A JSON number that remembers its spelling, because the code 471.3310 is not 471.331."""

    spelling: str

    def __str__(self) -> str:
        return self.spelling


class Value(NamedTuple):
    place: str
    number: int
    value: Any
    fault: str = ""


def _number(spelling: str) -> Spelled | None:
    number = Spelled(spelling)
    number.spelling = spelling
    return number if math.isfinite(number) else None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        for key, value in pairs:
            if result[key] != value:
                raise InputError(f'The key "{key[:40]}" comes twice with different values. Keep one.')
    return result


_DECODER = json.JSONDecoder(
    parse_float=_number, parse_constant=lambda _: None, object_pairs_hook=_object, strict=False
)


def _explain(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if isinstance(error, json.JSONDecodeError):
        return f"This is not valid JSON: {error.msg.removesuffix(' at').lower()}."
    return str(error) if isinstance(error, InputError) else "A number is too long. Put it in quotes."


def json_values(file: IO[bytes], encoding: Encoding, *, by_line: bool) -> Iterator[Value]:
    """`by_line` is the file name's claim to be JSONL, which its first lines may overrule."""
    text = open_text(file, encoding)
    head = [line for line in text.read(limits.MB).split("\n", 50) if line.strip()]
    if not head:
        raise InputError("The file is empty.")
    opens = head[0].strip()
    whole_lines = opens.startswith("{") and opens.endswith("}") and len(head) > 1
    if whole_lines or (by_line and opens != "{" and not opens.startswith("[")):
        return _lines(read_lines(file, encoding))
    values = _Stream(open_text(file, encoding)).values()
    return (Value(f"record {number}", number, value) for number, value in enumerate(values, 1))


def _lines(lines: Iterator[str]) -> Iterator[Value]:
    for number, line in enumerate(lines, 1):
        if line := line.strip().removesuffix(","):
            try:
                yield Value(f"line {number}", number, _DECODER.decode(line))
            except (ValueError, RecursionError) as error:
                yield Value(f"line {number}", number, None, _explain(error))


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
                raise self._failure("This is not valid JSON: a list or an object is expected.", self.at)

    def _object_or_its_list(self) -> Iterator[Any]:
        pairs: list[tuple[str, Any]] = []
        wrapper = is_record = False
        for _ in self._members("}"):
            key = str(self._value())
            self._expect(":")
            if key in _LISTS and self._peek() == "[" and not is_record and self._objects_follow():
                wrapper = True
                yield from self._elements()
            else:
                pairs.append((key, self._value()))
                is_record |= key == "text" and isinstance(pairs[-1][1], str)
        if is_record or not wrapper:
            yield _object(pairs)

    def _objects_follow(self) -> bool:
        if len(self.buffer) - self.at < 1000:
            self._read_more()
        return self.buffer[self.at + 1 : self.at + 1000].lstrip().startswith("{")

    def _elements(self) -> Iterator[Any]:
        for _ in self._members("]"):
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
            raise self._failure(
                f'This is not valid JSON: "{mark}" is expected, or the file is cut short.', self.at
            )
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
                cut = error.msg.startswith("Unterminated") or error.pos > len(self.buffer) - 20
                if not (cut and self._read_more()):
                    raise self._failure(_explain(error), error.pos) from None
            except (ValueError, RecursionError) as error:
                raise self._failure(_explain(error), self.at) from None
            else:
                # A number at the very end may go on in the next block.
                if end < len(self.buffer) - 20 or not self._read_more():
                    self.at = end
                    return value

    def _read_more(self) -> bool:
        pending = len(self.buffer) - self.at
        if pending > limits.DOCUMENT_BYTES:
            size = limits.megabytes(limits.DOCUMENT_BYTES)
            raise self._failure(
                f"One JSON value is larger than {size}. Write a record a line (JSONL).", self.at
            )
        if more := self.text.read(max(_BLOCK, pending)):
            self.lines_dropped += self.buffer.count("\n", 0, self.at)
            self.buffer, self.at = self.buffer[self.at :] + more, 0
        return bool(more)

    def _failure(self, reason: str, position: int) -> InputError:
        line = self.lines_dropped + self.buffer.count("\n", 0, position) + 1
        return InputError(f"Reading stopped at line {line}. {reason}")
