"""The patient of a FHIR report."""

from contextlib import suppress

from annotator.formats.dates import plain_date
from annotator.formats.messages.fhir.elements import URN, Element, address
from annotator.formats.messages.fhir.store import Resource, Store
from annotator.formats.privacy import Patient
from classifier.errors import InputError


def note_shared_ids(store: Store) -> None:
    """Notes the ids that several people have, as when each Bundle calls its patient 1."""
    for person in store.all("Patient"):
        # A wrong shape rejects the reports that refer to it, when they are read.
        with suppress(InputError):
            key = person.text("id")
            store.note("first patient", key, value=person.row)
            if not _are_one_person(person, store.get(store.noted("first patient", key))):
                store.note("shared id", key)


def read_patient(report: Resource, store: Store) -> tuple[Patient, str]:
    """What is to be masked, and the number under which the patient's reports are kept together."""
    subject = report.subject
    found = store.follow(subject, report, "Patient")
    namesakes = next(store.namesakes(subject, report, "Patient"), [])
    # Earlier versions may have earlier names. Where it is not sure who is meant, all are masked.
    people = [found, *(each for each in namesakes if _are_one_person(each, found))] if found else namesakes
    names = [[subject.text("display")]]
    others = []
    for person in {each.identity: each for each in people}.values():
        others += _numbers(person)
        for holder in (person, *person.children("contact")):
            names += [[*name.texts("given", "family"), name.text("text")] for name in holder.children("name")]
            others += [way.text("value").removeprefix("tel:") for way in holder.children("telecom")]
        names += [maiden.texts("valueString") for maiden in person.extensions("MaidenName")]
    number = _patient_number(subject, found, store)
    numbers = [number, *_numbers(subject), *others]
    born = next(filter(None, (plain_date(person.text("birthDate")) for person in people)), None)
    return Patient(names, list(dict.fromkeys(filter(None, numbers))), born), number


def _patient_number(subject: Element, found: Resource | None, store: Store) -> str:
    """The reference, which is the same whether or not the Patient is in the import, if it tells people apart."""
    reference = subject.text("reference").partition("/_history/")[0]
    is_contained = reference.startswith("#")
    if not found or not reference:
        if reference and not is_contained:
            return reference
        return next(iter(_numbers(subject)), "")
    stated = next(iter([*_numbers(found), *_numbers(subject)]), "")
    if is_contained:
        return stated
    wanted = address(reference)
    if wanted.base == URN:
        # Unless it is the server's id, it is made anew for each Bundle.
        return reference if found.text("id") == wanted.key else stated or reference
    if store.noted("shared id", wanted.key):
        return stated or f"{reference} {found.value.get('name')} {found.text('birthDate')}"
    return reference


def _numbers(owner: Element) -> list[str]:
    return [value for identifier in owner.children("identifier") for value in identifier.texts("value")]


def _are_one_person(one: Element, other: Element) -> bool:
    if _numbers(one) and _numbers(other):
        return not set(_numbers(one)).isdisjoint(_numbers(other))
    if "birthDate" in one and "birthDate" in other:
        return one.text("birthDate") == other.text("birthDate")
    return "name" not in one or "name" not in other or one.value["name"] == other.value["name"]
