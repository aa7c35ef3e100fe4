"""A DICOM file's attributes as plain text. Only this module meets pydicom's data sets."""

import io
import logging
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import pydicom
from pydicom import Dataset, charset, datadict, filereader, uid, valuerep

from annotator.formats import limits
from annotator.formats.damage import library_errors
from annotator.formats.encodings import decode_western, find_encoding, is_utf8
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

# pydicom's warnings quote values, and no patient data may reach a log.
logging.getLogger("pydicom").setLevel(logging.CRITICAL)

_DAMAGED = gettext_noop("The DICOM file is damaged. Export it again.")
_CUT_SHORT = gettext_noop("The DICOM file is cut short. Export it again.")
_WRONG_CHARACTER_SET = gettext_noop(
    "The text is not in the character set that the file states. Check accented letters."
)
_UNDEFINED_LENGTH = 0xFFFFFFFF
_SEQUENCE_ENDS = (b"\xfe\xff\xdd\xe0\0\0\0\0", b"\xff\xfe\xe0\xdd\0\0\0\0")
_SOP_CLASS = 0x00080016
_NUMBERS = ("ReferencedContentItemIdentifier", "FloatingPointValue", "EncapsulatedDocumentLength")


class Code(NamedTuple):
    value: str = ""
    scheme: str = ""
    meaning: str = ""


@dataclass(slots=True)
class Attributes:
    """A data set or an item of a sequence. What it lacks is empty."""

    texts: dict[str, str] = field(default_factory=dict)
    sequences: dict[str, list["Attributes"]] = field(default_factory=dict)

    def text(self, keyword: str) -> str:
        return self.texts.get(keyword, "")

    def values(self, keyword: str) -> list[str]:
        return [value.strip() for value in self.text(keyword).split("\\") if value.strip()]

    def items(self, keyword: str) -> list["Attributes"]:
        return self.sequences.get(keyword, [])

    def first(self, keyword: str) -> "Attributes":
        return next(iter(self.items(keyword)), None) or Attributes()

    def code(self, keyword: str = "ConceptNameCodeSequence") -> Code:
        item = self.first(keyword)
        value = item.text("CodeValue") or item.text("LongCodeValue") or item.text("URNCodeValue")
        return Code(value, item.text("CodingSchemeDesignator"), item.text("CodeMeaning"))


class DicomFile(NamedTuple):
    attributes: Attributes
    document: bytes
    """The encapsulated one, if any."""
    warnings: list[str]


class _Undecoded(NamedTuple):
    owner: Attributes
    keyword: str
    data: bytes
    encodings: list[str]


@contextmanager
def _parsing() -> Iterator[None]:
    with library_errors(_(_DAMAGED)), warnings.catch_warnings(action="ignore"):
        yield


def _with_preamble(data: bytes) -> bytes:
    return bytes(128) + data if data.startswith(b"DICM") and data[128:132] != b"DICM" else data


def _file_meta(file: io.BytesIO) -> Dataset:
    filereader.read_preamble(file, force=True)
    return filereader.read_dataset(
        file, is_implicit_VR=False, is_little_endian=True, stop_when=lambda tag, *rest: tag.group != 2
    )


def sop_class(data: bytes) -> str:
    """What kind of object the file holds. Its start is enough to tell."""
    with _parsing():
        file = io.BytesIO(_with_preamble(data))
        meta = _file_meta(file)
        stated = meta.get("MediaStorageSOPClassUID")
        if not stated and meta.get("TransferSyntaxUID") != uid.DeflatedExplicitVRLittleEndian:
            file.seek(0)
            start = filereader.read_partial(file, lambda tag, *rest: tag > _SOP_CLASS, force=True)
            stated = start.get("SOPClassUID")
        return str(stated or "")


def read_file(data: bytes) -> DicomFile:
    data = _with_preamble(data)
    undecoded: list[_Undecoded] = []
    with _parsing():
        body = _inflated(data)
        dataset = pydicom.dcmread(io.BytesIO(data), stop_before_pixels=True, force=True)
        _check_whole(dataset, body)
        attributes = _attributes(dataset, [], undecoded, 0)
        document = dataset.get("EncapsulatedDocument") or b""
        remarks = _decode(undecoded)
    if not isinstance(document, bytes):
        raise InputError(_(_DAMAGED))
    length = attributes.text("EncapsulatedDocumentLength")
    if length.isdecimal() and int(length) == len(document) - 1:
        document = document[:-1]
    return DicomFile(attributes, document, remarks)


def _inflated(data: bytes) -> bytes:
    """pydicom would inflate a deflated file to any size."""
    file = io.BytesIO(data)
    if _file_meta(file).get("TransferSyntaxUID") != uid.DeflatedExplicitVRLittleEndian:
        return data
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    try:
        body = inflater.decompress(file.read(), limits.DOCUMENT_BYTES + 1)
    except zlib.error:
        raise InputError(_(_DAMAGED)) from None
    if len(body) > limits.DOCUMENT_BYTES:
        message = _("A document may have at most {size}.")
        raise InputError(message.format(size=limits.megabytes(limits.DOCUMENT_BYTES)))
    if not inflater.eof:
        raise InputError(_(_CUT_SHORT))
    return body


def _check_whole(dataset: Dataset, body: bytes) -> None:
    """pydicom reads a sequence that never ends without a word."""
    last = dataset.get_item(max(dataset.keys())) if dataset else None
    is_open = last is not None and not last.is_raw and getattr(last, "is_undefined_length", False)
    if is_open and "Rows" not in dataset and not any(end in body[-256:] for end in _SEQUENCE_ENDS):
        raise InputError(_(_CUT_SHORT))


def _attributes(
    dataset: Dataset, encodings: list[str], undecoded: list[_Undecoded], depth: int
) -> Attributes:
    """The text is left in `undecoded`, because its encoding is told from all of it together."""
    if depth > limits.JSON_NESTING:
        message = _("The content is nested more than {limit} deep. Export it again.")
        raise InputError(message.format(limit=limits.JSON_NESTING))
    if stated := dataset.get("SpecificCharacterSet"):
        # pydicom does not know the name of Latin-9.
        is_latin_9 = "IR 203" in str(stated)
        encodings = ["iso8859_15"] if is_latin_9 else charset.convert_encodings(stated)
    found = Attributes()
    for tag in list(dataset.keys()):
        element = dataset.get_item(tag, keep_deferred=True)
        length = getattr(element, "length", 0)
        if element.is_raw and length != _UNDEFINED_LENGTH and len(element.value or b"") < length:
            raise InputError(_(_CUT_SHORT))
        if not (keyword := datadict.keyword_for_tag(tag)):
            continue
        kind = datadict.dictionary_VR(tag)
        if kind == "SQ":
            items = dataset[tag].value or pydicom.Sequence()
            if not isinstance(items, pydicom.Sequence):
                raise InputError(_(_DAMAGED))
            found.sequences[keyword] = [_attributes(item, encodings, undecoded, depth + 1) for item in items]
        elif keyword in _NUMBERS:
            found.texts[keyword] = _numbers(dataset[tag])
        elif kind in valuerep.STR_VR and isinstance(element.value, bytes):
            undecoded.append(_Undecoded(found, keyword, element.value, encodings))
    return found


def _numbers(element: pydicom.DataElement) -> str:
    if element.VM == 0:
        return ""
    values = element.value if element.VM > 1 else [element.value]
    return "\\".join(map(str, values))


def _decode(undecoded: list[_Undecoded]) -> list[str]:
    """Gives each attribute its text, and returns warnings."""
    beyond_ascii = b"\n".join(value.data.strip(b"\0") for value in undecoded if not value.data.isascii())
    likely = find_encoding(io.BytesIO(b"\n" + beyond_ascii.replace(b"\0", b" ")))
    remarks = []
    for owner, keyword, data, encodings in undecoded:
        is_unstated = encodings in ([], [charset.default_encoding])
        if data.isascii() and b"\x1b" not in data:
            text = data.decode()
        elif is_unstated:
            text = data.decode(likely.name, likely.errors)
            remarks.append(likely.doubt)
        elif encodings == ["latin_1"] or _is_recoded(data, encodings):
            text = decode_western(data)
        else:
            text = charset.decode_bytes(data, encodings, valuerep.TEXT_VR_DELIMS)
            if "\ufffd" in text:
                text = decode_western(data)
                remarks.append(_(_WRONG_CHARACTER_SET))
        owner.texts[keyword] = text.strip("\0").strip()
    return [remark for remark in dict.fromkeys(remarks) if remark]


def _is_recoded(data: bytes, encodings: list[str]) -> bool:
    """Text in a single-byte set is all but never valid UTF-8 by chance."""
    return b"\x1b" not in data and encodings[0].startswith("iso") and is_utf8(data)
