"""HL7 v2 result messages (ORU), any number to a file."""

import base64
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO

import hl7

from annotator.formats import limits
from annotator.formats.columns import opening_kind
from annotator.formats.dates import moment, plain_date
from annotator.formats.documents import without_markup
from annotator.formats.encodings import Encoding, decode, decode_western, find_encoding, open_text
from annotator.formats.messages.attachments import attachment_text, fuller_report
from annotator.formats.options import Reading
from annotator.formats.privacy import Patient
from annotator.formats.record import Item, Notice, Record, Rejected, Version
from annotator.formats.versions import read_status
from classifier.errors import InputError

MESSAGE_START = re.compile(r"(?:MSH|FHS|BHS)[^\w\s][^\w\s]{4,5}(?=\w|[^\w\s])")
_SEGMENT_NAME = re.compile(r"[A-Z][A-Z0-9]{2}")
_TEXT_FIELDS = {"OBX": 5, "NTE": 3}
_STRAY = "Z00"
_FRAMING = "\x0b\x1c\x1a\r\n\ufeff"
_CHARACTER_SETS = {
    **{f"8859/{part}": f"iso8859-{part}" for part in (2, 3, 4, 5, 6, 7, 8, 9, 15)},
    "GB 18030-2000": "gb18030",
    "KS X 1001": "euc-kr",
    "BIG-5": "big5",
    "ISO IR87": "iso2022-jp",
}
# The suffixes of OBX-3 that name a narrative report's parts, and the LOINC codes for the same.
_HEADERS = {
    "IMP": "IMPRESSION",
    "19005-8": "IMPRESSION",
    "REC": "RECOMMENDATION",
    "18783-1": "RECOMMENDATION",
    "ADT": "ADDENDUM",
    "TCM": "TECHNOLOGIST COMMENT",
    "59776-5": "FINDINGS",
    "18782-3": "FINDINGS",
}
_FINDING_CODES = ("SCT", "SNM", "SNM3", "SRT", "RADLEX")
_CODED = ("CE", "CWE", "CNE", "CF")
_TEXTUAL = ("TX", "FT", "ST", "")
_DECODERS: dict[str, Callable[[str], bytes]] = {"base64": base64.b64decode, "hex": bytes.fromhex}
_UID = re.compile(r"\d+(\.\d+){4,}")


class _Message:
    def __init__(self, text: str, encoding: str) -> None:
        try:
            parsed = hl7.parse(text)
        except (hl7.ParseException, AssertionError, IndexError, ValueError):
            raise InputError("The MSH segment is damaged. Export the message again.") from None
        self.segments = [[str(value) for value in segment] for segment in parsed]
        _, self.bar, self.repeat, self.caret, self.ampersand = parsed.separators
        self.escape = parsed.esc
        self.encoding = encoding
        mark = re.escape(self.escape)
        self.escapes = re.compile(
            rf"{mark}([FSTREHNP]|X(?:[0-9A-Fa-f]{{2}})+|[CM][0-9A-Fa-f]{{4,6}}|Z\w{{1,20}}"
            rf"|\.(?:br|sp|fi|nf|in|ti|sk|ce) ?[+-]?\d{{0,3}}){mark}"
        )

    def part(self, segment: list[str], number: int, component: int = 1) -> str:
        """A component of a field's first repetition."""
        components = _at(segment, number).split(self.repeat)[0].split(self.caret)
        return self.unescape(_at(components, component - 1).split(self.ampersand)[0]).strip()

    def unescape(self, text: str) -> str:
        """The library's own drops what follows a stray backslash, and logs the text."""
        return self.escapes.sub(self._unescaped, text) if self.escape in text else text

    def _unescaped(self, match: re.Match[str]) -> str:
        code = match[1]
        if code[0] == "X":
            return decode(bytes.fromhex(code[1:]).replace(b"\0", b""), self.encoding)[0]
        if code.startswith(".sp"):
            return "\n\n"
        plain = {"F": self.bar, "S": self.caret, "T": self.ampersand, "R": self.repeat, "E": self.escape}
        return (plain | {"P": "#", ".br": "\n", ".ce": "\n", ".sk": " "}).get(code[:3], "")


def _at(values: list[str], index: int) -> str:
    value = values[index] if index < len(values) else ""
    return "" if value == '""' else value


@dataclass
class _Order:
    """An OBR segment with the patient before it and the observations after it."""

    pid: list[str]
    orc: list[str]
    obr: list[str]
    observations: list[list[str]] = field(default_factory=list)
    notes: list[list[str]] = field(default_factory=list)


def hl7_records(file: IO[bytes], name: str, reading: Reading) -> Iterator[Item]:
    file.seek(0)
    wide = b"\0" in file.read(16)
    # Each message names its own character set, so the file is cut up before it is decoded.
    outer = find_encoding(file, reading.options.encoding) if wide else Encoding("latin-1")
    for number, segments in enumerate(_messages(open_text(file, outer)), 1):
        where = f"{name}, message {number}"
        text = "\r".join(segments)
        try:
            encoding, doubt = "", ""
            if not wide:
                declared = _at(segments[0].split(text[3]), 17).split(text[5])[0].strip().upper()
                encoding = reading.options.encoding or _CHARACTER_SETS.get(declared, "")
                data = text.encode("latin-1")
                western = declared == "8859/1" and not encoding
                text, doubt = (decode_western(data), "") if western else decode(data, encoding)
            yield from _read_message(_Message(text, encoding), where, f"{name}:{number}")
            if doubt:
                yield Notice(where, doubt)
        except InputError as error:
            yield Rejected(where, str(error))


@dataclass
class _Segments:
    """A message's segments as they arrive. One may be spread over very many lines."""

    parts: list[list[str]]
    bar: str
    # Whether the last segment broke off inside its text, at a line break that the sender did not escape.
    in_text: bool = False

    def add(self, line: str) -> None:
        if _SEGMENT_NAME.match(line) and line[3:4] == self.bar:
            if line.startswith("ADD"):
                self.parts[-1].append(line[4:])
            else:
                self.parts.append([line])
            self.in_text = line.count(self.bar) == _TEXT_FIELDS.get(line[:3])
        elif self.in_text and f"OBX{self.bar}" not in line:
            self.parts[-1].append(f"\n{line}")
            self.in_text = self.bar not in line
        elif line.strip() and not _SEGMENT_NAME.fullmatch(line):
            self.parts.append([_STRAY + self.bar])

    def whole(self) -> list[str]:
        return ["".join(parts) for parts in self.parts]


def _messages(text: IO[str]) -> Iterator[list[str]]:
    segments, size = None, 0
    while line := text.readline(limits.DOCUMENT_BYTES):
        size += len(line)
        if size >= limits.DOCUMENT_BYTES:
            raise InputError(f"A message is larger than {limits.megabytes(limits.DOCUMENT_BYTES)}.")
        line = line.removeprefix("ï»¿").strip(_FRAMING)
        if line.startswith("MSH") and MESSAGE_START.match(line):
            if segments:
                yield segments.whole()
            segments, size = _Segments([[line]], line[3]), 0
        elif segments and line:
            segments.add(line)
    if not segments:
        raise InputError("It holds no HL7 message: no line starts with MSH.")
    yield segments.whole()


def _read_message(message: _Message, where: str, fallback_id: str) -> Iterator[Item]:
    msh = message.segments[0]
    kind = message.part(msh, 9)
    if kind not in ("ORU", "ORF", "OUL", "MDM"):
        raise InputError(f'The message is of the type "{kind[:10]}", not a result (ORU).')
    orders: list[_Order] = []
    latest: dict[str, list[str]] = {"PID": [], "ORC": []}
    for segment in message.segments:
        if segment[0] in latest:
            latest[segment[0]] = segment
        elif segment[0] == "OBR" or (segment[0] == "OBX" and not orders):
            orders.append(_Order(latest["PID"], latest["ORC"], segment if segment[0] == "OBR" else []))
        if segment[0] == "OBX":
            orders[-1].observations.append(segment)
        elif segment[0] == "NTE" and orders and orders[-1].pid is latest["PID"]:
            orders[-1].notes.append(segment)
    if any(segment[0] == _STRAY for segment in message.segments):
        yield Notice(where, "A line that is no HL7 segment was left out. Check that the text is whole.")
    if not orders:
        raise InputError("There is no report text: the message has no OBR or OBX segment.")
    for number, order in enumerate(orders, 1):
        suffix = f", order {number}" if len(orders) > 1 else ""
        yield from _read_order(message, order, where + suffix, fallback_id + suffix)


def _read_order(message: _Message, order: _Order, where: str, fallback_id: str) -> Iterator[Item]:
    part, obr, msh = message.part, order.obr, message.segments[0]
    faults: list[str] = []
    text = _text(message, order, faults)
    if faults and not text:
        yield Rejected(where, f"There is no report text. {faults[0]}")
        return
    statuses = {read_status(part(obx, 11)) for obx in order.observations}
    status = part(obr, 25) or next((part(obx, 11) for obx in order.observations), "")
    stage = "withdrawn" if statuses == {"withdrawn"} else read_status(status)
    # In table 0123, A is "some results available"; radiology systems use it for an addendum.
    if status == "A" and "preliminary" not in statuses:
        stage = "addendum"
    patient = _patient(message, order.pid)
    # OBR-18 is the accession number only where IHE's profile is followed; elsewhere it is anything.
    identifier = part(obr, 3) or part(order.orc, 3) or part(obr, 18) or part(obr, 2)
    issued = part(obr, 22) or part(msh, 7)
    metadata = {"exam": part(obr, 4, 2) or part(obr, 4), "modality": part(obr, 24), "status": stage or status}
    yield Record(
        patient.mask(text),
        identifier or fallback_id,
        date=next(filter(None, map(plain_date, (part(obr, 7), part(obr, 6), issued))), None),
        metadata={key: value for key, value in metadata.items() if value},
        patient=next(iter(patient.numbers), ""),
        where=where,
        id_is_made_up=not identifier,
        version=Version(stage, moment(issued), subject=f"HL7 {part(obr, 4)}"),
    )
    yield from (Notice(where, f"{fault} The rest of the report was imported.") for fault in faults[:1])


def _patient(message: _Message, pid: list[str]) -> Patient:
    def repetitions(*numbers: int) -> list[list[str]]:
        found = [value for number in numbers for value in _at(pid, number).split(message.repeat) if value]
        return [[message.unescape(part) for part in value.split(message.caret)] for value in found]

    return Patient(
        names=[name[:3] for name in repetitions(5, 9)],
        numbers=[number[0] for number in repetitions(3, 2, 4, 18, 19) if number[0]],
        born=plain_date(message.part(pid, 7)),
    )


def _text(message: _Message, order: _Order, faults: list[str]) -> str:
    current = [obx for obx in order.observations if message.part(obx, 11) not in ("D", "W")]
    # An attachment beside text is the same report again, unless the text is only a pointer to it.
    text = _narrative(message, current)
    if len(text) < 80:
        attached = "\n\n".join(filter(None, (_attachment(message, obx, faults) for obx in current)))
        text = fuller_report(text, attached).text
    notes = "\n".join(_lines(message, _at(nte, 3)) for nte in order.notes).strip()
    return (
        f"{text}\n\nNOTE: {notes}"
        if text and notes and not opening_kind(notes)
        else f"{text}\n\n{notes}".strip()
    )


def _lines(message: _Message, value: str) -> str:
    # Before version 2.3 a component separator ended each line of formatted text.
    value = value.replace(f"{message.caret}{message.escape}.", f"{message.escape}.")
    return "\n".join(message.unescape(line) for line in value.split(message.repeat))


def _narrative(message: _Message, observations: list[list[str]]) -> str:
    runs: list[tuple[str, list[str]]] = []
    for obx in observations:
        if (value := _value(message, obx)) is None:
            continue
        header = _header(message, obx)
        # A size or a coded finding says little without what it is of; a LOINC name only titles the report.
        label, system = message.part(obx, 3, 2), message.part(obx, 3, 3).upper()
        if label and value and not header and system in _FINDING_CODES and not value.startswith(label):
            value = f"{label}: {value}"
        if not runs or runs[-1][0] != header:
            runs.append((header, []))
        runs[-1][1].append(value)
    parts: list[str] = []
    for header, lines in runs:
        text = "\n".join(lines).strip()
        text = without_markup(text).text
        # Without a header of its own, text would count as part of the section before it.
        header = header or ("FINDINGS" if parts else "")
        opens = opening_kind(text)
        if (
            text
            and header
            and not (opens and (header == "FINDINGS" or opens == opening_kind(f"{header}: A.")))
        ):
            text = f"{header}:\n{text}"
        if text:
            parts.append(text)
    return "\n\n".join(parts)


def _header(message: _Message, obx: list[str]) -> str:
    code, _, suffix = _at(obx, 3).split(message.caret)[0].partition(message.ampersand)
    name = message.part(obx, 3, 2)
    if header := _HEADERS.get(suffix.upper()) or _HEADERS.get(code.upper()):
        return header
    named = (label.upper() for label in (name, code) if label.replace(" ", "").isalpha())
    kinds = ("history", "conclusion", "recommendation", "addendum", "technique", "comparison")
    return next((label for label in named if opening_kind(f"{label}: A.") in kinds), "")


def _value(message: _Message, obx: list[str]) -> str | None:
    kind, raw = message.part(obx, 2), _at(obx, 5)
    if kind in _TEXTUAL:
        return None if _UID.fullmatch(raw) else _lines(message, raw)
    if kind in _CODED:
        values = [value.split(message.caret) for value in raw.split(message.repeat)]
        return "\n".join(message.unescape(_at(value, 1) or value[0]) for value in values)
    if kind in ("NM", "SN") and raw:
        label = message.part(obx, 3, 2) or message.part(obx, 3)
        return f"{label}: {raw.replace(message.caret, '')} {message.part(obx, 6)}".strip()
    return None


def _attachment(message: _Message, obx: list[str], faults: list[str]) -> str:
    if message.part(obx, 2) != "ED":
        return ""
    _, kind, subtype, coding, data = (message.part(obx, 5, component) for component in range(1, 6))
    try:
        decoder = _DECODERS.get(coding.lower(), str.encode)
        return attachment_text(decoder(data), f"{kind}/{subtype}").text
    except InputError as error:
        faults.append(str(error))
    except ValueError:
        faults.append(f"An attachment is not valid {coding}.")
    return ""
