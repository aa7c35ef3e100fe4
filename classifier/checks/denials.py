"""One sentence states what another denies or calls normal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

from classifier.checks import messages
from classifier.checks.kinds import NEGATION, Note
from classifier.checks.quotes import quote_phrase, quote_term
from classifier.checks.reach import at_same_level, has_only, is_outright, leaves_no_room
from classifier.checks.relations import (
    bears_out,
    in_same_organ,
    is_kind_of,
    is_sign_of,
    may_be_same_place,
    organs_of,
)
from classifier.checks.report import Report
from classifier.checks.statements import Phrase, Statement, Term, share_in
from classifier.checks.support import (
    SAME_WORDS,
    has_its_words,
    is_all_normal,
    is_borne_out,
    is_claimed,
    unsupported_note,
)
from classifier.checks.wording import BOTH, may_be_same_side, plain
from classifier.document import CONCLUSION, Link
from classifier.lexicon.concept import ANATOMY, CRITICAL, DIAGNOSES, MINOR, QUALITIES
from classifier.text.status import Status

_LONG_DENIAL = 3
_NEAREST = 10
_HARMLESS = frozenset({"benign", "chronic", "unchanged", "normal"})
_LUMPS = frozenset({"lesion", "cyst", "stone", "collection"})


def denial_notes(report: Report, links: Set[Link]) -> Iterator[Note]:
    linked = {conclusion for finding, conclusion in links if not report.statements[finding].is_quiet}
    for conclusion in report.conclusions:
        note = (
            _denied_by_conclusion(report, conclusion)
            or _denied_by_findings(report, conclusion)
            or _denied_word_for_word(report, conclusion)
            or _denied_despite_signs(report, conclusion)
            or _described_denial(report, conclusion)
            or _stated_against_all(report, conclusion)
            or _denied_against_all(report, conclusion)
            or _abnormal_against_all(report, conclusion)
        )
        if not note and conclusion.index not in linked:
            note = unsupported_note(report, conclusion)
        if note:
            yield note
    yield from _within_findings(report)
    for finding in report.observations:
        if note := _described_denial(report, finding):
            yield note


def _denied_by_conclusion(report: Report, conclusion: Statement) -> Note | None:
    for denied in conclusion.denied:
        stated = _contradicted(report, denied, report.observations)
        if (
            stated
            and not _is_repeated(report, denied)
            and not is_borne_out(report, denied, report.conclusions_that_say(denied))
        ):
            message = messages.STATED_THEN_DENIED.format(term=quote_term(stated))
            return Note(NEGATION, stated.statement.index, conclusion.index, message)
    return None


def _denied_word_for_word(report: Report, conclusion: Statement) -> Note | None:
    """A long denial that repeats a finding needs no concept, and no other conclusion can excuse it."""
    wording = report.wording
    if wording.has("others", conclusion.plain) or wording.has("gone", conclusion.plain):
        return None
    for phrase in conclusion.phrases:
        denied = [term for term in phrase.terms if term.status == Status.DENIED and term.role != ANATOMY]
        if not denied or len(phrase.terms) < _LONG_DENIAL or _is_repeated(report, denied[0]):
            continue
        for finding in report.among(report.observations, len(phrase.terms)):
            if (
                finding.is_quiet
                or not has_its_words(phrase, finding)
                or share_in(denied, finding.said) < 2 / 3
            ):
                continue
            missing = [term for term in denied if term.keys.isdisjoint(finding.said)]
            is_narrowed = any(
                term.is_finding or wording.has("restricting", plain(term.wording)) for term in missing
            )
            if (
                not is_narrowed
                and may_be_same_side(phrase.sides, finding.sides)
                and at_same_level(denied[0], finding)
            ):
                message = messages.STATED_THEN_DENIED.format(term=quote_phrase(phrase))
                return Note(NEGATION, finding.index, conclusion.index, message)
    return None


def _denied_by_findings(report: Report, conclusion: Statement) -> Note | None:
    for finding in report.among(report.observations):
        for denied in finding.denied:
            stated = _contradicted(report, denied, [conclusion])
            by_signs = stated is not None and not (
                stated.concept == denied.concept and report.is_placed(denied)
            )
            if stated and not is_borne_out(report, stated, report.observations, by_signs):
                message = messages.DENIED_THEN_STATED.format(term=quote_term(denied))
                return Note(NEGATION, finding.index, conclusion.index, message)
    return None


def _stated_against_all(report: Report, conclusion: Statement) -> Note | None:
    """The findings deny what is concluded, and none of them states it or a sign of it."""
    for stated in conclusion.findings:
        if not is_claimed(report, stated) or report.wording.has("earlier", conclusion.plain):
            continue
        for finding in report.among(report.observations):
            for denied in report.terms_among(finding.denied):
                if is_outright(report, denied, stated) and not is_borne_out(
                    report, stated, report.observations, by_signs=True
                ):
                    message = messages.DENIED_THEN_STATED.format(term=quote_term(denied))
                    return Note(NEGATION, finding.index, conclusion.index, message)
    return None


def _denied_against_all(report: Report, conclusion: Statement) -> Note | None:
    """The findings state what is denied, and no conclusion takes it up."""
    for denied in conclusion.denied:
        for finding in report.among(report.observations):
            for stated in report.terms_among(finding.findings):
                if stated.status != Status.STATED or not is_outright(report, denied, stated):
                    continue
                if not _is_taken_up(report, stated):
                    message = messages.STATED_THEN_DENIED.format(term=quote_term(stated))
                    return Note(NEGATION, finding.index, conclusion.index, message)
    return None


def _is_taken_up(report: Report, stated: Term) -> bool:
    return any(bears_out(report.lexicon, stated, term) for term in report.terms_among(report.concluded))


def _abnormal_against_all(report: Report, conclusion: Statement) -> Note | None:
    """A part is called abnormal, and every finding that names it calls it normal."""
    if report.wording.has("advice", conclusion.plain):
        return None
    for phrase in conclusion.phrases:
        abnormal = next((term for term in phrase.terms if term.says_abnormal), None)
        if not abnormal or any(term.is_finding for term in phrase.terms):
            continue
        for part in (
            term for term in phrase.terms if term.role == ANATOMY and organs_of(report.lexicon, term.site)
        ):
            about = [
                each
                for each in report.among(report.observations)
                if part.concept in each.named and may_be_same_side(each.sides, phrase.sides)
            ]
            is_of_the_rest = any(report.wording.has("others", each.plain) for each in about)
            if about and not is_of_the_rest and all(is_all_normal(report, each) for each in about):
                message = messages.NORMAL_THEN_STATED.format(term=quote_phrase(phrase))
                return Note(NEGATION, about[0].index, conclusion.index, message)
    return None


def _is_repeated(report: Report, denied: Term) -> bool:
    """A denial that the findings make in the same words is about something else than what they state."""
    return any(
        share_in(denied.phrase.terms, finding.named) >= SAME_WORDS
        and denied.phrase.sides <= (finding.sides or BOTH)
        and not report.wording.has("others", finding.plain)
        and any(not denied.keys.isdisjoint(other.keys) for other in report.terms_among(finding.denied))
        for finding in report.among(report.observations, len(denied.phrase.terms))
    )


def _contradicted(report: Report, denied: Term, statements: Sequence[Statement]) -> Term | None:
    """The term, in one of the statements, that a denial leaves no room for."""
    for statement in report.among(statements):
        if denied.keys.isdisjoint(statement.said):
            continue
        report.effort.spend(len(statement.terms) * len(denied.phrase.terms))
        for stated in statement.terms:
            if _is_same_thing(report, denied, stated) and leaves_no_room(report, denied, stated):
                return stated
    return None


def _is_same_thing(report: Report, denied: Term, stated: Term) -> bool:
    lexicon = report.lexicon
    is_repetition = stated.is_present and has_its_words(denied.phrase, stated.statement)
    if not is_claimed(report, stated) and not (is_repetition and denied.statement.section == CONCLUSION):
        return False
    if not denied.is_finding:
        # Of words that the lexicon does not know as findings, only a close repetition can be trusted.
        first = next(
            term for term in report.terms_among(denied.statement.terms) if term.status == Status.DENIED
        )
        is_head = first is denied and not any(term.is_finding for term in denied.phrase.terms)
        is_repeated = share_in(denied.phrase.terms, stated.phrase.said) == 1 and len(denied.phrase.terms) > 1
        return is_head and is_repeated and not denied.keys.isdisjoint(stated.broader)
    if not stated.is_finding or not may_be_same_place(lexicon, denied, stated):
        return False
    if denied.named == "lesion" and stated.named != "lesion":
        return False
    return denied.named in stated.broader or (denied.concept in stated.broader and denied.role != QUALITIES)


def _within_findings(report: Report) -> Iterator[Note]:
    """Only what names its own place, as "pneumothorax" does, can be told to be the same in two findings."""
    stating: defaultdict[str, list[Term]] = defaultdict(list)
    for finding in report.observations:
        for term in finding.findings:
            if term.status == Status.STATED and report.is_placed(term) and term.urgency != MINOR:
                stating[term.concept].append(term)
    for finding in report.observations:
        for denied in filter(report.is_placed, finding.denied):
            for stated in stating[denied.concept][:_NEAREST]:
                if _are_at_odds(report, denied, stated):
                    quotes = {"stated": quote_term(stated), "denied": quote_term(denied)}
                    yield Note(
                        NEGATION, stated.statement.index, None, messages.FINDINGS_DISAGREE.format(**quotes)
                    )


def _are_at_odds(report: Report, denied: Term, stated: Term) -> bool:
    denial, statement = denied.statement, stated.statement
    report.effort.spend(len(denial.terms))
    is_same_setting = denial.heading == statement.heading and denial.levels == statement.levels
    # After "a left effusion", a bare "no effusion" may well be said of the right side.
    is_same_side = denied.phrase.sides >= stated.phrase.sides or abs(denial.index - statement.index) == 1
    return (
        denial is not statement
        and is_same_setting
        and is_same_side
        and not report.wording.has("earlier", statement.plain)
        and share_in(denial.terms, statement.said) >= 1 / 2
        and leaves_no_room(report, denied, stated)
    )


def _denied_despite_signs(report: Report, conclusion: Statement) -> Note | None:
    """A conclusion denies a diagnosis, and no conclusion accounts for what the findings show of it."""
    wording = report.wording
    for denied in conclusion.denied:
        report.effort.spend(len(conclusion.terms))
        words = plain(conclusion.text[: denied.phrase.end])
        if not denied.is_finding or wording.has("others", words) or _is_repeated(report, denied):
            continue
        if wording.has("earlier", words):
            continue
        for finding in report.among(report.observations):
            sign = _sign_in(report, finding, denied)
            if sign and is_borne_out(report, denied, report.conclusions_that_say(denied)):
                break
            if sign and not (sign.concept and _is_taken_up(report, sign)):
                quotes = {"described": quote_term(sign), "denied": quote_term(denied)}
                return Note(
                    NEGATION, finding.index, conclusion.index, messages.SIGN_THEN_DENIED.format(**quotes)
                )
    return None


def _sign_in(report: Report, finding: Statement, denied: Term) -> Term | None:
    """Something abnormal at the place of a denial, that suggests what is denied and has no other explanation."""
    lexicon, phrase = report.lexicon, denied.phrase
    if (
        finding.is_quiet
        or not may_be_same_side(phrase.sides, finding.sides)
        or not at_same_level(denied, finding)
    ):
        return None
    report.effort.spend(len(phrase.terms) + len(finding.terms))
    unexplained = [term for term in phrase.terms if term is not denied and term.keys.isdisjoint(finding.said)]
    if any(report.wording.has("restricting", plain(term.wording)) for term in unexplained):
        return None
    if any(not denied.keys.isdisjoint(term.broader) for term in finding.denied):
        return None
    # A denial that names a side and a part is about what was seen there.
    is_particular = len(phrase.own_sides) == 1 and (
        phrase.sides <= finding.sides or has_only(report, phrase.sides)
    )
    is_explained = not _HARMLESS.isdisjoint(finding.said) or any(
        term.role == DIAGNOSES and not is_kind_of(denied, term) for term in finding.findings
    )
    for term in finding.findings:
        is_akin = is_sign_of(lexicon, term, denied) or is_kind_of(denied, term)
        if not is_akin or not may_be_same_place(lexicon, term, denied) or is_explained:
            continue
        if "tumour" in denied.broader and term.urgency != CRITICAL and "suspicious" not in finding.said:
            continue
        if is_particular or (
            in_same_organ(lexicon, term, denied) and _has_several_signs(report, finding, denied)
        ):
            return term
    return None


def _has_several_signs(report: Report, finding: Statement, denied: Term) -> bool:
    return (
        len(
            {
                term.concept
                for term in report.terms_among(finding.findings)
                if is_sign_of(report.lexicon, term, denied)
            }
        )
        > 1
    )


def _described_denial(report: Report, statement: Statement) -> Note | None:
    """Nobody measures what is not there, or calls it slight."""
    wording = report.wording
    denials = [term for term in statement.denied if term.is_finding]
    if not denials or wording.has("gone", statement.plain) or wording.has("others", statement.plain):
        return None
    # Further on in a sentence, the reach of the denial is less sure.
    denied = denials[0]
    phrase = denied.phrase
    if (
        wording.has("thresholds", phrase.plain)
        or set(phrase.text) & set("<>≤≥")
        or _has_present_finding(phrase)
    ):
        return None
    is_measured = bool(phrase.sizes) and not _LUMPS.isdisjoint(denied.broader)
    descriptions = [
        term
        for term in phrase.terms
        if term.status == Status.DENIED
        and term.role in ("", QUALITIES)
        and wording.is_word("describing", plain(term.wording))
    ]
    is_first = all(term.status != Status.DENIED for term in statement.terms if term.start < phrase.start)
    if is_first and (is_measured or descriptions):
        return Note(NEGATION, *statement.places, messages.DESCRIBED_DENIAL.format(term=quote_term(denied)))
    return None


def _has_present_finding(phrase: Phrase) -> bool:
    return any(term.is_finding and term.is_present for term in phrase.terms)
