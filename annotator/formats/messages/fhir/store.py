"""Where an import's FHIR resources wait, and how a reference finds the one that it means."""

import datetime
import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from annotator.formats import limits
from annotator.formats.dates import moment
from annotator.formats.json_stream import too_deep
from annotator.formats.messages.fhir.elements import URN, Address, Element, address
from annotator.formats.versions import read_status
from classifier.errors import InputError

REPORTS = ("DiagnosticReport", "Composition", "DocumentReference")
_MOST_NAMESAKES = 100
_STATUS_ORDER = ("preliminary", "", "final", "corrected", "addendum", "withdrawn")
_SCHEMA = """
CREATE TABLE resources (kind TEXT, place TEXT, base TEXT, resource TEXT);
CREATE INDEX by_kind ON resources (kind);
CREATE TABLE keys (key TEXT, kind TEXT, bundle INTEGER, file INTEGER, folder INTEGER, digest BLOB, row INTEGER);
CREATE UNIQUE INDEX by_key ON keys (key, kind, folder, file, bundle, digest);
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
"""


class Place(NamedTuple):
    name: str
    where: str
    folder: int
    file: int
    bundle: int
    """The Bundle, or else the file, that holds it. An id is sure to be unique only there."""


class Resource(Element):
    def __init__(self, value: dict[str, Any], row: int, place: Place, base: str) -> None:
        super().__init__(value)
        self.row, self.place, self.base = row, place, base
        self.container = self
        self._contained: dict[str, Resource] | None = None

    def contained(self, key: str) -> "Resource | None":
        """Contained resources refer to each other, and by "#" alone to their container."""
        outer = self.container
        if outer._contained is None:
            outer._contained = {"": outer}
            for inner in outer.children("contained"):
                resource = Resource(inner.value, outer.row, outer.place, outer.base)
                resource.container = outer
                outer._contained.setdefault(inner.text("id").removeprefix("#"), resource)
        return outer._contained.get(key)

    @property
    def identity(self) -> tuple[int, str]:
        return self.row, "" if self.container is self else self.text("id")

    @property
    def subject(self) -> Element:
        return self.child("subject", "patient")


class Store:
    """A temporary database, since a report may precede what it refers to, and an export may be of any size."""

    def __init__(self) -> None:
        self.database = sqlite3.connect("")
        self.database.executescript(_SCHEMA)

    def note(self, *name: object, value: object = True) -> None:
        """The first value under a name stays."""
        row = [json.dumps(name), json.dumps(value)]
        self.database.execute("INSERT OR IGNORE INTO notes VALUES (?, ?)", row)

    def noted(self, *name: object) -> Any:
        row = self.database.execute("SELECT value FROM notes WHERE name = ?", [json.dumps(name)]).fetchone()
        return json.loads(row[0]) if row else None

    def add(self, value: dict[str, Any], url: str, place: Place) -> None:
        references: set[str] = set()
        resource = Element(_plain(value, references, 0))
        full = address(url)
        keys = {resource.text("id"), full.key}
        # A wrong shape rejects the reports that refer to it, when they are read.
        with suppress(InputError):
            keys.update(identifier.identifier_key for identifier in resource.children("identifier"))
        stored = json.dumps(resource.value)
        # A resource that is repeated for each report is found once.
        digest = hashlib.sha256(json.dumps([full.base, stored]).encode()).digest()[:12]
        row = self.database.execute(
            "INSERT INTO resources VALUES (?, ?, ?, ?)",
            [resource.kind, json.dumps(place), json.dumps(full.base), stored],
        ).lastrowid
        for key in filter(None, keys):
            self.database.execute(
                "INSERT OR IGNORE INTO keys VALUES (?, ?, ?, ?, ?, ?, ?)",
                [json.dumps(key), resource.kind, place.bundle, place.file, place.folder, digest, row],
            )
        if resource.kind in REPORTS:
            self.note("has reports", place.bundle)
        if resource.kind in REPORTS or "hasMember" in resource or "related" in resource:
            for reference in map(address, references):
                self.note("used", place.bundle, reference.kind, reference.key)

    def all(self, kind: str) -> Iterator[Resource]:
        for (row,) in self.database.execute("SELECT rowid FROM resources WHERE kind = ?", [kind]):
            yield self.get(row)

    def get(self, row: int) -> Resource:
        query = "SELECT resource, place, base FROM resources WHERE rowid = ?"
        value, place, base = map(json.loads, self.database.execute(query, [row]).fetchone())
        return Resource(value, row, Place(*place), base)

    def follow(self, reference: Element, source: Resource, *kinds: str) -> Resource | None:
        """None where the import lacks it, or has only namesakes that may be someone else's."""
        url = reference.text("reference")
        if url.startswith("#"):
            found = source.contained(url[1:])
            return found if found and found.kind in kinds else None
        wanted = _wanted(reference)
        for candidates in self.namesakes(reference, source, *kinds):
            if len(candidates) >= _MOST_NAMESAKES:
                break
            fitting = [each for each in candidates if self._may_be_meant(each, wanted, source)]
            if fitting:
                return _latest(fitting, wanted.version)
        return None

    def namesakes(self, reference: Element, source: Resource, *kinds: str) -> Iterator[list[Resource]]:
        """The resources with that id: those of the same Bundle, then file, then folder, then all."""
        wanted, place = _wanted(reference), source.place
        kinds = tuple(kind for kind in kinds if wanted.key and wanted.kind in ("", kind))
        scope = [("folder", place.folder), ("file", place.file), ("bundle", place.bundle)]
        for narrowing in reversed(range(len(scope) + 1)):
            within = "".join(f" AND {column} = {number}" for column, number in scope[:narrowing])
            query = f"SELECT row FROM keys WHERE key = ? AND kind = ?{within} LIMIT {_MOST_NAMESAKES}"
            rows = []
            for kind in kinds:
                rows += [row for (row,) in self.database.execute(query, [json.dumps(wanted.key), kind])]
            if rows:
                yield [self.get(row) for row in rows]

    def _may_be_meant(self, candidate: Resource, wanted: Address, source: Resource) -> bool:
        if wanted.base == URN:
            return True
        base = wanted.base or source.base
        are_servers = base not in ("", URN) and candidate.base not in ("", URN)
        if (are_servers and base != candidate.base) or _of_two_patients(candidate, source.container):
            return False
        bundle = candidate.place.bundle
        if are_servers or bundle == source.place.bundle or not self.noted("has reports", bundle):
            return True
        # Bundles are often numbered from 1 each, so what serves a report in its own is taken to be that one's.
        return not any(self.noted("used", bundle, kind, wanted.key) for kind in ("", candidate.kind))


def _wanted(reference: Element) -> Address:
    return address(reference.text("reference") or reference.child("identifier").identifier_key)


def _of_two_patients(one: Resource, other: Resource) -> bool:
    first, second = (address(resource.subject.text("reference")) for resource in (one, other))
    are_ids = first.kind == second.kind == "Patient" and "|" not in first.key + second.key
    return are_ids and first.key != second.key


def _age(resource: Resource) -> tuple[int, float, int]:
    time = moment(resource.child("meta").text("lastUpdated") or resource.text("issued"))
    status = read_status(resource.text("status")) if resource.kind in ("Observation", *REPORTS) else ""
    seconds = datetime.datetime.fromisoformat(time).timestamp() if time else 0
    return resource.version_number or 0, seconds, _STATUS_ORDER.index(status)


def _latest(versions: list[Resource], wanted: str) -> Resource | None:
    if wanted:
        stated = {resource.row: resource.child("meta").text("versionId") for resource in versions}
        exact = [resource for resource in versions if stated[resource.row] == wanted]
        versions = exact or [resource for resource in versions if not stated[resource.row]]
    if len(versions) <= 1:
        return next(iter(versions), None)
    age = max(map(_age, versions))
    latest, *others = [resource for resource in versions if _age(resource) == age]
    return latest if all(other.value == latest.value for other in others) else None


def _plain(value: Any, references: set[str], depth: int) -> Any:
    """Decimals become text, so that 4.20 is stored as it was written. Gathers the references on the way."""
    if depth > limits.JSON_NESTING:
        raise InputError(too_deep())
    if isinstance(value, dict):
        if isinstance(value.get("reference"), str):
            references.add(value["reference"])
        return {key: _plain(inner, references, depth + 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [_plain(inner, references, depth + 1) for inner in value]
    return str(value) if isinstance(value, float) else value
