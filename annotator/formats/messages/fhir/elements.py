"""FHIR's elements, read with a check of their shape. Releases differ in which of them repeat."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from annotator.formats.messages.code_meanings import term
from classifier.errors import InputError
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

_REFERENCE = re.compile(r"(?:(?:https?://)?(.*)/)?([A-Z][A-Za-z]+)/([^/]+)(?:/_history/([^/]+))?")
_SEARCH = re.compile(r"([A-Z][A-Za-z]+)\?identifier=([^&]+)")
URN = "urn"

_NOT_TEXT = gettext_noop('The element "{key}" must be text or a number. Validate the resource.')
_NOT_ONE = gettext_noop('The element "{key}" must be one value, not a list. Validate the resource.')
_NOT_BOOLEAN = gettext_noop('The element "{key}" must be true or false. Validate the resource.')
_NOT_OBJECT = gettext_noop('The element "{key}" must be an object. Validate the resource.')
_NOT_CONCEPT = gettext_noop('The element "{key}" must be a coded concept. Validate the resource.')


class Address(NamedTuple):
    """What a reference or a full URL says of its resource. Any part but `key` may be missing."""

    key: str
    kind: str = ""
    base: str = ""
    """The server, or `URN` for a key that is unique by itself."""
    version: str = ""


def address(url: str) -> Address:
    if url.startswith(("urn:uuid:", "urn:oid:")):
        return Address(url.split(":", 2)[2], base=URN)
    if len(url) < 2000 and (found := _REFERENCE.fullmatch(url)):
        base, kind, key, version = found.groups("")
        return Address(key, kind, base, version)
    if search := _SEARCH.fullmatch(url):
        kind, identifier = search.groups()
        return Address(identifier.replace("%7C", "|"), kind)
    return Address(url)


class Element:
    """A resource or a part of one. What it lacks is empty."""

    def __init__(self, value: dict[str, Any] | None = None) -> None:
        self.value = value or {}

    def __bool__(self) -> bool:
        return bool(self.value)

    def __contains__(self, key: str) -> bool:
        return self.value.get(key) is not None

    def _all(self, keys: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
        for key in keys:
            found = self.value.get(key)
            repetitions = found if isinstance(found, list) else [found]
            for each in repetitions:
                if each is not None:
                    yield key, each

    def texts(self, *keys: str) -> list[str]:
        found = []
        for key, each in self._all(keys):
            if isinstance(each, dict | list | bool):
                raise _wrong_shape(_NOT_TEXT, key)
            found.append(str(each).strip())
        return [text for text in found if text]

    def text(self, *keys: str) -> str:
        """The first of these that has a value."""
        for key in keys:
            if isinstance(self.value.get(key), list) and len(self.value[key]) > 1:
                raise _wrong_shape(_NOT_ONE, key)
        return next(iter(self.texts(*keys)), "")

    def verbatim(self, key: str) -> str:
        """With its spaces and line ends."""
        text, found = self.text(key), self.value.get(key)
        return found if text and isinstance(found, str) else text

    def boolean(self, key: str) -> bool:
        if self.value[key] not in (True, False, "true", "false"):
            raise _wrong_shape(_NOT_BOOLEAN, key)
        return self.value[key] in (True, "true")

    def children(self, *keys: str) -> list["Element"]:
        found = []
        for key, each in self._all(keys):
            if not isinstance(each, dict):
                raise _wrong_shape(_NOT_OBJECT, key)
            found.append(Element(each))
        return found

    def child(self, *keys: str) -> "Element":
        return next(iter(self.children(*keys)), Element())

    def concepts(self, *keys: str) -> list["Concept"]:
        """Some writers give a bare word for a concept, and a CodeableReference holds one within it."""
        found = []
        for key, each in self._all(keys):
            if not isinstance(each, dict | str):
                raise _wrong_shape(_NOT_CONCEPT, key)
            element = Element(each if isinstance(each, dict) else {"text": each})
            found.append(Concept((element.child("concept") or element).value))
        return found

    def concept(self, *keys: str) -> "Concept":
        return next(iter(self.concepts(*keys)), Concept())

    def extensions(self, words: str) -> list["Element"]:
        return [found for found in self.children("extension") if re.search(words, found.text("url"), re.I)]

    @property
    def kind(self) -> str:
        return self.text("resourceType")

    @property
    def identifier_key(self) -> str:
        """An Identifier as a search writes it."""
        return f"{self.text('system')}|{self.text('value')}" if self.text("value") else ""

    @property
    def version_number(self) -> int | None:
        number = self.child("meta").text("versionId")
        return int(number) if number.isdecimal() and len(number) < 19 else None


class Concept(Element):
    """A CodeableConcept, or a Coding alone."""

    @property
    def codings(self) -> list[Element]:
        return self.children("coding") or [self]

    @property
    def codes(self) -> list[str]:
        return [code for coding in self.codings if (code := coding.text("code"))]

    @property
    def code(self) -> str:
        """Of an element that is a bare code in some releases and a concept in others."""
        return next(iter(self.codes), self.words)

    @property
    def wordings(self) -> list[str]:
        return [*self.texts("text"), *(words for coding in self.codings for words in coding.texts("display"))]

    @property
    def words(self) -> str:
        return next(iter(self.wordings), "")

    @property
    def words_or_code(self) -> str:
        known = [term(code) for code in self.codes if term(code) != code]
        return next(iter([*self.wordings, *known, *self.codes]), "")


def _wrong_shape(message: str, key: str) -> InputError:
    return InputError(_(message).format(key=key))
