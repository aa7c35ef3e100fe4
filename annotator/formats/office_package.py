"""The zip of XML parts that a docx or xlsx file is, in its usual and its Strict form."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import iterparse

from annotator.formats import limits
from annotator.formats.damage import library_errors
from classifier.errors import InputError
from classifier.translation import gettext as _

_INTEGER = re.compile(r"\s*[-+]?[0-9]{1,15}\s*")


class Relation(NamedTuple):
    kind: str
    part: str


def integer(text: str | None, default: int = 0) -> int:
    return int(text) if text and _INTEGER.fullmatch(text) else default


def is_on(node: Element | None) -> bool:
    """A switch such as <strike/> is on unless its value says otherwise."""
    return node is not None and node.get("val") not in ("0", "false", "off")


def value(node: Element | None, path: str, default: str = "") -> str:
    found = None if node is None else node.find(path)
    return default if found is None else found.get("val", default)


class Package:
    """Names come without their namespaces, which are all that sets the Strict form apart."""

    def __init__(self, file: IO[bytes], damaged: str, most: int | None = None) -> None:
        self.damaged = damaged
        with library_errors(damaged):
            self._archive = zipfile.ZipFile(file)
        limits.check_unzipped_size(self._archive, most)
        self._members = {name.replace("\\", "/").lower(): name for name in self._archive.namelist()}

    def _member(self, part: str) -> str:
        if part.lower() not in self._members:
            raise InputError(self.damaged)
        return self._members[part.lower()]

    def has(self, part: str) -> bool:
        return part.lower() in self._members

    def data(self, part: str) -> bytes:
        with library_errors(self.damaged):
            return self._archive.read(self._member(part))

    def relations(self, part: str) -> dict[str, Relation]:
        """The parts that one refers to, by identifier. The package itself is the part ""."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        relations = {}
        for node in self.tree(listing) if self.has(listing) else ():
            written = node.get("Target", "").replace("\\", "/")
            target = posixpath.normpath(posixpath.join("/", folder, written)).lstrip("/")
            kind = node.get("Type", "").rpartition("/")[2]
            relations[node.get("Id", "")] = Relation(kind, target if self.has(target) else unquote(target))
        return relations

    def related(self, part: str, kind: str) -> str:
        """The first part of a kind that one refers to and the package holds, or ""."""
        parts = (found.part for found in self.relations(part).values() if found.kind == kind)
        return next(filter(self.has, parts), "")

    def tree(self, part: str) -> Element:
        """A part that is read whole. Where there is no such part ("") it is empty."""
        return next(self.elements(part, ())) if part else Element("")

    def elements(self, part: str, tags: tuple[str, ...]) -> Iterator[Element]:
        """Each element of these names, which is then forgotten, and at last what is left of the root."""
        opened: list[Element] = []
        held = 0
        with library_errors(self.damaged), self._archive.open(self._member(part)) as source:
            for event, node in iterparse(source, events=("start", "end")):
                if event == "start":
                    opened.append(node)
                    held += 1
                    if held > limits.DOCUMENT_PARTS or len(opened) > limits.DOCUMENT_NESTING:
                        raise InputError(_(limits.TOO_INTRICATE))
                    continue
                opened.pop()
                node.tag = node.tag.rpartition("}")[2]
                if any("}" in name for name in node.attrib):
                    node.attrib = {name.rpartition("}")[2]: text for name, text in node.attrib.items()}
                if not opened:
                    yield node
                elif node.tag in tags:
                    yield node
                    opened[-1].remove(node)
                    held = 0
