"""Cutting a file into messages and segments, and joining those that were sent in pieces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

from annotator.formats import limits
from classifier.errors import InputError

# The second form lets through a tilde that a word processor has changed, as in the French guides.
MESSAGE_START = re.compile(r"(?:MSH|FHS|BHS)(?:[^\w\s][^\w\s]{4,5}(?=\w|[^\w\s])|\|\^[^|\s]{3,5}\|)")
_RUN_ON_MESSAGE = re.compile(r"(?<=.)(?=MSH\|\^~\\&#?\|)")
_SEGMENT_NAME = re.compile(r"[A-Z][A-Z0-9]{2}")
_AFTER_TEXT = re.compile(
    r"OBX|NTE|ADD|DSC|OBR|ORC|PID|PD1|PV[12]|NK1|TXA|PRT|TQ[12]|SPM|SAC|CTI|CTD|FT1|DG1|AL1|IN[123]|GT1|IPC|TCD|SID"
    r"|ROL|CON|PR1|MSA|ERR|[BF][HT]S|Z.."
)
_TEXT_FIELDS = {"OBX": 5, "NTE": 3, "ADD": 1}
_FRAMING = "\x0b\x1c\x1a\r\n\ufeff"
# What a continuation may say again before it goes on, and the fields that tell whether it is the same.
_REPEATED = {"PID": slice(2, 4), "ORC": slice(2, 4), "OBR": slice(2, 4), "TXA": slice(12, 13)}

_STRAY_LINE = "A line that is no HL7 segment was left out. Check that the text is whole."
_NO_CONTINUATION = (
    "The message is continued in another (DSC), which is not in this file. Check that the text is whole."
)
_CUT_SHORT = "The file ends in the middle of an observation. Check that the text is whole."


@dataclass
class RawMessage:
    number: int
    """Its place in the file."""
    segments: list[str]
    warnings: list[str] = field(default_factory=list)
    lacks_start: bool = False
    """Whether it continues a message that is not in the file."""

    @property
    def bar(self) -> str:
        return self.segments[0][3]

    @property
    def size(self) -> int:
        return sum(map(len, self.segments))

    def header_field(self, number: int) -> str:
        fields = self.segments[0].split(self.bar)
        return fields[number - 1].strip() if number <= len(fields) else ""


class _Lines:
    """A message's lines as they arrive. One segment may be spread over very many."""

    def __init__(self, number: int, header: str) -> None:
        self.number = number
        self.bar = header[3]
        self.pieces = [[header]]
        self.size = len(header)
        self.has_stray_line = False
        # Whether the last segment broke off inside its text, at a line break that the sender did not escape.
        self.in_text = False

    def add(self, line: str) -> None:
        self.size += len(line)
        _check_size(self.size)
        bar = self.bar
        name = (_AFTER_TEXT if self.in_text else _SEGMENT_NAME).match(line)
        if name and line[3:4] == bar:
            self.pieces.append([line])
            place = _TEXT_FIELDS.get(name[0], 0)
            text = line.split(bar, place)[place:] if place else []
            self.in_text = bool(text) and self._goes_on(text[0])
        elif line in ("ADD", "DSC"):
            self.in_text = False
        elif self.in_text and f"OBX{bar}" not in line:
            self.pieces[-1].append(f"\n{line}")
            self.in_text = self._goes_on(line)
        elif line.strip() and not _SEGMENT_NAME.fullmatch(line):
            self.has_stray_line = True

    def _goes_on(self, text: str) -> bool:
        """A single bar may be part of the text, but empty fields come only after it."""
        return self.bar * 2 not in text

    def message(self) -> RawMessage:
        segments = ["".join(pieces) for pieces in self.pieces]
        return RawMessage(self.number, segments, [_STRAY_LINE] * self.has_stray_line)


def _check_size(size: int) -> None:
    if size >= limits.DOCUMENT_BYTES:
        raise InputError(f"A message is larger than {limits.megabytes(limits.DOCUMENT_BYTES)}.")


def _fragments(text: IO[str]) -> Iterator[RawMessage]:
    lines, number, is_ended = None, 0, True
    while read := text.readline(limits.DOCUMENT_BYTES):
        _check_size(len(read))
        is_ended = read[-1] in _FRAMING
        # Files that were joined end to end may have no line break at the seam.
        for piece in _RUN_ON_MESSAGE.split(read) if "MSH|" in read else [read]:
            line = piece.removeprefix("ï»¿").strip(_FRAMING)
            if line.startswith("MSH") and MESSAGE_START.match(line):
                if lines:
                    yield lines.message()
                number += 1
                lines = _Lines(number, line)
            elif lines and line:
                lines.add(line)
    if not lines:
        raise InputError("It holds no HL7 message: no line starts with MSH.")
    last = lines.message()
    if not is_ended and _lacks_last_status(last):
        last.warnings.append(_CUT_SHORT)
    yield last


def _lacks_last_status(message: RawMessage) -> bool:
    """Some senders give no observation a status, so it counts only where the others have one."""
    *others, last = message.segments
    if not last.startswith("OBX") or last.count(message.bar) >= 11:
        return False
    return all(segment.count(message.bar) >= 11 for segment in others if segment.startswith("OBX"))


def _pointer(message: RawMessage) -> str:
    """What names the next piece, in a DSC segment at the end."""
    name, *fields = message.segments[-1].split(message.bar, 3)
    # An interactive continuation only offers more answers to a query.
    return fields[0].strip() if name == "DSC" and fields[1:2] != ["I"] else ""


class _Continuations:
    """Pieces of messages that wait for the rest, which may come later in the file or earlier."""

    def __init__(self) -> None:
        self.starts: dict[str, RawMessage] = {}
        self.rests: dict[str, RawMessage] = {}
        self.sizes: dict[int, int] = {}
        self.size = 0

    def add(self, message: RawMessage) -> Iterator[RawMessage]:
        continues, size = message.header_field(14), message.size
        if continues in self.starts:
            start = self.starts.pop(continues)
            size += self._release(start)
            message = _joined(start, message)
        elif continues and not any(segment.startswith(("OBR", "TXA")) for segment in message.segments):
            message.lacks_start = True
            yield from self._hold(self.rests, continues, message, size)
            return
        while (pointer := _pointer(message)) in self.rests:
            rest = self.rests.pop(pointer)
            size += self._release(rest)
            message = _joined(message, rest)
        if pointer:
            yield from self._hold(self.starts, pointer, message, size)
        else:
            yield message

    def _hold(
        self, waiting: dict[str, RawMessage], key: str, message: RawMessage, size: int
    ) -> Iterator[RawMessage]:
        _check_size(size)
        if self.size + size > limits.DOCUMENT_BYTES:
            yield from self.give_up()
        if key in waiting:
            self._release(waiting[key])
            yield _unfinished(waiting[key])
        waiting[key] = message
        self.sizes[message.number] = size
        self.size += size

    def _release(self, message: RawMessage) -> int:
        size = self.sizes.pop(message.number)
        self.size -= size
        return size

    def give_up(self) -> Iterator[RawMessage]:
        for waiting in (self.starts, self.rests):
            for message in waiting.values():
                self._release(message)
                yield _unfinished(message)
            waiting.clear()


def _unfinished(message: RawMessage) -> RawMessage:
    message.warnings.append(_NO_CONTINUATION)
    return message


def _joined(start: RawMessage, rest: RawMessage) -> RawMessage:
    start.segments.pop()
    start.warnings += rest.warnings
    own = 1
    while own < len(rest.segments) and _is_said_again(rest.segments[own], start):
        own += 1
    start.segments += rest.segments[own:]
    return start


def _is_said_again(segment: str, start: RawMessage) -> bool:
    name = segment[:3]
    if name not in _REPEATED:
        return name in ("SFT", "EVN", "PD1", "PV1", "PV2")
    before = next((other for other in reversed(start.segments) if other.startswith(name)), "")
    return before.split(start.bar)[_REPEATED[name]] == segment.split(start.bar)[_REPEATED[name]]


def _with_additions(message: RawMessage) -> RawMessage:
    """An ADD segment carries on the one before it, in the middle of a word if need be."""
    pieces: list[list[str]] = []
    for segment in message.segments:
        if segment.startswith("ADD"):
            pieces[-1].append(segment[4:])
        else:
            pieces.append([segment])
    message.segments = ["".join(segment) for segment in pieces]
    return message


def raw_messages(text: IO[str]) -> Iterator[RawMessage]:
    continuations = _Continuations()
    for fragment in _fragments(text):
        yield from map(_with_additions, continuations.add(fragment))
    yield from map(_with_additions, continuations.give_up())
