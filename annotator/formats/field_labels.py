"""What a label, on a column or in a document, says that its value is. It is read by its words, in any order."""

import re
from enum import Enum, auto
from functools import lru_cache

from classifier.text.words import fold_accents


class Identity(Enum):
    NAME = auto()
    PERHAPS_NAME = auto()
    """A bare "Name" may be an examination's, and a bare "Patient" may hold a number."""
    BIRTH_DATE = auto()
    PATIENT_NUMBER = auto()
    OTHER_NUMBER = auto()
    """Of a stay, an insurance or a telephone: it identifies, but is not fit to group a patient's reports."""
    OTHER = auto()


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_FILLERS = _set("of the s and or de del della dell di du d l la le e et y o und des der am il c 1 2")
_PATIENT = _set("""patient patients pat pt paziente paz pz assistito paciente pac patiente patienten patientin
    person subject""")
_NAME = _set("name names nm nome nombre nombres nom noms namen")
_PERSONAL_NAME = _set("""surname surnames forename forenames fname lname mname cognome nominativo apellido
    apellidos prenom prenoms patronyme patronymique vorname vornamen nachname familienname zuname geburtsname
    rufname""")
_WHICH_NAME = _set("""first last middle given family full maiden legal preferred birth mother father spouse
    guardian initial initials completo primer primo segundo complet famille usage usuel naissance jeune fille
    marital vor nach voller vollstandiger""")
_WHO = _set("identity identite identita identidad generalita anagrafica")
_BIRTH = _set(
    "birth birthday born dob nascita nato nata nacimiento nac nacido nacida naissance ddn geburt geburts geb geboren"
)
_NUMBER = _set("id identifier identification number no num nbr nr n numero nummer identificativo identifiant")
_KEY = _set("code codice codigo cod key uid durable source value")
_RECORD_NUMBER = _set("mrn pid empi mpi nhc ipp nhs chi cip")
_RECORD = _set("hospital chart medical med record rec historia clinica cartella dossier")
_OTHER_NUMBER = _set("ssn dni nif nie nir nss csn phone telephone mobile telefono telefon fallnummer kvnr")
_NUMBERED = _set("social security securite sociale insurance versicherten fiscale tessera sanitaria")
_CONTACT = _set("""address street postcode postal zip email mail indirizzo direccion domicilio adresse anschrift
    strasse plz""")
_CONTACT_DETAIL = _set("home work cell line enc encounter account visit")
_NOT_THE_PATIENT = _set("""doctor dr physician provider prov radiologist referring ordering attending author
    technologist medico medecin arzt exam study procedure proc file class type status location department
    site facility sex gender race language position weight peso poids gewicht""")
_DATE = _set("date dt dttm datetime dts data fecha datum")
_TIME = _set("time timestamp ts ora hora heure zeit zeitpunkt uhrzeit")
_EXAMINATION = _set("""exam examination study service procedure proc scan imaging acquisition performed esame
    esecuzione prestazione erogazione examen estudio exploracion realizacion prueba realisation acte
    untersuchung untersuchungs leistungs""")
_STAGE = _set("completed complete completion begin start started end ended local utc on at")
_REPORT = _set("""report reported result note chart document dictated dictation signed final finalized finalised
    finalizing verified issued referto refertazione firma informe compte rendu cr validation befund befundungs
    bericht berichts freigabe""")
_REVISION = _set(
    "last updated update modified amended corrected addendum version modifica modificacion modification"
)
_ORDER = _set("order ordered ordering request requested contact richiesta solicitud demande auftrags")

_VOCABULARY = (
    *(_PATIENT, _NAME, _PERSONAL_NAME, _WHICH_NAME, _BIRTH, _NUMBER, _KEY, _RECORD_NUMBER, _RECORD),
    *(_OTHER_NUMBER, _NUMBERED, _CONTACT, _DATE, _TIME, _EXAMINATION, _STAGE, _REPORT, _ORDER),
)
_KNOWN = frozenset().union(*_VOCABULARY)
_LONGEST_LABEL = 80


def _pieces(word: str) -> list[str]:
    """The known words that were run together in PATIENTNAME or Geburtsdatum, or none."""
    if word in _KNOWN:
        return [word]
    for cut in range(len(word) - 2, 1, -1):
        if word[:cut] in _KNOWN and (rest := _pieces(word[cut:].removeprefix("of"))):
            return [word[:cut], *rest]
    return []


@lru_cache(maxsize=4096)
def label_words(label: str) -> frozenset[str]:
    if len(label) > _LONGEST_LABEL:
        return frozenset()
    plain = fold_accents(label.replace("º", " ").replace("#", " number "))
    plain = re.sub(r"(?<=\b[A-Za-z])\.(?=[A-Za-z]\b)", "", plain)
    plain = re.sub(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z]{2}|\d)", " ", plain).lower()
    # A format, as in "DOB (dd/mm/yyyy)", says nothing of the meaning.
    plain = re.sub(r"\([dmyjatg/. -]+\)", " ", plain)
    plain = re.sub(r"(?<=patient)(?:[/*:_(]-?| )in\b", "", plain)
    plain = re.sub(r"\bne(e|\(e\))?[ _]le\b", "born", plain)
    words = [word for word in re.findall(r"[^\W_]+", plain) if word not in _FILLERS]
    return frozenset(piece for word in words for piece in (len(word) <= 30 and _pieces(word)) or [word])


def names_the_patient(label: str) -> bool:
    return bool(label_words(label) & _PATIENT)


@lru_cache(maxsize=4096)
def identity_of(label: str) -> Identity | None:
    """Doctors' names and numbers are not counted: a study may well compare radiologists or referrers."""
    words = label_words(label)
    if not words or words & _NOT_THE_PATIENT:
        return None
    of_patient = bool(words & _PATIENT)
    rest = words - _PATIENT - _WHO
    if not rest:
        return None if words == {"subject"} else Identity.PERHAPS_NAME
    if rest <= _NAME | _PERSONAL_NAME | _WHICH_NAME:
        if not of_patient and (rest <= _NAME or rest in ({"first"}, {"last"})):
            return Identity.PERHAPS_NAME
        if rest & (_NAME | _PERSONAL_NAME) or rest >= {"first", "last"}:
            return Identity.NAME
        if of_patient and rest <= {"first", "last", "middle", "given", "family", "full"}:
            return Identity.NAME
    if rest & _BIRTH:
        is_date = rest <= _BIRTH | _DATE | _TIME | {"f", "on", "el", "tag"}
        return Identity.BIRTH_DATE if is_date else Identity.OTHER
    if _is_patient_number(rest, of_patient):
        return Identity.PATIENT_NUMBER
    return _other_identity(rest, of_patient)


def _is_patient_number(words: frozenset[str], of_patient: bool) -> bool:
    if not words <= _NUMBER | _KEY | _RECORD_NUMBER | _RECORD:
        return False
    if words & _RECORD_NUMBER or (of_patient and words & (_NUMBER | _KEY)):
        return True
    # "Record ID" numbers a row, and "Hospital ID" a hospital.
    if words & {"record", "rec"}:
        return bool(words & {"medical", "med"})
    return bool(words & _RECORD and words & (_NUMBER - {"id"}))


def _other_identity(words: frozenset[str], of_patient: bool) -> Identity | None:
    subject = words - _NUMBER - _KEY - _CONTACT_DETAIL
    numbered = subject <= _NUMBERED and (len(subject) > 1 or subject != words)
    if subject and (subject <= _OTHER_NUMBER or numbered):
        return Identity.OTHER_NUMBER
    if (subject and subject <= _CONTACT) or words & {"email", "mrn"}:
        return Identity.OTHER
    if of_patient and words & (_NAME | _PERSONAL_NAME | _NUMBER | _CONTACT | _OTHER_NUMBER):
        return Identity.OTHER
    return None


def date_rank(label: str) -> tuple[int, bool] | None:
    """How well a column would date a report, the lowest being best. None if it dates something else.

    The examination comes before the report and the order, and a date before what may be only a time of day.
    """
    words = label_words(label)
    event = words - _DATE - _TIME
    says_when = event != words or bool(words & {"on", "at"}) or words == {"performed"}
    if not says_when or not event <= _EXAMINATION | _STAGE | _REPORT | _ORDER:
        return None
    perhaps_no_day = bool(words & _TIME) and not words & _DATE
    if event & _ORDER:
        return 4, perhaps_no_day
    if event & _REPORT:
        return 3, perhaps_no_day
    if event & _EXAMINATION or any(word.startswith("complet") for word in event):
        return 1, perhaps_no_day
    return None if event else (2, perhaps_no_day)


def dates_the_version(label: str) -> bool:
    """Whether a column says when the report was written, signed or changed."""
    words = label_words(label)
    event = words - _DATE - _TIME
    says_when = event != words or bool(words & {"on", "at", "last"})
    return says_when and bool(event & (_REPORT | _REVISION)) and event <= _REPORT | _REVISION | _STAGE
