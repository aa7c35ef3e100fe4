"""FHIR reports in JSON, from DSTU2 to R5: DiagnosticReports, and Compositions or DocumentReferences of imaging."""

from collections.abc import Iterator
from itertools import count
from pathlib import PurePosixPath
from typing import Any, Self

from annotator.formats import limits
from annotator.formats.json_stream import too_deep
from annotator.formats.messages.fhir import header
from annotator.formats.messages.fhir.elements import Element, address
from annotator.formats.messages.fhir.records import stored_reports
from annotator.formats.messages.fhir.store import REPORTS, Place, Store
from annotator.formats.record import Item, Rejected, Unreadable
from classifier.errors import InputError
from classifier.translation import gettext as _

_ENTRY_KEYS = {"id", "extension", "link", "fullUrl", "search", "request", "response", "resource"}
# The manifest of a bulk export, and a line of its client's log.
_EXPORT_KEYS = ({"transactionTime", "output"}, {"exportId", "eventId"})


def is_fhir(value: dict[str, Any]) -> bool:
    """A resource, a Bundle's entry, or what comes with a bulk export."""
    resource = value.get("resource")
    if "resourceType" in value or (isinstance(resource, dict) and "resourceType" in resource):
        return True
    is_entry = value.keys() <= _ENTRY_KEYS and not value.keys().isdisjoint({"fullUrl", "request", "response"})
    return is_entry or any(keys <= value.keys() for keys in _EXPORT_KEYS)


def _is_deletion(entry: Element) -> bool:
    return isinstance(entry.value.get("request"), dict) and entry.child("request").text("method") == "DELETE"


class Resources:
    """An import's resources, which are read as reports when all its files have been gone through."""

    def __init__(self) -> None:
        self.files: dict[str, None] = {}
        self.store = Store()
        self.numbers = count(1)
        self.place = Place(name="", where="", folder=0, file=0, bundle=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.store.database.close()

    def begin(self, name: str) -> None:
        """Call this before a file's first value."""
        folder, file = self.place.folder, next(self.numbers)
        # The files of two zips have the same names.
        is_elsewhere = PurePosixPath(name).parent != PurePosixPath(self.place.name).parent
        if is_elsewhere or self.store.noted(folder, name):
            folder = file
        self.store.note(folder, name)
        self.place = Place(name, where=name, folder=folder, file=file, bundle=file)

    def add(self, value: dict[str, Any], where: str) -> Iterator[Rejected]:
        """Takes a value that `is_fhir`."""
        self.files[self.place.name] = None
        yield from self._add(Element(value), self.place._replace(where=where), 0)

    def _add(self, entry: Element, place: Place, depth: int) -> Iterator[Rejected]:
        try:
            resource = entry if "resourceType" in entry else entry.child("resource")
            if depth > limits.JSON_NESTING:
                raise InputError(too_deep())
            if resource.kind == "Bundle":
                inside = place._replace(bundle=next(self.numbers))
                for number, inner in enumerate(resource.children("entry"), 1):
                    where = _("{place}, entry {number}").format(place=place.where, number=number)
                    yield from self._add(inner, inside._replace(where=where), depth + 1)
            elif resource.kind in (*REPORTS, *header.REFERRED_TO):
                # A history lists the newest first, so what follows a deletion is gone.
                is_deleted = self.store.noted("deleted", place.bundle, resource.kind, resource.text("id"))
                status = {"status": "entered-in-error"} if is_deleted else {}
                self.store.add(resource.value | status, entry.text("fullUrl"), place)
            elif _is_deletion(entry):
                deleted = address(entry.child("request").text("url"))
                self.store.note("deleted", place.bundle, deleted.kind, deleted.key)
        except InputError as error:
            yield Rejected(place.where, str(error))

    def records(self) -> Iterator[Item]:
        if not any(next(self.store.all(kind), None) for kind in REPORTS):
            for name in self.files:
                yield Unreadable(name, _("It holds FHIR resources, but no DiagnosticReport or other report."))
            return
        yield from stored_reports(self.store)
