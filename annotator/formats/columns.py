"""Which column holds what, from its name and its first values."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from annotator.formats import dates
from annotator.formats.field_labels import Identity, date_rank, identity_of, names_the_patient
from annotator.formats.options import SINGLE_ROLES, TEXT_ROLES, Options, Question
from annotator.formats.sections import opening_kind
from classifier.text import split_report
from classifier.text.words import fold_accents

# The most telling name of each role comes first. Spaces, case, accents and "de", "di", "of" do not matter.
_NAMES = {
    "id": """id, accession, accession number, accession no, accession nr, accession num, accession nbr,
        accession id, acc, acc no, acc num, acc number, accno, report id, report number, report no, uid,
        identifier, exam id, exam number, study id, study uid, study instance uid, note id, document id,
        doc id, case id, record id, order id, order number, order proc id, id referto, numero referto,
        n referto, id esame, numero esame, codice referto, numero accesso, identificativo, id informe,
        numero informe, numero acceso, n acceso, id estudio, identificador, identifiant, numero examen,
        n examen, id examen, numero acces, befund id, befundnummer, befund nr, auftragsnummer,
        untersuchungsnummer, untersuchungs id, zugangsnummer, case, numero, nummer, nr, no""",
    "text": """text, report text, report, full report, full text, report body, radiology report, rad report,
        final report, report content, result text, note text, line text, text line, report line, narrative,
        transcription, body, content, document, note, testo, referto, testo referto, texto, informe,
        texto informe, informe radiologico, reporte, texte, compte rendu, texte compte rendu, cr, rapport,
        befundtext, bericht, berichtstext, befundbericht""",
    "date": """date, exam date, examination date, study date, report date, service date, date service,
        date exam, procedure date, date time, exam date time, study date time, report date time, exam time,
        performed, performed date, result date, chart date, chart time, timestamp, data, data esame,
        data referto, fecha, fecha estudio, fecha examen, fecha informe, date examen, date compte rendu,
        datum, untersuchungsdatum, befunddatum""",
    "code": """code, acr, acr code, code acr, acr index, diagnosis code, codes, codice, codice acr, codigo,
        codigo acr, kode, acr kode, icd, icd code, icd9, icd10""",
    "annotator": "annotator, coder, coded by",
    "language": "language, lang, lingua, idioma, langue, sprache",
    "patient": """patient id, patient number, patient no, pat id, pid, mrn, medical record number,
        subject id, nhs number, hospital number, id paziente, codice paziente, id paciente, nhc,
        numero historia, ipp, id patient, numero patient, patienten id, patientennummer, patienten nr""",
    "line": """line, line number, line no, line num, line nbr, note line, seq, sequence, seq no, riga,
        numero riga, linea, ligne, zeile, zeilennummer""",
    "status": """status, report status, result status, radiology status c name, state, stato, stato referto,
        estado, statut, etat, befundstatus""",
}
_PROSE_WORDS = 15
_COMMENT = ("comment", "coment", "kommentar")
_VAGUE_NAMES = ("note", "document", "cr")
_FILLERS = {"de", "del", "di", "du", "d", "dell", "della", "of", "the", "l"}
_SECTION_KINDS = {
    "history",
    "findings",
    "conclusion",
    "recommendation",
    "addendum",
    "technique",
    "comparison",
}
# As columns these hold an examination's name, although as headers they open a section.
_NOT_SECTIONS = """exam, examination, study, procedure, modality, title, type, image, images, protocol,
    esame, examen, estudio, untersuchung, exam description, study description, exam type, problems, birads,
    side"""
_DEFAULT_HEADERS = {
    "history": "HISTORY",
    "findings": "FINDINGS",
    "conclusion": "IMPRESSION",
    "text": "FINDINGS",
}


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    words = re.findall(r"[^\W_]+", fold_accents(name.lower()).replace("º", ""))
    return "".join(word for word in words if word not in _FILLERS) or name.strip()


def _keys(names: str) -> list[str]:
    return [name_key(name) for name in names.split(",")]


_ROLES = {key: (role, rank) for role, names in _NAMES.items() for rank, key in enumerate(_keys(names))}
_ROLES["id"] = ("id", -1)
_NOT_SECTION_KEYS = set(_keys(_NOT_SECTIONS))


@lru_cache(maxsize=4096)
def named_role(name: str) -> str:
    if name_key(name) in _ROLES:
        return _ROLES[name_key(name)][0]
    if identity_of(name) is Identity.PATIENT_NUMBER:
        return "patient"
    return "date" if date_rank(name) else ""


def _fits(name: str, role: str, values: Sequence[str]) -> bool:
    """Whether a column may take a role. Its values have a say where its name is not one of the usual ones."""
    filled = [value.strip() for value in values[:50] if not dates.is_blank(value)]
    if role == "patient" and identity_of(name) is Identity.PERHAPS_NAME and names_the_patient(name):
        return bool(filled) and all(re.fullmatch(r"[A-Za-z]{0,4}[-_]?\d+", value) for value in filled)
    if named_role(name) == role == "date" and name_key(name) not in _ROLES:
        return not filled or any(map(dates.readings, filled))
    return named_role(name) == role


def _rank(name: str, role: str) -> tuple[int, ...]:
    """The lowest is the best of the columns that fit a role."""
    listed = _ROLES.get(name_key(name), ("", len(_ROLES)))[1]
    if role == "date":
        return (0,) if listed == 0 else (*(date_rank(name) or (2, False)), listed)
    return listed, named_role(name) != role


def looks_identifying(name: str) -> bool:
    return identity_of(name) is not None or named_role(name) == "patient"


def _as_header(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", name)
    return " ".join(spaced.split()).rstrip(" :").upper()


@lru_cache(maxsize=4096)
def _section(name: str) -> tuple[str, str]:
    """The header and kind of the section that a column's name stands for, as the splitter knows them."""
    header = _as_header(name)
    if len(name) <= 60 and ":" not in header and name_key(name) not in _NOT_SECTION_KEYS:
        for candidate in (header, re.sub(r"^(REPORT|RAD) | (TEXT|TXT|SECTION)$", "", header)):
            if (kind := opening_kind(f"{candidate}: Text here.")) in _SECTION_KINDS:
                return candidate, kind
    return header, ""


def section_header(name: str, role: str) -> str:
    header, kind = _section(name)
    return header if role in ("section", kind) else _DEFAULT_HEADERS[role]


def is_known(name: str) -> bool:
    return len(name) <= 60 and bool(named_role(name) or _section(name)[1] or looks_identifying(name))


def _mean_words(values: Sequence[str]) -> float:
    return sum(len(value.split()) for value in values) / max(1, sum(1 for value in values if value.strip()))


def guess_roles(samples: Mapping[str, Sequence[str]], options: Options) -> tuple[dict[str, str], list[str]]:
    """Each column's role, given its values in the first rows, and remarks on choices that were not plain."""
    chosen = {name_key(name): role for name, role in options.columns.items()}
    roles = {
        name: role for name in samples if (role := options.columns.get(name) or chosen.get(name_key(name)))
    }
    free = [name for name in samples if name not in roles]
    remarks: list[str] = []
    roles |= _text_roles(samples, roles, remarks)
    for role in SINGLE_ROLES:
        named = [name for name in free if name not in roles and _fits(name, role, samples[name])]
        if named and role not in roles.values():
            roles[min(named, key=lambda name: _rank(name, role))] = role
    for name in free:
        roles.setdefault(name, "drop" if options.drop_identifying and looks_identifying(name) else "metadata")
    return {name: roles[name] for name in samples}, remarks


def check_single_roles(roles: Mapping[str, str]) -> None:
    for role in SINGLE_ROLES:
        if len(taken := [name for name in roles if roles[name] == role]) > 1:
            raise Question(
                f'Both "{taken[0]}" and "{taken[1]}" are set as the {role}. Choose one.', "columns"
            )


def _text_roles(
    samples: Mapping[str, Sequence[str]], chosen: Mapping[str, str], remarks: list[str]
) -> dict[str, str]:
    """Which of the columns that the user has given no role are part of the text."""
    free = [name for name in samples if name not in chosen and not looks_identifying(name)]
    words = {name: _mean_words(samples[name]) for name in free}
    kinds = {name: kind for name in words if (kind := _section(name)[1]) and name_key(name) != "text"}
    texts = [name for name in words if named_role(name) == "text"]
    texts = [name for name in texts if name_key(name) not in _VAGUE_NAMES or words[name] >= 4]
    findings = [name for name, kind in kinds.items() if kind == "findings"]
    main = next((name for name, role in chosen.items() if role == "text"), "")
    if not main and texts:
        main = max(texts, key=lambda name: (name_key(name) == "text" and words[name] > 0, words[name]))
        # Beside a column of findings, "report" may be a number and "note" a remark.
        if name_key(main) != "text" and any(words[name] > words[main] for name in findings):
            main = ""
    roles = {}
    if main:
        roles[main] = "text"
        for name, kind in kinds.items():
            if name == main or kind != "conclusion" or not _lacks_it(samples[main], samples[name]):
                continue
            # A column that is called "text" is the whole report, by the definition of the record.
            if name_key(main) == "text":
                words[name] = _PROSE_WORDS
            else:
                roles[name] = "section"
                remarks.append(f'The column "{name}" was added to the text of "{main}" as its conclusion.')
    elif {"findings", "conclusion"} & {*kinds.values()} or set(chosen.values()) & set(TEXT_ROLES):
        roles = {name: "section" for name in kinds if name not in texts or words[name] > 1}
        # "Comment" heads the conclusion in some reports, but not beside a column for that.
        plain = {name: role for name, role in roles.items() if not name_key(name).startswith(_COMMENT)}
        if any(kinds[name] == "conclusion" for name in plain):
            roles = plain
    elif len(prose := [name for name in words if words[name] >= 6]) == 1:
        roles[prose[0]] = "text"
        remarks.append(f'No column has a usual name for the text, so "{prose[0]}" was read as the text.')
    for name in words:
        like_text = words[name] >= _PROSE_WORDS or (words[name] > 0 and _named_as_text(name, kinds, texts))
        if (
            roles
            and like_text
            and name not in roles
            and not (main and _repeats(samples[name], samples[main]))
        ):
            remarks.append(
                f'The column "{name}" was kept as metadata. '
                "If it is part of the report, set it as a section (--column NAME=section)."
            )
    return roles


def _named_as_text(name: str, kinds: Mapping[str, str], texts: Sequence[str]) -> bool:
    second_of_its_name = re.fullmatch(r"(.+) \(\d+\)", name)
    return name in kinds or name in texts or bool(second_of_its_name and holds_text(second_of_its_name[1]))


def _lacks_it(texts: Sequence[str], conclusions: Sequence[str]) -> bool:
    """Whether the texts mostly have no conclusion, neither of their own nor that of another column."""
    splits = (split_report(text[:20_000]) for text in texts[:20])
    concluded = [any(section.kind == "conclusion" for section in split.sections) for split in splits]
    return 2 * sum(concluded) < len(concluded) and not _repeats(conclusions, texts)


def _repeats(parts: Sequence[str], texts: Sequence[str]) -> bool:
    """Whether a column mostly repeats what the text column has."""
    found = [
        " ".join(part.split()).lower() in " ".join(text.split()).lower()
        for part, text in zip(parts, texts, strict=True)
        if part.strip()
    ]
    return 2 * sum(found) >= len(found)


def holds_text(name: str) -> bool:
    return len(name) <= 60 and (named_role(name) == "text" or _section(name)[1] in ("findings", "conclusion"))
