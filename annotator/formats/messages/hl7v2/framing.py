"""Cutting a file into messages and segments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO

from annotator.formats import limits
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

# The second form lets through a tilde that a word processor has changed, as in the French guides.
MESSAGE_START = re.compile(r"(?:MSH|FHS|BHS)(?:[^\w\s][^\w\s]{4,5}(?=\w|[^\w\s])|\|\^[^|\s]{3,5}\|)")
_RUN_ON_MESSAGE = re.compile(r"(?<=.)(?=MSH\|\^~\\&#?\|)")
_SEGMENT_NAME = re.compile(r"[A-Z][A-Z0-9]{2}")
_AFTER_TEXT = re.compile(
    r"OBX|NTE|ADD|DSC|OBR|ORC|PID|PD1|PV[12]|NK1|TXA|PRT|TQ[12]|SPM|SAC|CTI|CTD|FT1|DG1|AL1|IN[123]|GT1|IPC|TCD|SID"
    r"|ROL|CON|PR1|MSA|ERR|[BF][HT]S|Z.."
)
_TEXT_FIELDS = {"OBX": 5, "NTE": 3, "ADD": 1}
_STATUS_FIELD = 11
_FRAMING = "\x0b\x1c\x1a\r\n\ufeff"

_STRAY_LINE = gettext_noop("A line that is no HL7 segment was left out. Check that the text is whole.")
_CUT_SHORT = gettext_noop("The file ends in the middle of an observation. Check that the text is whole.")


@dataclass
class RawMessage:
    number: int
    """Its place in the file."""
    segments: list[str]
    warnings: list[str] = field(default_factory=list)
    lacks_start: bool = False
    """Whether it continues a message that is not in the file."""

    @cached_property
    def context(self) -> dict[str, str]:
        """The last segment of each name."""
        return {segment[:3]: segment for segment in self.segments}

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
        check_size(self.size)
        bar = self.bar
        name = (_AFTER_TEXT if self.in_text else _SEGMENT_NAME).match(line)
        if name and line[3:4] == bar:
            self.pieces.append([line])
            self.in_text = self._ends_in_text(name[0], line)
        elif line in ("ADD", "DSC"):
            self.in_text = False
        elif self.in_text and f"OBX{bar}" not in line:
            self.pieces[-1].append(f"\n{line}")
            self.in_text = self._goes_on(line)
        elif line.strip() and not _SEGMENT_NAME.fullmatch(line):
            self.has_stray_line = True

    def _ends_in_text(self, name: str, line: str) -> bool:
        if name not in _TEXT_FIELDS:
            return False
        place = _TEXT_FIELDS[name]
        fields = line.split(self.bar, place)
        return len(fields) > place and self._goes_on(fields[place])

    def _goes_on(self, text: str) -> bool:
        """A single bar may be part of the text, but empty fields come only after it."""
        return self.bar * 2 not in text

    def message(self) -> RawMessage:
        segments = ["".join(pieces) for pieces in self.pieces]
        return RawMessage(self.number, segments, [_(_STRAY_LINE)] if self.has_stray_line else [])


def check_size(size: int) -> None:
    if size >= limits.DOCUMENT_BYTES:
        message = _("A message is larger than {size}.")
        raise InputError(message.format(size=limits.megabytes(limits.DOCUMENT_BYTES)))


def raw_messages(text: IO[str]) -> Iterator[RawMessage]:
    lines, number, is_ended = None, 0, True
    while read := text.readline(limits.DOCUMENT_BYTES):
        check_size(len(read))
        is_ended = read[-1] in _FRAMING
        # Files that were joined end to end may have no line break at the seam.
        pieces = _RUN_ON_MESSAGE.split(read) if "MSH|" in read else [read]
        for piece in pieces:
            line = piece.removeprefix("ï»¿").strip(_FRAMING)
            if line.startswith("MSH") and MESSAGE_START.match(line):
                if lines:
                    yield lines.message()
                number += 1
                lines = _Lines(number, line)
            elif lines and line:
                lines.add(line)
    if not lines:
        raise InputError(_("It holds no HL7 message: no line starts with MSH."))
    last = lines.message()
    if not is_ended and _lacks_last_status(last):
        last.warnings.append(_(_CUT_SHORT))
    yield last


def _lacks_last_status(message: RawMessage) -> bool:
    """Some senders give no observation a status, so it counts only where the others have one."""
    *others, last = message.segments
    if not last.startswith("OBX") or last.count(message.bar) >= _STATUS_FIELD:
        return False
    return all(segment.count(message.bar) >= _STATUS_FIELD for segment in others if segment.startswith("OBX"))
