"""Texts that repeat something up to any length, and everything that reads a report."""

from functools import cache
from itertools import count, product
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from annotator.formats import limits
from annotator.formats.privacy import Patient, identifying_text, mask_text, without_identity_lines
from classifier import codes, links, questions
from classifier.checks import check_completeness
from classifier.codes.several.starter import SetStarter
from classifier.codes.suggestion import evidence_for
from classifier.document import Document
from classifier.hiding import CATEGORIES, category_spans, masked
from classifier.links.mining import mine
from classifier.questions import Form, Question, QuestionModel
from classifier.text import birads, paragraphs, split_report
from classifier.word_lists import installed

FIXTURES = Path(__file__).parent / "fixtures"


class Shape(NamedTuple):
    """Each unit is repeated at the next `{}` of the frame. In it, `{n}` counts and `{w}` is a new word."""

    frame: str
    units: tuple[str, ...]
    language: str = "en"

    def text(self, characters):
        return self.frame.format(*(_repeated(unit, characters // len(self.units)) for unit in self.units))


def _repeated(unit, characters):
    parts, length = [], 0
    for number, letters in zip(count(1), product(ascii_lowercase, repeat=4)):
        parts.append(unit.format(n=number, w="".join(reversed(letters))))
        length += len(parts[-1])
        if length > characters:
            return "".join(parts[:-1])
    raise ValueError("Too long.")


FINDINGS = "FINDINGS: {}\nIMPRESSION: Left pneumothorax."
CONCLUSIONS = "FINDINGS: There is a 9 mm nodule in the right lung at T4.\nIMPRESSION: {}"
BOTH = "FINDINGS: {}\nIMPRESSION: {}"
HISTORY = "HISTORY: {}\nIMPRESSION: Left pneumothorax."
BARE = "{}"
BREAST = "FINDINGS: Spiculated mass in the left breast.\nIMPRESSION: {}"


def _shape(frame, *units, language="en"):
    return Shape(frame, units, language)


def _long_sentence(phrase):
    """Just under the length up to which the checks read a sentence."""
    return "Seen {n} " + phrase * (1400 // len(phrase)) + "today. "


SHAPES = {
    "denials in one sentence": _shape(FINDINGS, "no left pneumothorax, "),
    "denials in one conclusion": _shape(CONCLUSIONS, "no left pneumothorax, "),
    "one sentence on each side": _shape(
        BOTH, "left effusion, no right nodule, ", "right effusion, no left mass, "
    ),
    "new words on each side": _shape(BOTH, "{w}itis ", "{w}oma "),
    "many findings": _shape(FINDINGS, "There is a {n} mm nodule in the left {w} lobe. "),
    "many denied findings": _shape(FINDINGS, "No left pneumothorax {w}. Left pneumothorax {w}. "),
    "many conclusions": _shape(CONCLUSIONS, "Left pneumothorax {w} of {n} mm. "),
    "many denying conclusions": _shape(CONCLUSIONS, "No right lung nodule {w}. Left effusion. "),
    "many measured conclusions": _shape(CONCLUSIONS, "{n}. Nodule of {n} mm at L4 {w}.\n"),
    "many of both": _shape(
        BOTH,
        "The left kidney has a {n} mm cyst, no stone and no {w} mass. " + " " * 400,
        "Right renal stone {w} of {n} mm, no left renal cyst. " + " " * 400,
    ),
    "long sentences of both": _shape(
        BOTH,
        _long_sentence("left renal cyst 5 mm, no right mass, "),
        _long_sentence("no left cyst, right mass, "),
    ),
    "long phrases of both": _shape(
        BOTH, _long_sentence("left cyst liver "), _long_sentence("right mass lung ")
    ),
    "long denials of both": _shape(
        BOTH, _long_sentence("no acute mass or "), _long_sentence("no big cyst or ")
    ),
    "one lesion in many sentences": _shape(FINDINGS, "It is a {w} mass with edema. "),
    "large parts": _shape(FINDINGS, "the aorta measures 6{n} mm, "),
    "tiny sentences": _shape(FINDINGS, "Mass. "),
    "tiny conclusions": _shape(CONCLUSIONS, "A{w}. "),
    "new words": _shape(FINDINGS, "{w}itis "),
    "one word": _shape(FINDINGS, "{w}"),
    "one letter": _shape(BOTH, "a", "A"),
    "one accented word": _shape(FINDINGS, "e\u0301"),
    "one number": _shape(BOTH, "1", "1."),
    "numbers": _shape(FINDINGS, "{n} "),
    "sizes": _shape(FINDINGS, "nodule {n} x 2 mm "),
    "dimensions": _shape(FINDINGS, "{n} x "),
    "levels": _shape(FINDINGS, "D1 T2 L4-5 D2 "),
    "sides": _shape(FINDINGS, "left right "),
    "cues": _shape(FINDINGS, "no possible history of "),
    "cues behind": _shape(FINDINGS, "mass is not seen "),
    "conjunctions": _shape(FINDINGS, "no mass or and with , "),
    "alternatives": _shape(FINDINGS, "cyst or "),
    "infections": _shape(BOTH, "infection ", "metastasis breast cancer "),
    "categories": _shape(BREAST, "Left BI-RADS 2, right 4. "),
    "categories in one sentence": _shape(BREAST, "BI-RADS 2 biopsy is recommended, "),
    "densities": _shape(BREAST, "dense breast tissue type c mass "),
    "list marks": _shape(CONCLUSIONS, "1. - • "),
    "list items": _shape(CONCLUSIONS, "- Cyst\n"),
    "brackets": _shape(BOTH, "(", "no (mass) "),
    "stops": _shape(BOTH, ".", ". "),
    "initials": _shape(FINDINGS, "Dr. A. "),
    "spaces": _shape("FINDINGS: a{}b: c: d\nIMPRESSION: e.{}f", " ", "\t"),
    "blank lines": _shape("FINDINGS: a{}b\nIMPRESSION: c.", "\n"),
    "short lines": _shape(FINDINGS, "Left knee\n"),
    "labels": _shape(FINDINGS, "LIVER: normal in "),
    "unknown labels": _shape(BARE, "Q{w}ology: x\n"),
    "colons": _shape(BARE, "a:"),
    "headers": _shape(BARE, "COMPARISON: None. CT.\n"),
    "headers on one line": _shape("FINDINGS: Cyst. {}", "COMPARISON: None. CT. "),
    "advice": _shape(CONCLUSIONS, "1. Cyst.\nRECOMMENDATION: 2. CT\n"),
    "addenda": _shape(CONCLUSIONS, "\nADDENDUM: BI-RADS"),
    "technique": _shape(BARE, "CT was performed with contrast. "),
    "one remark": _shape(BARE, "CT was performed and discussed with Dr. A{w} "),
    "history": _shape(HISTORY, "Left knee pain {w}. "),
    "page numbers": _shape(FINDINGS, "x\nPage 1 of 2\n"),
    "signatures": _shape(CONCLUSIONS, "Dr. A. Reader\n"),
    "names": _shape(BARE, "Name: Ab de White {n} "),
    "identity lines": _shape(BARE, "Patient: A{w} B{w}\nDOB 1/2/1950 MRN 7{n}\n"),
    "addresses": _shape(BARE, "a.b@"),
    "German": _shape(
        "Befund: {}\nBeurteilung: {}", "kein Pneumothorax links, ", "Z. n. Nierenzyste{w}. ", language="de"
    ),
    "German compound": _shape("Befund: {}\nBeurteilung: Zyste.", "Nierenzysten", language="de"),
    "German compounds": _shape(
        "Befund: {}\nBeurteilung: Zyste.", "Leber{w}nierenzystenwandverdickung ", language="de"
    ),
    "Spanish": _shape(
        "Hallazgos: {}\nConclusión: {}",
        "sin derrame izquierdo ni ",
        "Nódulo derecho de {n} mm. ",
        language="es",
    ),
    "French": _shape(
        "Résultats : {}\nConclusion : {}", "pas d'épanchement à gauche, ", "Sein droit ACR 4. ", language="fr"
    ),
    "Italian": _shape(
        "Referto: {}\nConclusioni: {}", "Non versamento a sinistra. ", "cisti di cm. {n} e ", language="it"
    ),
}

FORM = Form(
    (
        Question("Left pneumothorax", "presence"),
        Question("Small right lung nodule", "yes_no"),
        Question("Pleural effusion", "one", ("left", "right", "bilateral", "none")),
        Question("Nodule size", "number", unit="mm"),
        Question("BI-RADS", "ordinal", ("1", "2", "3", "4", "5")),
        Question("Breast density", "ordinal", ("a", "b", "c", "d")),
        Question("Follow-up advised", "yes_no"),
        Question("Findings", "several", ("renal cyst", "mass", "stone")),
    )
)


class Report(NamedTuple):
    document: Document
    sections: tuple

    @classmethod
    def of(cls, text, language):
        split = split_report(text, language)
        return cls(Document(text, split.sentences, language), split.sections)

    @property
    def may_be_linked(self):
        return len(self.document.findings) * len(self.document.conclusions) <= limits.SENTENCE_PAIRS


@cache
def _model(name):
    if name in _STARTERS:
        return _STARTERS[name]()
    load = {"links": links, "codes": codes, "questions": questions}[
        name.split("/")[1].split("-")[0]
    ].load_model
    return load((FIXTURES / f"{name}.npz").read_bytes())


_STARTERS = {
    "links": links.starter_model,
    "acr": codes.starter_model,
    "icd10": lambda: SetStarter(codes.Scheme.icd10()),
    "questions": lambda: QuestionModel(FORM),
}


def _suggesting(name):
    return lambda report: _model(name).suggest([report.document])


def _linking(name):
    return lambda report: report.may_be_linked and _model(name).suggest([report.document])


def _coding(name):
    def code(report):
        [suggestion] = _model(name).suggest([report.document])
        return suggestion and evidence_for(_model(name), report.document, suggestion.code)

    return code


def _split(report):
    text = report.document.text
    split = split_report(text, report.document.language)
    return paragraphs(text, split.sentences), birads(text, split)


def _check(report):
    document = report.document
    return check_completeness(document, zip(document.findings, document.conclusions, strict=False))


def _mine(report):
    document = report.document
    return mine([(1, document, list(zip(document.findings, document.conclusions, strict=False)))])


def _hide(report):
    return masked(report.document.text, category_spans(*report, CATEGORIES, installed()))


def _mask(report):
    text = report.document.text
    patient = Patient([["de White", "A"]], ["077123"])
    return identifying_text(text), mask_text(text), without_identity_lines(text), patient.mask(text)


READERS = {
    "split": _split,
    "links": _linking("links"),
    "links, paper": _linking("format-5/links-paper"),
    "links, format 2": _linking("format-2/links-default"),
    "mining": _mine,
    "completeness": _check,
    "codes": _coding("acr"),
    "codes, ICD-10": _coding("icd10"),
    "codes, trained": _coding("format-5/codes-default"),
    "codes, several": _coding("format-5/codes-several"),
    "codes, paper": _coding("format-5/codes-paper"),
    "codes, format 2": _coding("format-2/codes-default"),
    "questions": _suggesting("questions"),
    "questions, trained": _suggesting("format-5/questions-default"),
    "hiding": _hide,
    "masking": _mask,
}
