"""One text from the several places in which a FHIR report may have its words."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from annotator.formats import limits
from annotator.formats.documents import without_markup
from annotator.formats.documents.extracted import Extracted
from annotator.formats.messages.attachments import fuller_report
from annotator.formats.messages.fhir.compositions import composition_text
from annotator.formats.messages.fhir.elements import Element
from annotator.formats.messages.fhir.observations import observation_blocks
from annotator.formats.messages.fhir.parts import Parts, as_sections
from annotator.formats.messages.fhir.store import Resource
from annotator.formats.messages.fhir.values import without_struck
from annotator.formats.messages.headings import has_header
from annotator.formats.sections import opening_kind
from annotator.formats.vocabulary import word_set
from classifier.document import CONCLUSION, FINDINGS
from classifier.errors import InputError
from classifier.text import split_report
from classifier.text.headers import OTHER, SIGNATURE
from classifier.text.words import fold_accents
from classifier.translation import gettext as _
from classifier.translation import gettext_noop

# A text of this length is a report, and no title or stub, even if it has no header.
_PROSE_CHARACTERS = 200
_WORD = re.compile(r"[<>≤≥]|\d+(?:[.,]\d+)?|[^\W\d_]+")
_SAYS_NOTHING = word_set("messages", "fhir.pointers", "fhir.labels") | {"pdf", "presentedform"}
_NOT_IN_A_NARRATIVE = ("text", "presentedForm", "contained", "content")

_LOST_FROM_NARRATIVE = gettext_noop(
    "Some of what is in the report's narrative is not in its text, and was left out."
)
_LOST_FROM_COMPOSITION = gettext_noop(
    "Some of what is in the report's Composition is not in its text, and was left out."
)
_LOST_FROM_OBSERVATIONS = gettext_noop(
    "Some of what is in the report's Observations is not in its text, and was left out."
)
_LOST_FROM_DOCUMENT = gettext_noop(
    "Some of what is in the report's DocumentReference is not in its text, and was left out."
)


class _Telling(NamedTuple):
    """One of the places in which a report has words, beside its attachments."""

    text: str
    loss: str
    """The warning if some of it is left out."""


class _Presented(NamedTuple):
    text: str
    fault: str
    """Why an attachment could not be read."""


def report_text(report: Resource, companions: list[Resource], parts: Parts) -> Extracted:
    """`companions` are the Compositions and DocumentReferences that are the same report."""
    parts.check_modifiers(report)
    presented, fault = _presented(report, parts)
    compositions = [
        composition_text(each, parts) for each in (report, *companions) if each.kind == "Composition"
    ]
    documents = [_presented(each, parts) for each in companions if each.kind == "DocumentReference"]
    results = as_sections(observation_blocks(report.children("result"), report, parts), "\n")
    conclusion = without_struck(parts.taken(without_markup(report.text("conclusion")))).strip()
    narrative = parts.narrative(report) if report.kind == "DiagnosticReport" else ""
    if _only_repeats(narrative, report, "\n".join([presented, *compositions]).strip(), results):
        narrative = ""
    for document in documents:
        if document.fault:
            parts.note_gap(document.fault)

    tellings = [_Telling(composition, _LOST_FROM_COMPOSITION) for composition in compositions]
    if _is_whole(narrative, conclusion):
        tellings.insert(0, _Telling(narrative, _LOST_FROM_NARRATIVE))
    else:
        tellings.append(_Telling(narrative, _LOST_FROM_NARRATIVE))
    tellings.append(_Telling(results, _LOST_FROM_OBSERVATIONS))
    tellings += [_Telling(document.text, _LOST_FROM_DOCUMENT) for document in documents]
    text, warnings = presented, []
    for telling in tellings:
        text, is_left_out = _joined(text, telling.text, conclusion)
        if is_left_out:
            warnings.append(_(telling.loss))
    for value in parts.withdrawn:
        if len(value.split()) > 1 and value in text:
            parts.warn(_("The report's text still has the words of that Observation. Check it."))

    # Beside the whole report, another form of it or its coded results are no loss.
    gaps = []
    if fault and headed_kinds(presented).isdisjoint({FINDINGS, CONCLUSION}):
        gaps.append(fault)
    if not _is_whole(presented or narrative, conclusion):
        gaps += parts.gaps
    text = _with_conclusion(text, conclusion, coded_conclusions(report))
    return Extracted(text, [*gaps, *parts.warnings, *warnings])


def _only_repeats(narrative: str, report: Resource, document: str, results: str) -> bool:
    """Whether the narrative is only a title, a pointer or a listing of what is read from elsewhere."""
    if not narrative or not (document or results):
        return False
    stated = Element() if isinstance(report.value["text"], str) else report.child("text")
    # HAPI, the commonest server, tabulates the results in its own way.
    if "hapiPropertyTable" in stated.text("div"):
        return True
    if stated.text("status") == "generated" and _is_whole(document, "") and not _is_whole(narrative, ""):
        return True
    return _words(narrative) <= _SAYS_NOTHING.union(*map(_words, _strings(report.value)))


def coded_conclusions(report: Resource) -> list[str]:
    concepts = report.concepts("conclusionCode", "codedDiagnosis")
    return [concept.words_or_code for concept in concepts if concept.words_or_code]


def _presented(resource: Resource, parts: Parts) -> _Presented:
    """The text of the attachments.

    They are meant to be one report in several formats, of which the plainest is taken. Several of one format are
    its parts.
    """
    forms: dict[str, list[Extracted]] = {}
    faults: list[tuple[str, str]] = []
    held = [content.child("attachment") for content in resource.children("content")]
    for form in [*resource.children("presentedForm"), *held]:
        try:
            media_type, found = parts.attachment(form, resource)
        except InputError as error:
            faults.append((form.text("contentType").partition(";")[0].lower(), str(error)))
            continue
        if found.text.strip():
            forms.setdefault(media_type, []).append(found)
    best = ""
    for media_type in sorted(forms, key=_plainest_first):
        other = "\n\n".join(dict.fromkeys(form.text for form in forms[media_type]))
        # Beside a whole report, a few words without a header are a title page.
        is_slight = len(other) < min(len(best), _PROSE_CHARACTERS) and not headed_kinds(other)
        is_title_page = is_slight and FINDINGS in headed_kinds(best)
        if not best or not (is_title_page or _says_all(best, other)):
            best = parts.taken(fuller_report(best, other))
        if other in best:
            for extracted in forms[media_type]:
                parts.warn(*extracted.warnings)
    for media_type, fault in faults:
        if media_type in forms:
            parts.warn(fault)
    untold = [fault for media_type, fault in faults if fault not in parts.warnings]
    return _Presented(best, untold[0] if untold else "")


def _plainest_first(media_type: str) -> tuple[bool, bool]:
    """Plain text sorts first, and PDF last."""
    return "plain" not in media_type, "pdf" in media_type


def _strings(value: Any) -> Iterator[str]:
    """What a generated narrative may repeat of its resource."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for inner in value:
            yield from _strings(inner)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key not in _NOT_IN_A_NARRATIVE or "resourceType" not in value:
                yield from _strings(inner)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(fold_accents(text).lower()))


def _says_all(text: str, other: str) -> bool:
    """Whether each line of the other is in the text, word for word or in another order."""
    words, letters = _words(text) | _SAYS_NOTHING, _letters(text[: limits.REPORT_CHARACTERS])
    for line in _without_letterhead(other[: limits.REPORT_CHARACTERS]).splitlines():
        label, _colon, value = line.partition(": ")
        # A whole sentence needs no label, but "absent" or "4 mm" may be said of something else.
        is_quoted = len(value.split()) > 2 and len(label) < 80 and _letters(value) in letters
        if not is_quoted and not _words(line) <= words:
            return False
    return True


def _without_letterhead(text: str) -> str:
    if FINDINGS not in headed_kinds(text):
        return text
    sections = [section for section in split_report(text).sections if has_header(section)]
    return "\n".join(text[each.body : each.end] for each in sections if each.kind not in (OTHER, SIGNATURE))


def headed_kinds(text: str) -> set[str]:
    sections = split_report(text[: limits.REPORT_CHARACTERS]).sections if text else []
    return {section.kind for section in sections if has_header(section)}


def _is_whole(text: str, conclusion: str) -> bool:
    is_prose = len(text.replace(conclusion, "")) >= _PROSE_CHARACTERS
    return is_prose or FINDINGS in headed_kinds(text)


def _joined(text: str, other: str, conclusion: str) -> tuple[str, bool]:
    """The report after one more part, and whether something of that part is left out."""
    if not text or not other:
        return text or other, False
    if _says_all(f"{text}\n{conclusion}", other):
        return text, False
    # A second telling of a whole report would have each finding linked twice.
    if _is_whole(text, conclusion) and len(other) < 2 * len(text):
        return text, True
    if _letters(text) in _letters(other):
        return other, False
    kinds = headed_kinds(text)
    if kinds and not opening_kind(other):
        other = f"FINDINGS:\n{other}"
    is_only_a_conclusion = opening_kind(text) == CONCLUSION and FINDINGS not in kinds
    if is_only_a_conclusion:
        return f"{other}\n\n{text}", False
    return f"{text.rstrip()}\n\n{other}", False


def _with_conclusion(body: str, conclusion: str, coded: list[str]) -> str:
    if not conclusion and not coded:
        return body
    sections = split_report(body[: limits.REPORT_CHARACTERS]).sections
    concluded = any(section.kind == CONCLUSION for section in sections)
    if concluded and _letters(conclusion) in _letters(body):
        return body
    conclusion = conclusion or "\n".join(coded)
    # A text may end in its conclusion, but "No pneumothorax." does not end in "pneumothorax."
    before = body.rstrip().removesuffix(conclusion)
    end_of_line = before[-20:].rpartition("\n")[2]
    cuts_sentence = re.search(r"\w[ \t]*$", end_of_line)
    body = body.rstrip() if cuts_sentence else before.rstrip()
    headed = conclusion if opening_kind(conclusion) == CONCLUSION else f"CONCLUSION: {conclusion}"
    return f"{body}\n\n{headed}" if body else headed


def _letters(text: str) -> str:
    return re.sub(r"[^\w<>≤≥]", "", text.lower())
