"""Whether the findings bear a conclusion out. A missing link proves nothing, so only their words count."""

from collections.abc import Iterable
from itertools import chain

from classifier.checks import messages
from classifier.checks.kinds import UNSUPPORTED, Note
from classifier.checks.quotes import quote_term
from classifier.checks.relations import bears_out, is_kind_of, may_be_same_place, organs_of
from classifier.checks.report import Report
from classifier.checks.statements import Phrase, Statement, Term, share_in
from classifier.checks.wording import may_be_same_side
from classifier.lexicon.concept import ANATOMY, MINOR, TREATMENTS
from classifier.text.status import Status

SAME_WORDS = 0.75
_WHOLE_DESCRIPTION = 3
"""So many findings describe the whole study."""


def is_claimed(report: Report, term: Term) -> bool:
    """Stated or offered as likely, and not merely left open."""
    is_likely = term.status == Status.UNCERTAIN and not report.wording.has("open", term.statement.plain)
    return term.status == Status.STATED or is_likely


def has_its_words(phrase: Phrase, statement: Statement) -> bool:
    return len(phrase.terms) > 1 and share_in(phrase.terms, statement.said) >= SAME_WORDS


def is_borne_out(report: Report, term: Term, statements: Iterable[Statement], by_signs: bool = False) -> bool:
    """Whether one of the statements has it as present, at its place."""
    for statement in report.among(statements):
        report.effort.spend(len(statement.terms) * (1 if term.is_finding else len(term.phrase.terms)))
        for other in statement.terms:
            if not other.is_present or not may_be_same_side(term.phrase.sides, other.phrase.sides):
                continue
            if not term.is_finding:
                is_same = not term.keys.isdisjoint(other.broader) and has_its_words(term.phrase, statement)
            elif by_signs:
                is_same = bool(other.concept) and bears_out(report.lexicon, other, term)
            else:
                is_same = is_kind_of(other, term) and may_be_same_place(report.lexicon, term, other)
            if is_same and other.phrase is not term.phrase:
                return True
    return False


def unsupported_note(report: Report, conclusion: Statement) -> Note | None:
    if report.wording.has("advice", conclusion.plain) or report.wording.has("earlier", conclusion.plain):
        return None
    findings = report.observations
    for term in conclusion.terms:
        is_abnormal = term.is_finding and term.urgency != MINOR and is_claimed(report, term)
        if not (is_abnormal or term.says_abnormal) or term.role == TREATMENTS:
            continue
        if is_borne_out(report, term, findings, by_signs=True) or _is_described(report, term):
            continue
        organs = organs_of(report.lexicon, term.site)
        about = [
            each
            for each in report.among(findings)
            if not organs.isdisjoint(each.named) and may_be_same_side(each.sides, term.phrase.sides)
        ]
        if not about and len(findings) >= _WHOLE_DESCRIPTION:
            about = findings
        if about and all(is_all_normal(report, each) for each in about):
            quote = quote_term(term)
            return Note(
                UNSUPPORTED, about[0].index, conclusion.index, messages.NORMAL_THEN_STATED.format(term=quote)
            )
        if about and _is_enlarged_unseen(report, term):
            return Note(
                UNSUPPORTED, None, conclusion.index, messages.UNDESCRIBED.format(term=quote_term(term))
            )
    return None


def _is_described(report: Report, term: Term) -> bool:
    findings = report.among(report.observations, len(term.phrase.terms))
    return any(not each.is_quiet and share_in(term.phrase.terms, each.said) >= 1 / 2 for each in findings)


def is_all_normal(report: Report, finding: Statement) -> bool:
    """In "diffusely bright, with no focal lesion", the denial only follows what was seen."""
    report.effort.spend(len(finding.phrases))
    if not finding.is_quiet or "normal" in finding.said or report.wording.has("reassuring", finding.plain):
        return finding.is_quiet
    telling = [phrase for phrase in finding.phrases if any(term.role != ANATOMY for term in phrase.terms)]
    return not telling or any(term.status == Status.DENIED for term in telling[0].terms)


def _is_enlarged_unseen(report: Report, term: Term) -> bool:
    """A diagnosis may be inferred from signs elsewhere. That an organ is large can only be seen in it."""
    organs = organs_of(report.lexicon, term.site)
    if not organs or not report.is_placed(term) or "enlarged" not in report.lexicon[term.concept].any:
        return False
    return all(
        organs.isdisjoint(organs_of(report.lexicon, other.site))
        for each in report.among(chain(report.history, report.observations))
        for other in report.terms_among(each.terms)
    )
