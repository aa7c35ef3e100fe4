"""The character set of each message, which MSH-18 may name in many spellings, wrongly or not at all."""

import re
from functools import cached_property
from typing import IO, NamedTuple

from annotator.formats.encodings import Encoding, decode, decode_western, find_encoding, is_utf8
from classifier.errors import InputError
from classifier.translation import gettext as _

_LATIN = {1: 1, 2: 2, 3: 3, 4: 4, 5: 9, 9: 15}
# The registration numbers by which DICOM, and so many a PACS, names the parts of ISO 8859.
_REGISTERED = {100: 1, 101: 2, 109: 3, 110: 4, 144: 5, 127: 6, 126: 7, 138: 8, 148: 9, 203: 15}
# By name, without anything but its letters and figures.
_CODECS = {
    **{f"8859{part}": f"iso8859-{part}" for part in (*range(1, 12), *range(13, 17))},
    **{f"LATIN{number}": f"iso8859-{part}" for number, part in _LATIN.items()},
    **{f"IR{number}": f"iso8859-{part}" for number, part in _REGISTERED.items()},
    **{str(page): f"cp{page}" for page in (437, 850, 852, 932, *range(1250, 1259))},
    **dict.fromkeys(("GB180302000", "GB18030", "GBK", "GB2312"), "gb18030"),
    **dict.fromkeys(("KSX1001", "EUCKR"), "euc-kr"),
    **dict.fromkeys(("IR87", "IR159", "2022JP", "JISX0202", "JAS2020"), "iso2022-jp-2"),
    **dict.fromkeys(("SHIFTJIS", "SJIS"), "cp932"),
    **dict.fromkeys(("MAC", "MACROMAN", "MACINTOSH"), "mac-roman"),
    "BIG5": "big5",
    "KOI8R": "koi8-r",
}
_MAKER = re.compile(r"^(?:ISO|WINDOWS|WIN|CP|IBM)")
# Windows puts its quotation marks and dashes where ISO 8859 has controls, and calls the result ISO 8859.
_CONTROLS = re.compile(rb"[\x80-\x9f]")
_WINDOWS = {"iso8859-15": "cp1252", "iso8859-2": "cp1250", "iso8859-9": "cp1254"}


class Decoded(NamedTuple):
    text: str
    codec: str = ""
    """For the bytes in a hexadecimal escape. Empty if they have to be guessed at too."""
    doubt: str = ""


def _codec(declared: str) -> str:
    """Empty for ASCII and Unicode, whose bytes speak for themselves. Later repetitions add to the first."""
    for spelling in re.split("[~^]", declared.upper()):
        name = _MAKER.sub("", re.sub(r"[^A-Z0-9]", "", spelling))
        if name in _CODECS:
            return _CODECS[name]
    return ""


class Decoder:
    def __init__(self, file: IO[bytes], chosen: str) -> None:
        self.file = file
        self.chosen = chosen

    def decode(self, data: bytes, declared: str) -> Decoded:
        if self.chosen:
            return Decoded(decode(data, self.chosen)[0], self.chosen)
        codec = _codec(declared)
        # A gateway that converts a message to UTF-8 leaves its MSH-18 as it was.
        if not data.isascii() and is_utf8(data):
            return Decoded(data.decode())
        if codec == "iso8859-1":
            return Decoded(decode_western(data))
        if not codec:
            return self._undeclared(data)
        if _CONTROLS.search(data):
            codec = _WINDOWS.get(codec, codec)
        try:
            return Decoded(data.decode(codec), codec)
        except UnicodeDecodeError:
            message = _("The message is not valid {encoding}, as MSH-18 says. Choose its encoding.")
            raise InputError(message.format(encoding=codec)) from None

    def _undeclared(self, data: bytes) -> Decoded:
        if data.isascii():
            return Decoded(data.decode())
        text, doubt = decode(data)
        # One message has few accents to judge by.
        if doubt and not self._of_the_file.name.startswith("utf"):
            name, errors, doubt = self._of_the_file
            return Decoded(data.decode(name, errors), doubt=doubt)
        return Decoded(text, doubt=doubt)

    @cached_property
    def _of_the_file(self) -> Encoding:
        place = self.file.tell()
        encoding = find_encoding(self.file)
        self.file.seek(place)
        return encoding
