"""Finding out how a file's text is encoded, and reading it line by line."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from annotator.formats import limits
from annotator.formats.code_pages import likeliest_page
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

CHOICES = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": gettext_noop("Windows-1252 (Western European)"),
    "iso8859-15": "ISO 8859-15 (Latin-9)",
    "mac-roman": "Mac Roman",
    "cp850": "DOS 850",
    "cp1250": gettext_noop("Windows-1250 (Central European)"),
    "cp1251": gettext_noop("Windows-1251 (Cyrillic)"),
}

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What browsers take these labels for, and so what pages that bear them hold.
_MEANT = {
    "iso8859-1": "cp1252",
    "ascii": "cp1252",
    "iso8859-9": "cp1254",
    "shift_jis": "cp932",
    "gb2312": "gbk",
}
_UNDECODED = re.compile("[\udc80-\udcff]")
# Two Windows-1252 characters can pass for one of UTF-8 ("É" and a no-break space do), but for none of these.
_SURELY_UTF8 = re.compile("[\xa0-\xff\u0152\u0153\u2010-\u22ff]|[\u0100-\ud7ff]{3}")
_BLOCK = limits.MB


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.end]
    return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in stray), error.end


_LENIENT = "radloom-windows-1252"
codecs.register_error(_LENIENT, _as_windows_1252)


class Encoding(NamedTuple):
    name: str
    errors: str = "strict"
    doubt: str = ""
    """What to tell the user when the encoding is a guess."""


def find_encoding(file: IO[bytes], given: str = "") -> Encoding:
    """The whole file is checked, since the first accented letter may be in its last row."""
    file.seek(0)
    head = file.read(4096)
    for mark, name in _MARKS:
        if head.startswith(mark):
            return _checked(file, name)
    if given and not head.startswith(codecs.BOM_UTF8):
        name = codec_name(given)
        if name == "utf-16":
            name = _unmarked_utf16(head) or "utf-16-le"
        return _checked(file, name)
    if name := _unmarked_utf16(head):
        return _checked(file, name)
    good, sample = _survey_utf8(file)
    if sample is None:
        return Encoding("utf-8")
    if head.startswith(codecs.BOM_UTF8) or good:
        doubt = _(
            "The file mixes UTF-8 with another encoding, which was read as Windows-1252. Check accents."
        )
        return Encoding("utf-8", _LENIENT, doubt)
    return _single_byte(sample)


def codec_name(given: str) -> str:
    try:
        b"a".decode(given, "ignore")
        return codecs.lookup(given).name
    except (LookupError, ValueError):
        message = _('"{encoding}" is not a known encoding. Try one of: {choices}.')
        raise InputError(message.format(encoding=given, choices=", ".join(CHOICES))) from None


def encoding_label(name: str) -> str:
    return _(CHOICES[name]) if name in CHOICES else name


def _unmarked_utf16(head: bytes) -> str:
    """In UTF-16 every other byte of Western text is zero."""
    even, odd = head[0::2].count(0), head[1::2].count(0)
    more, fewer = max(even, odd), min(even, odd)
    if more > len(head) // 4 and more > 8 * fewer:
        return "utf-16-be" if even > odd else "utf-16-le"
    return ""


def _blocks(file: IO[bytes], name: str, errors: str) -> Iterator[tuple[bytes, str]]:
    file.seek(0)
    decoder = codecs.getincrementaldecoder(name)(errors)
    while block := file.read(_BLOCK):
        yield block, decoder.decode(block)
    yield b"", decoder.decode(b"", final=True)


def _checked(file: IO[bytes], name: str) -> Encoding:
    try:
        for _block in _blocks(file, name, "strict"):
            pass
    except UnicodeError:
        message = _(
            "The file is not valid {encoding}, or is cut short. Choose another encoding or export it again."
        )
        raise InputError(message.format(encoding=name)) from None
    return Encoding(name)


def _survey_utf8(file: IO[bytes]) -> tuple[bool, bytes | None]:
    """Whether anything beyond ASCII is surely UTF-8, and a sample of the bytes that are not, if there are any."""
    good = stray = False
    sample = b""
    for block, text in _blocks(file, "utf-8", "surrogateescape"):
        if text.isascii():
            continue
        good = good or _SURELY_UTF8.search(text) is not None
        if len(sample) < _BLOCK and has_surrogates(text):
            stray, sample = True, sample + block
    return good, sample if stray else None


def has_surrogates(text: str) -> bool:
    """Several times as quick as a regular expression."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def _single_byte(sample: bytes) -> Encoding:
    name, is_sure = likeliest_page(sample)
    name = codec_name(name)
    doubt = _(
        "The encoding is not stated and was taken to be {encoding}. "
        "Check accented letters; if they are wrong, choose the encoding."
    ).format(encoding=encoding_label(name))
    return Encoding(name, _LENIENT, "" if is_sure else doubt)


class _Borrowed(io.TextIOWrapper):
    """Leaves the file open, so that it can be read again."""

    def close(self) -> None:
        pass


def open_text(file: IO[bytes], encoding: Encoding) -> IO[str]:
    """The text from its start, without a byte-order mark and with its line ends as they are."""
    file.seek(0)
    name = "utf-8-sig" if encoding.name == "utf-8" else encoding.name
    return _Borrowed(file, name, encoding.errors, newline="")


def read_lines(file: IO[bytes], encoding: Encoding) -> Iterator[str]:
    text = open_text(file, encoding)
    while line := text.readline(limits.DOCUMENT_BYTES):
        if len(line) == limits.DOCUMENT_BYTES:
            message = _("A line is longer than {limit}. Export the file again.")
            raise InputError(message.format(limit=limits.megabytes(limits.DOCUMENT_BYTES)))
        # Files that were joined end to end have a mark at each seam.
        yield line.removeprefix("\ufeff")


def decode_western(data: bytes) -> str:
    """For text that is declared as Latin-1, which in practice means Windows-1252 or UTF-8."""
    return data.decode() if is_utf8(data) else data.decode("cp1252", _LENIENT)


def is_utf8(data: bytes) -> bool:
    return not _UNDECODED.search(data.decode("utf-8", "surrogateescape"))


def _as_declared(data: bytes, declared: str) -> Encoding | None:
    """A declaration often outlives a recoding, so it counts only where the bytes bear it out."""
    label = declared.lower().removeprefix("x-").replace("windows-874", "cp874")
    try:
        name = codec_name(label)
    except InputError:
        return None
    name = _MEANT.get(name, name)
    has_escapes = name.startswith("iso2022")
    is_unicode = name.startswith("utf") or b"\0" in data[:8] or (is_utf8(data) and not has_escapes)
    if is_unicode:
        return None
    try:
        keeps_ascii = b"<meta>".decode(name) == "<meta>"
        data.decode(name)
    except UnicodeError:
        return None
    return Encoding(name) if keeps_ascii and not data.startswith(codecs.BOM_UTF8) else None


def decode(data: bytes, given: str = "", declared: str = "") -> tuple[str, str]:
    """The text, and any doubt about its encoding. The user's choice goes before the file's declaration."""
    file = io.BytesIO(data)
    stated = _as_declared(data, declared) if declared and not given else None
    encoding = stated or find_encoding(file, given)
    return open_text(file, encoding).read(), encoding.doubt
