"""How much a denial rules out: on which side, at which level, and of which kind."""

from collections.abc import Sequence

from classifier.checks.relations import (
    in_same_organ,
    may_be_same_place,
    organs_of,
)
from classifier.checks.report import Report
from classifier.checks.statements import Statement, Term
from classifier.checks.wording import may_be_same_side, plain
from classifier.document import CONCLUSION
from classifier.lexicon.concept import ANATOMY
from classifier.text import cues
from classifier.text.status import Status

_CHARACTERS_IN_A_STEP = 4


def is_outright(report: Report, denied: Term, stated: Term) -> bool:
    """The two name the very same finding, and the denial is not kept to another side, level, part or grade."""
    lexicon, wording = report.lexicon, report.wording
    if denied.concept != stated.concept or denied.named == "lesion":
        return False
    if not lexicon.sites(denied.concept) and not in_same_organ(lexicon, denied, stated):
        return False
    scope = _scope(denied)
    if _is_set_apart(report, denied, stated, scope) or wording.has("gone", denied.statement.plain):
        return False
    return not any(
        wording.has("restricting", plain(term.wording))
        or (term.role == ANATOMY and not may_be_same_place(lexicon, term, stated))
        for term in scope
        if _is_new(report, term, stated, stated.statement.said)
    )


def _is_set_apart(report: Report, denied: Term, stated: Term, scope: Sequence[Term]) -> bool:
    """Whether the denial is of another side, level, size or time, or only of further lesions."""
    wording, denial, statement = report.wording, denied.statement, stated.statement
    report.effort.spend(len(denial.terms) + len(denial.text) // _CHARACTERS_IN_A_STEP)
    sides, stated_sides = denied.phrase.sides, stated.phrase.sides
    if not may_be_same_side(sides, stated_sides) or not at_same_level(denied, statement):
        return True
    if len(sides) == 1 and not stated_sides and not has_only(report, sides):
        return True
    words = plain(" ".join(phrase.text for phrase in {term.phrase: None for term in scope}))
    if wording.has("others", plain(denial.text[: denied.phrase.end])) or wording.has("thresholds", words):
        return True
    return wording.has("earlier", statement.plain) and wording.has("earlier", denial.plain)


def leaves_no_room(report: Report, denied: Term, stated: Term) -> bool:
    """ "No acute fracture" leaves room for an old one, and "no left effusion" for one on the right."""
    wording, denial, statement = report.wording, denied.statement, stated.statement
    sides = denied.phrase.sides
    scope = _scope(denied)
    if _is_set_apart(report, denied, stated, scope):
        return False
    said = statement.said | (statement.lesion.said if statement.lesion else frozenset())
    unexplained = [term for term in scope if term is not denied and _is_new(report, term, stated, said)]
    is_particular = (
        denial.section == CONCLUSION
        and len(sides) == 1
        and (denied.phrase.own_sides or report.is_placed(denied))
    )
    if any(wording.has("restricting", plain(term.wording)) for term in unexplained):
        return False
    if is_particular:
        return all(
            may_be_same_place(report.lexicon, term, stated) for term in unexplained if term.role == ANATOMY
        )
    if any(term.role for term in unexplained):
        return False
    is_exact = denial.section == CONCLUSION and report.is_placed(denied)
    return (2 if is_exact else 3) * len(unexplained) <= len(scope) and _is_about_same_place(
        report, denied, stated
    )


def _is_new(report: Report, term: Term, stated: Term, said: frozenset[str]) -> bool:
    """Whether a word of a denial narrows it to something that the statement does not say."""
    is_its_site = term.role == ANATOMY and bool(stated.site) and report.lexicon.is_a(stated.site, term.named)
    return (
        term.keys.isdisjoint(said)
        and not is_its_site
        and not report.wording.has("describing", plain(term.wording))
    )


def _is_about_same_place(report: Report, denied: Term, stated: Term) -> bool:
    """Among the findings, a bare "no mass" is about the organ in hand, whichever that is."""
    if denied.statement.section == CONCLUSION or not denied.is_finding or report.is_placed(denied):
        return True
    if in_same_organ(report.lexicon, denied, stated):
        return True
    return len(denied.phrase.terms) > 1 or not organs_of(report.lexicon, stated.site)


def _scope(denied: Term) -> list[Term]:
    """Its phrase, with the words that a list shares: "no acute fracture or dislocation of the hip"."""
    phrases, place = denied.statement.phrases, denied.phrase.place
    scope = list(denied.phrase.terms)
    for before in reversed(phrases[:place]):
        if not before.terms or before.terms[-1].status != Status.DENIED:
            break
        scope += [term for term in before.terms if term.status == Status.DENIED and _is_shared(term)]
    if not any(term.role == ANATOMY for term in scope):
        following = [phrase for phrase in phrases[place + 1 :] if phrase.is_quiet]
        scope += [term for phrase in following[-1:] for term in phrase.terms if term.role == ANATOMY]
    return scope


def _is_shared(term: Term) -> bool:
    return not term.is_finding and term.role != ANATOMY


def at_same_level(denied: Term, statement: Statement) -> bool:
    denial = denied.statement
    if not denial.levels:
        return denial.section == CONCLUSION or not statement.levels
    if not statement.levels:
        return denial.section == CONCLUSION and not cues.levels(denied.phrase.text) and bool(denial.findings)
    return statement.levels <= denial.levels or denial.levels <= statement.levels


def has_only(report: Report, sides: frozenset[str]) -> bool:
    return report.observed_sides <= sides
