"""The objects of a PDF file, opened within limits and checked for their shape."""

import io
import logging
import zlib
from itertools import islice
from typing import Any

from pdfminer import pdftypes
from pdfminer.lzw import LZWDecoder
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError, PDFXRefFallback
from pdfminer.pdfexceptions import PDFObjectNotFound
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFObjRef, PDFStream, resolve1
from pdfminer.psparser import PSLiteral
from pdfminer.utils import decode_text

from annotator.formats import limits
from annotator.formats.documents.pdf.sheet import Effort
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

# pdfminer's messages quote the file, and no report text may reach a log.
logging.getLogger("pdfminer").setLevel(logging.CRITICAL + 1)

DAMAGED = gettext_noop("The PDF file is damaged. Open it and save it again.")
_LARGEST_NUMBER = 1e9
_BYTES_A_STEP = 50


def entries(value: object) -> dict[str, Any]:
    found = resolve1(value)
    if isinstance(found, PDFStream):
        return found.attrs
    return found if isinstance(found, dict) else {}


def items(value: object) -> list[Any]:
    """An array. Many entries may hold a single item in its place."""
    found = resolve1(value)
    if found is None:
        return []
    return found if isinstance(found, list) else [value]


def name(value: object) -> str:
    found = resolve1(value)
    if not isinstance(found, PSLiteral):
        return ""
    return found.name if isinstance(found.name, str) else found.name.decode("latin-1")


def number(value: object, default: float = 0) -> float:
    found = resolve1(value)
    return found if isinstance(found, int | float) and abs(found) < _LARGEST_NUMBER else default


def numbers(value: object) -> list[float]:
    return [number(item) for item in items(value)]


def string(value: object) -> str:
    found = resolve1(value)
    if isinstance(found, PDFStream):
        found = found.get_data()
    if not isinstance(found, bytes):
        return ""
    for mark, encoding in ((b"\xef\xbb\xbf", "utf-8-sig"), (b"\xff\xfe", "utf-16")):
        if found.startswith(mark):
            return found.decode(encoding, "replace")
    return decode_text(found)


class _Stream(PDFStream):
    """pdfminer alone would unpack any amount, and read a broken stream as a shorter one."""

    effort: Effort

    def decode(self) -> None:
        data = self.rawdata or b""
        if self.decipher and self.objid is not None:
            data = self.decipher(self.objid, self.genno or 0, data, self.attrs)
        for method, parameters in self.get_filters():
            if method in pdftypes.LITERALS_FLATE_DECODE:
                data = zlib.compress(_inflated(data) if data.strip() else b"", 0)
            elif method in pdftypes.LITERALS_LZW_DECODE:
                size = 0
                for part in LZWDecoder(io.BytesIO(data)).run():
                    size += len(part)
                    _check_size(size)
            elif method in pdftypes.LITERALS_RUNLENGTH_DECODE:
                _check_size(64 * len(data))
            elif method in pdftypes.LITERALS_CCITTFAX_DECODE:
                raise InputError(_(DAMAGED))  # only for pictures, which are never unpacked
            if name(method) != "Crypt":
                data = PDFStream({"Filter": method, "DecodeParms": parameters or {}}, data).get_data()
        self.effort.spend(len(data) // _BYTES_A_STEP)
        self.data, self.rawdata = data, None


def _inflated(data: bytes) -> bytes:
    unpacker = zlib.decompressobj(-zlib.MAX_WBITS)
    try:
        unpacked = unpacker.decompress(data[2:], limits.DOCUMENT_BYTES + 1)
    except zlib.error:
        raise InputError(_(DAMAGED)) from None
    _check_size(len(unpacked))
    # Some writers leave off the checksum, or only flush the stream.
    checksum = unpacker.unused_data[:4]
    changed = len(checksum) == 4 and any(checksum) and int.from_bytes(checksum) != zlib.adler32(unpacked)
    is_flushed = b"\x00\x00\xff\xff" in data[-8:]
    if changed or not (unpacker.eof or is_flushed):
        raise InputError(_(DAMAGED))
    return unpacked


def _check_size(size: int) -> None:
    if size > limits.DOCUMENT_BYTES:
        message = _("The PDF unpacks to more than {size}. Export it again.")
        raise InputError(message.format(size=limits.megabytes(limits.DOCUMENT_BYTES)))


class _Parser(PDFParser):
    def __init__(self, data: bytes, effort: Effort) -> None:
        super().__init__(io.BytesIO(data))
        self.effort = effort

    def push(self, *objs: Any) -> None:
        for position, found in objs:
            if isinstance(found, PDFStream):
                found = _Stream(found.attrs, found.rawdata or b"", found.decipher)
                found.effort = self.effort
            super().push((position, found))


class Document(PDFDocument):
    def __init__(self, data: bytes, effort: Effort) -> None:
        self._searched = False
        # Offsets count from the header, whatever a mail or print system has put before it.
        start = max(0, data.find(b"%PDF-", 0, 1024))
        self._reader = _Parser(data[start:], effort)
        try:
            super().__init__(self._reader)
        except PDFEncryptionError:
            raise InputError(_("The PDF needs a password. Save a copy without one.")) from None

    def getobj(self, objid: int) -> object:
        """Like a viewer, searches the file for an object that is not where the index says."""
        try:
            found = super().getobj(objid)
        except PDFObjectNotFound:
            if self._searched or not any(objid in index.get_objids() for index in self.xrefs):
                raise
            self._searched = True
            index = PDFXRefFallback()
            index.load(self._reader)
            self.xrefs.append(index)
            found = super().getobj(objid)
        if isinstance(found, PDFObjRef):
            # Followed here, where a circle of references ends in an error; pdfminer would go round for ever.
            return found.resolve()
        return found

    def pages(self) -> list[PDFPage]:
        try:
            pages = list(islice(PDFPage.create_pages(self), limits.PDF_PAGES + 1))
        except RecursionError:
            raise InputError(_(DAMAGED)) from None
        if len(pages) > limits.PDF_PAGES:
            message = _("The PDF has more than {limit} pages. Each file must hold one report.")
            raise InputError(message.format(limit=limits.PDF_PAGES))
        stated = number(entries(self.catalog.get("Pages")).get("Count"))
        contents = [resolve1(part) for page in pages for part in page.contents]
        lost = any("Contents" in page.attrs and resolve1(page.attrs["Contents"]) is None for page in pages)
        if lost or len(pages) < max(1, stated) or not all(isinstance(part, PDFStream) for part in contents):
            raise InputError(_(DAMAGED))
        return pages


class Layers:
    """Which optional content shows when the file is opened."""

    def __init__(self, catalog: dict[str, Any]) -> None:
        properties = entries(catalog.get("OCProperties"))
        view = entries(properties.get("D"))

        def identities(groups: object) -> set[int]:
            return {id(entries(group)) for group in items(groups) if entries(group)}

        self._off = identities(view.get("OFF"))
        if name(view.get("BaseState")) == "OFF":
            self._off |= identities(properties.get("OCGs")) - identities(view.get("ON"))

    def show(self, content: object, depth: int = 0) -> bool:
        """`content` is a group, a membership dictionary or one of its expressions."""
        found = resolve1(content)
        if depth > 4:
            return True
        if isinstance(found, list) and found:
            operands = [self.show(operand, depth + 1) for operand in found[1:20]]
            operator = name(found[0])
            if operator == "Not":
                return not any(operands)
            return all(operands) if operator == "And" else any(operands)
        group = entries(found)
        if "VE" in group:
            return self.show(group["VE"], depth + 1)
        on = [self.show(member, depth + 1) for member in items(group.get("OCGs"))[:20]]
        if on:
            policies = {"AllOn": all(on), "AnyOff": not all(on), "AllOff": not any(on)}
            return policies.get(name(group.get("P")), any(on))
        view = entries(entries(group.get("Usage")).get("View"))
        on_screen = name(view.get("ViewState")) != "OFF"
        return on_screen and id(group) not in self._off
