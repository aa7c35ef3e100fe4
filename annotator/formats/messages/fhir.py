"""FHIR DiagnosticReport resources in JSON, from DSTU2 to R5."""

import base64
import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from typing import Any, Self

from annotator.formats import limits
from annotator.formats.columns import opening_kind
from annotator.formats.dates import moment, plain_date
from annotator.formats.documents.html import html_text
from annotator.formats.messages.attachments import attachment_text
from annotator.formats.privacy import Patient, without_identity_lines
from annotator.formats.record import Item, Notice, Record, Rejected, Unreadable, Version
from annotator.formats.versions import read_status
from classifier.document import CONCLUSION
from classifier.errors import InputError
from classifier.text import split_report

Resource = dict[str, Any]

_REFERRED_TO = ("Patient", "Observation", "Binary")


class Resources:
    """An import's resources. They wait in a temporary database, since a report may precede what it refers to."""

    def __init__(self) -> None:
        self.files: dict[str, None] = {}
        self.store = sqlite3.connect("")
        self.store.execute("CREATE TABLE reports (file TEXT, place TEXT, resource TEXT)")
        self.store.execute("CREATE TABLE others (reference TEXT PRIMARY KEY, resource TEXT)")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()

    def add(self, value: Any, name: str, where: str) -> bool:
        """Take a resource or a Bundle's entry. False for anything else."""
        if not isinstance(value, dict):
            return False
        resource = value if "resourceType" in value else value.get("resource")
        if not isinstance(resource, dict) or "resourceType" not in resource:
            return "text" not in value and not value.keys().isdisjoint({"fullUrl", "request", "response"})
        self.files[name] = None
        kind = resource["resourceType"]
        if kind == "Bundle":
            for number, entry in enumerate(_list(resource.get("entry")), 1):
                self.add(entry, name, f"{where}, entry {number}")
        elif kind == "DiagnosticReport":
            self.store.execute(
                "INSERT INTO reports VALUES (?, ?, ?)", [name, json.dumps(where), json.dumps(resource)]
            )
        elif kind in _REFERRED_TO:
            for reference in (f"{kind}/{resource.get('id')}", value.get("fullUrl")):
                row = [json.dumps(reference), json.dumps(resource)]
                self.store.execute("INSERT OR REPLACE INTO others VALUES (?, ?)", row)
        return True

    def records(self) -> Iterator[Item]:
        numbers: Counter[str] = Counter()
        for name, place, stored in self.store.execute("SELECT * FROM reports"):
            numbers[name] += 1
            where = json.loads(place)
            try:
                yield from self._read(json.loads(stored), where, f"{name}:{numbers[name]}")
            except InputError as error:
                yield Rejected(where, str(error))
            except (AttributeError, TypeError, KeyError):
                yield Rejected(
                    where, "An element has a shape that FHIR does not allow. Validate the resource."
                )
        if not numbers:
            yield from (
                Unreadable(name, "It holds FHIR resources, but no DiagnosticReport.") for name in self.files
            )

    def _follow(self, reference: str, report: Resource) -> Resource:
        if reference.startswith("#"):
            return next((r for r in _list(report.get("contained")) if r.get("id") == reference[1:]), {})
        relative = "/".join(reference.split("/_history/")[0].split("/")[-2:])
        query = "SELECT resource FROM others WHERE reference IN (?, ?)"
        row = self.store.execute(query, [json.dumps(reference), json.dumps(relative)]).fetchone()
        return json.loads(row[0]) if row else {}

    def _read(self, report: Resource, where: str, fallback_id: str) -> Iterator[Item]:
        subject = report.get("subject") or {}
        patient = _patient(subject, self._follow(subject.get("reference", ""), report))
        faults: list[str] = []
        body = self._presented(report, faults) or _narrative(report) or self._results(report, faults)
        text = _with_conclusion(body, report)
        if faults and not text:
            raise InputError(f"There is no report text. {faults[0]}")
        when = report.get("effectiveDateTime") or report.get("effectivePeriod", {}).get("start")
        when = when or report.get("issued", "")
        date, identifier = plain_date(when), _identifier(report)
        exam, status = _concept(report.get("code")), str(report.get("status", ""))
        metadata = {"exam": exam, "status": status, "date_as_typed": "" if date else when}
        yield Record(
            patient.mask(text),
            identifier or fallback_id,
            language=str(report.get("language", "")),
            date=date,
            metadata={key: value for key, value in metadata.items() if value},
            patient=next(iter(patient.numbers), ""),
            where=where,
            id_is_made_up=not identifier,
            version=Version(read_status(status), _issued(report), subject=f"FHIR {exam}"),
        )
        yield from (Notice(where, f"{fault} The rest of the report was imported.") for fault in faults[:1])

    def _presented(self, report: Resource, faults: list[str]) -> str:
        """The forms are meant to be one report in several formats, so the plainest readable one is taken."""
        forms = _list(report.get("presentedForm"))
        texts: dict[str, list[str]] = {}
        for form in forms:
            source = form if "data" in form else self._follow(form.get("url", ""), report)
            media_type = form.get("contentType") or source.get("contentType", "")
            try:
                if "data" not in source:
                    raise InputError("The presentedForm is only a link, which is never followed.")
                data = base64.b64decode("".join(source["data"].split()), validate=True)
                if (text := attachment_text(data, media_type).text).strip():
                    texts.setdefault(media_type.split(";")[0], []).append(text)
            except InputError as error:
                faults.append(str(error))
            except ValueError:
                faults.append("The presentedForm is not valid base64.")
        if not texts:
            return ""
        faults.clear()
        best = min(texts, key=lambda media_type: ("plain" not in media_type, "pdf" in media_type))
        return "\n\n".join(dict.fromkeys(texts[best]))

    def _results(self, report: Resource, faults: list[str]) -> str:
        lines = []
        for result in _list(report.get("result")):
            observation = self._follow(result.get("reference", ""), report)
            if not observation:
                faults.append("The report refers to an Observation that is not in the file.")
            quantity = observation.get("valueQuantity", {})
            value = (
                observation.get("valueString")
                or _concept(observation.get("valueCodeableConcept"))
                or f"{quantity.get('value', '')} {quantity.get('unit', '')}".strip()
            )
            if value:
                label = _concept(observation.get("code"))
                lines.append(f"{label}: {value}" if label else value)
        text = "\n".join(lines)
        return f"FINDINGS:\n{text}" if text and not opening_kind(text) else text


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _concept(concept: Resource | None) -> str:
    concept = concept or {}
    displays = (coding.get("display") for coding in _list(concept.get("coding")))
    return str(concept.get("text") or next(filter(None, displays), ""))


def _identifier(report: Resource) -> str:
    """The accession number, or else another business identifier, or else the server's id."""
    identifiers = [found for found in _list(report.get("identifier")) if found.get("value")]
    for found in identifiers:
        if any(coding.get("code") == "ACSN" for coding in _list(found.get("type", {}).get("coding"))):
            return str(found["value"])
    return str(identifiers[0]["value"] if identifiers else report.get("id", ""))


def _issued(report: Resource) -> str:
    return moment(report.get("issued") or report.get("meta", {}).get("lastUpdated", ""))


def _patient(subject: Resource, resource: Resource) -> Patient:
    names = [
        [*_list(name.get("given")), *_list(name.get("family")), name.get("text", "")]
        for name in _list(resource.get("name"))
    ]
    identifiers = [*_list(resource.get("identifier")), *_list(subject.get("identifier"))]
    reference = subject.get("reference", "")
    numbers = ["" if reference.startswith("#") else reference, *(found.get("value") for found in identifiers)]
    return Patient(
        [*names, [subject.get("display", "")]],
        [str(number) for number in numbers if number],
        plain_date(resource.get("birthDate", "")),
    )


def _narrative(report: Resource) -> str:
    narrative = report.get("text") or {}
    text = html_text(narrative.get("div", "")).text
    # A server's default narrative only lists the resource's elements, the patient among them.
    if narrative.get("status") == "empty" or re.match(r"Generated Narrative|id ?: ", text):
        return ""
    if display := (report.get("subject") or {}).get("display", "").strip():
        text = re.sub(rf"(?<!\w){re.escape(display)}(?!\w)", "X" * len(display), text)
    return without_identity_lines(text).strip()


def _with_conclusion(body: str, report: Resource) -> str:
    conclusion = report.get("conclusion", "").strip()
    if not conclusion and not body:
        conclusion = "\n".join(filter(None, map(_concept, _list(report.get("conclusionCode")))))
    if not conclusion:
        return body
    sections = split_report(body[: limits.REPORT_CHARACTERS]).sections
    concluded = any(section.kind == CONCLUSION for section in sections)
    if concluded and _letters(conclusion) in _letters(body):
        return body
    body = body.rstrip().removesuffix(conclusion).rstrip()
    headed = conclusion if opening_kind(conclusion) == CONCLUSION else f"CONCLUSION: {conclusion}"
    return f"{body}\n\n{headed}" if body else headed


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
