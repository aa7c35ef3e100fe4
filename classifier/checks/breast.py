"""Whether each breast's BI-RADS category fits its findings and the advice."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from classifier.checks import messages
from classifier.checks.kinds import BIRADS, Note
from classifier.checks.quotes import quote_term
from classifier.checks.report import Report
from classifier.checks.statements import Statement, Term
from classifier.checks.wording import BOTH, Sides, may_be_same_side, plain
from classifier.text.birads import Assessment, assessments, highest
from classifier.text.status import Status

_BENIGN = ("1", "2")
_SUSPICIOUS = ("4", "5")
_SIGNS = frozenset(
    {
        "spiculation",
        "washout",
        "breast_distortion",
        "pleomorphic_calcification",
        "branching_calcification",
        "clumped_enhancement",
        "developing_asymmetry",
        "cancer",
    }
)
_SHAPES = frozenset({"irregular", "suspicious", "nonparallel_orientation"})
_LESIONS = frozenset({"lesion", "calcification", "non_mass_enhancement"})
_EXPLANATIONS = frozenset(
    {"unchanged", "benign", "scar", "surgery", "radiotherapy", "fat_necrosis", "artifact"}
)
_CLAUSE = re.compile(r"[^.;\n]+")
_LONGEST_CLAUSE = 500


class _Clause(NamedTuple):
    text: str
    plain: str
    sides: Sides


def breast_notes(report: Report) -> Iterator[Note]:
    body = [*report.observations, *report.conclusions]
    if not body:
        return
    document = report.document
    found: list[Assessment] = []
    # A category among the findings may be one lesion's, or the density, so the conclusion's go first.
    for statements in (report.conclusions, body):
        if statements and not found:
            start = min(document.sentences[each.index].start for each in statements)
            found = assessments(document.text, start, document.language)
    if not found:
        return
    start = min(
        found[0].start, *(document.sentences[each.index].start for each in report.conclusions or body[-1:])
    )
    closing = [_clause(report, text[:_LONGEST_CLAUSE]) for text in _CLAUSE.findall(document.text, start)]
    seen = set()
    for side in sorted(BOTH):
        own = [each for each in found if side in each.sides or not each.sides]
        if own and (assessment := highest(own)) not in seen:
            seen.add(assessment)
            yield from _notes(report, assessment, _breasts_of(assessment, found), closing)


def _clause(report: Report, text: str) -> _Clause:
    return _Clause(text, plain(text), report.wording.sides(plain(text)))


def _breasts_of(assessment: Assessment, found: list[Assessment]) -> Sides:
    """Those for which it is the highest category."""
    outranked = [
        each.sides or BOTH for each in found if highest([assessment, each]).category != assessment.category
    ]
    return (assessment.sides or BOTH).difference(*outranked)


def _notes(report: Report, assessment: Assessment, sides: Sides, closing: list[_Clause]) -> Iterator[Note]:
    category = assessment.category
    starts = [sentence.start for sentence in report.document.sentences]
    nearest = report.statements[max(bisect_right(starts, assessment.start) - 1, 0)]
    finding, conclusion = nearest.places
    # Advice that names no side belongs to the breast that needs more.
    advice = [clause for clause in closing if clause.sides & sides or (not clause.sides and sides == BOTH)]
    if category in _BENIGN:
        if term := _suspicious_finding(report, sides):
            message = messages.SUSPICIOUS_BUT_BENIGN.format(term=quote_term(term), category=category)
            described, concluded = term.statement.places
            yield Note(BIRADS, described, conclusion if concluded is None else concluded, message)
        if any(_advises_biopsy(report, clause) for clause in advice):
            yield Note(BIRADS, finding, conclusion, messages.BIOPSY_BUT_BENIGN.format(category=category))
    elif category[0] in _SUSPICIOUS:
        is_routine = any(report.wording.has("routine", clause.plain) for clause in advice)
        if is_routine and not any(_biopsies(report, clause) for clause in closing):
            yield Note(BIRADS, finding, conclusion, messages.ROUTINE_BUT_SUSPICIOUS.format(category=category))


def _suspicious_finding(report: Report, sides: Sides) -> Term | None:
    explained = {
        each.lesion or each
        for each in report.statements
        if not _EXPLANATIONS.isdisjoint(_said_of_lesion(each))
    }
    for statement in (*report.observations, *report.conclusions):
        if (statement.lesion or statement) in explained or report.wording.has("earlier", statement.plain):
            continue
        for term in statement.findings:
            is_this_breast = may_be_same_side(term.phrase.sides, sides) and (
                term.phrase.sides or sides == BOTH
            )
            is_elsewhere = bool(term.site) and report.lexicon.acr(term.site)[:1] not in ("", "0")
            if is_this_breast and not is_elsewhere and term.status != Status.PAST and _is_suspicious(term):
                return term
    return None


def _said_of_lesion(statement: Statement) -> frozenset[str]:
    """The category itself, which is a kind of "benign", explains nothing."""
    return frozenset().union(
        *(term.broader for term in statement.terms if term.is_present and not term.is_category)
    )


def _is_suspicious(term: Term) -> bool:
    is_lesion = not _LESIONS.isdisjoint(term.broader)
    return not _SIGNS.isdisjoint(term.broader) or (is_lesion and not _SHAPES.isdisjoint(term.phrase.said))


def _biopsies(report: Report, clause: _Clause) -> list[Status]:
    mentions = report.reader.sentence(clause.text)
    return [mention.status for mention in mentions if report.lexicon.is_a(mention.named, "biopsy")]


def _advises_biopsy(report: Report, clause: _Clause) -> bool:
    wording = report.wording
    if not wording.has("advice", clause.plain) or wording.has("conditions", clause.plain):
        return False
    return any(status in (Status.STATED, Status.UNCERTAIN) for status in _biopsies(report, clause))
