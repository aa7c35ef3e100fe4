"""One sentence states what another denies or calls normal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

from classifier.checks import messages
from classifier.checks.kinds import NEGATION, UNSUPPORTED, Note
from classifier.checks.relations import bears_out, in_same_organ, is_kind_of, may_be_same_place, organs_of
from classifier.checks.statements import Phrase, Report, Statement, Term, share_in
from classifier.checks.wording import BOTH, may_be_same_side, plain
from classifier.document import CONCLUSION, Link
from classifier.lexicon.concept import ANATOMY, MINOR, QUALITIES, TREATMENTS
from classifier.text.status import Status

_NEAREST = 10
_SAME_WORDS = 0.75
_DESCRIPTIONS = frozenset({"slight", "better", "multiple", "circumscribed", "oval_shape"})
_LUMPS = frozenset({"lesion", "cyst", "stone", "collection"})


def denial_notes(report: Report, links: Set[Link]) -> Iterator[Note]:
    linked = {conclusion for finding, conclusion in links if not report.statements[finding].is_quiet}
    for conclusion in report.conclusions:
        note = (
            _denied_by_conclusion(report, conclusion)
            or _denied_by_findings(report, conclusion)
            or _described_denial(report, conclusion)
        )
        if not note and conclusion.index not in linked:
            note = _against_normal_findings(report, conclusion)
        if note:
            yield note
    yield from _within_findings(report)
    for finding in report.observations:
        if note := _described_denial(report, finding):
            yield note


def _denied(statement: Statement) -> list[Term]:
    return [term for term in statement.terms if term.status == Status.DENIED and term.role != ANATOMY]


def _denied_by_conclusion(report: Report, conclusion: Statement) -> Note | None:
    for denied in _denied(conclusion):
        if _is_borne_out(report, denied, report.conclusions) or _is_repeated(denied, report.observations):
            continue
        if stated := _contradicted(report, denied, report.observations):
            message = messages.STATED_THEN_DENIED.format(term=stated.phrase.quote(stated))
            return Note(NEGATION, stated.statement.index, conclusion.index, message)
    return None


def _denied_by_findings(report: Report, conclusion: Statement) -> Note | None:
    for finding in report.observations:
        for denied in _denied(finding):
            stated = _contradicted(report, denied, [conclusion])
            if stated and not _is_borne_out(report, stated, report.observations, by_signs=True):
                message = messages.DENIED_THEN_STATED.format(term=denied.phrase.quote(denied))
                return Note(NEGATION, finding.index, conclusion.index, message)
    return None


def _is_borne_out(
    report: Report, term: Term, statements: Sequence[Statement], by_signs: bool = False
) -> bool:
    """Whether one of the statements has it as present, at its place."""
    for statement in statements:
        for other in statement.terms:
            if not other.is_present or not may_be_same_side(term.phrase.sides, other.phrase.sides):
                continue
            if not term.is_finding:
                is_same = not term.keys.isdisjoint(other.broader) and _has_its_words(term.phrase, statement)
            elif by_signs:
                is_same = bool(other.concept) and bears_out(report.lexicon, other, term)
            else:
                is_same = is_kind_of(other, term) and may_be_same_place(report.lexicon, term, other)
            if is_same and other.phrase is not term.phrase:
                return True
    return False


def _is_repeated(denied: Term, findings: Sequence[Statement]) -> bool:
    """A denial that the findings make in the same words is about something else than what they state."""
    return any(
        share_in(denied.phrase.terms, finding.named) >= _SAME_WORDS
        and may_be_same_side(denied.phrase.sides, finding.sides)
        and any(not denied.keys.isdisjoint(other.keys) for other in _denied(finding))
        for finding in findings
    )


def _has_its_words(phrase: Phrase, statement: Statement) -> bool:
    return len(phrase.terms) > 1 and share_in(phrase.terms, statement.said) >= _SAME_WORDS


def _contradicted(report: Report, denied: Term, statements: Sequence[Statement]) -> Term | None:
    """The term, in one of the statements, that a denial leaves no room for."""
    for statement in statements:
        if denied.keys.isdisjoint(statement.said) and not _may_be_lump(denied, statement):
            continue
        for stated in statement.terms:
            if _is_same_thing(report, denied, stated) and _leaves_no_room(report, denied, stated):
                return stated
    return None


def _may_be_lump(denied: Term, statement: Statement) -> bool:
    return "lesion" in denied.broader and "lesion" in statement.said


def _is_same_thing(report: Report, denied: Term, stated: Term) -> bool:
    lexicon = report.lexicon
    if stated.status != Status.STATED and not (
        stated.is_present and _has_its_words(denied.phrase, stated.statement)
    ):
        return False
    if not denied.is_finding:
        # Of words that the lexicon does not know as findings, only a close repetition can be trusted.
        is_head = not any(term.is_finding for term in denied.phrase.terms)
        is_repeated = share_in(denied.phrase.terms, stated.phrase.said) == 1 and len(denied.phrase.terms) > 1
        return is_head and is_repeated and not denied.keys.isdisjoint(stated.broader)
    if not stated.is_finding or not may_be_same_place(lexicon, denied, stated):
        return False
    # "No left lung nodule" is too particular to be about anything but the left lung's "lesion".
    is_particular = len(denied.phrase.own_sides) == 1 and in_same_organ(lexicon, denied, stated)
    if is_particular and is_kind_of(denied, stated):
        return True
    if denied.named == "lesion" and stated.named != "lesion":
        return False
    return denied.named in stated.broader or (denied.concept in stated.broader and denied.role != QUALITIES)


def _leaves_no_room(report: Report, denied: Term, stated: Term) -> bool:
    """ "No acute fracture" leaves room for an old one, and "no left effusion" for one on the right."""
    wording, denial, statement = report.wording, denied.statement, stated.statement
    sides, stated_sides = denied.phrase.sides, stated.phrase.sides
    if not may_be_same_side(sides, stated_sides) or not _at_same_level(denial, statement):
        return False
    if len(sides) == 1 and not stated_sides and not _has_only(report, sides):
        return False
    scope = _scope(denied)
    words = plain(" ".join(phrase.text for phrase in {term.phrase: None for term in scope}))
    if wording.has("others", plain(denial.text[: denied.phrase.end])) or wording.has("thresholds", words):
        return False
    if wording.has("earlier", statement.plain) and wording.has("earlier", denial.plain):
        return False
    said = statement.said | (statement.lesion.said if statement.lesion else frozenset())
    unexplained = [term for term in scope if term is not denied and _is_new(report, term, stated, said)]
    is_particular = len(denied.phrase.own_sides) == 1 and denial.section == CONCLUSION
    if any(wording.has("restricting", plain(term.wording)) for term in unexplained):
        return False
    if is_particular:
        return not any(
            term.role == ANATOMY and not in_same_organ(report.lexicon, term, stated) for term in unexplained
        )
    if any(term.role for term in unexplained):
        return False
    return 3 * len(unexplained) <= len(scope) and _is_about_same_place(report, denied, stated)


def _is_new(report: Report, term: Term, stated: Term, said: frozenset[str]) -> bool:
    """Whether a word of a denial narrows it to something that the statement does not say."""
    is_its_site = term.role == ANATOMY and bool(stated.site) and report.lexicon.is_a(stated.site, term.named)
    return term.keys.isdisjoint(said) and not is_its_site


def _is_about_same_place(report: Report, denied: Term, stated: Term) -> bool:
    """Among the findings, a bare "no mass" is about the organ in hand, whichever that is."""
    if denied.statement.section == CONCLUSION or not denied.is_finding or report.is_placed(denied):
        return True
    if in_same_organ(report.lexicon, denied, stated):
        return True
    return len(denied.phrase.terms) > 1 or not organs_of(report.lexicon, stated.site)


def _scope(denied: Term) -> list[Term]:
    """Its phrase, with the words that a list shares: "no acute fracture or dislocation of the hip"."""
    phrases = denied.statement.phrases
    place = phrases.index(denied.phrase)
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


def _at_same_level(denial: Statement, statement: Statement) -> bool:
    if not denial.levels:
        return denial.section == CONCLUSION or not statement.levels
    return bool(statement.levels) and (statement.levels <= denial.levels or denial.levels <= statement.levels)


def _has_only(report: Report, sides: frozenset[str]) -> bool:
    return not any(each.sides & (BOTH - sides) for each in report.observations)


def _within_findings(report: Report) -> Iterator[Note]:
    """Only what names its own place, as "pneumothorax" does, can be told to be the same in two findings."""
    stating: defaultdict[str, list[Term]] = defaultdict(list)
    for finding in report.observations:
        for term in finding.findings:
            if term.status == Status.STATED and report.is_placed(term) and term.urgency != MINOR:
                stating[term.concept].append(term)
    for finding in report.observations:
        for denied in filter(report.is_placed, _denied(finding)):
            for stated in stating[denied.concept][:_NEAREST]:
                if _are_at_odds(report, denied, stated):
                    quotes = {"stated": stated.phrase.quote(stated), "denied": denied.phrase.quote(denied)}
                    yield Note(
                        NEGATION, stated.statement.index, None, messages.FINDINGS_DISAGREE.format(**quotes)
                    )


def _are_at_odds(report: Report, denied: Term, stated: Term) -> bool:
    denial, statement = denied.statement, stated.statement
    is_same_setting = denial.heading == statement.heading and denial.levels == statement.levels
    # After "a left effusion", a bare "no effusion" may well be said of the right side.
    is_same_side = denied.phrase.sides >= stated.phrase.sides or abs(denial.index - statement.index) == 1
    return (
        denial is not statement
        and is_same_setting
        and is_same_side
        and not report.wording.has("earlier", statement.plain)
        and share_in(denial.terms, statement.said) >= 1 / 2
        and _leaves_no_room(report, denied, stated)
    )


def _described_denial(report: Report, statement: Statement) -> Note | None:
    """Nobody measures what is not there, or calls it slight."""
    wording = report.wording
    if wording.has("earlier", statement.plain) or wording.has("others", statement.plain):
        return None
    for denied in _denied(statement):
        phrase = denied.phrase
        if not denied.is_finding or wording.has("thresholds", phrase.plain) or set(phrase.text) & set("<>≤≥"):
            continue
        is_measured = bool(phrase.sizes) and not _LUMPS.isdisjoint(denied.broader)
        is_described = any(
            term.named in _DESCRIPTIONS and term.status == Status.DENIED for term in phrase.terms
        )
        if (is_measured or (is_described and phrase.own_sides)) and not _has_present_finding(phrase):
            places = (None, statement.index) if statement.section == CONCLUSION else (statement.index, None)
            return Note(NEGATION, *places, messages.DESCRIBED_DENIAL.format(term=phrase.quote(denied)))
    return None


def _has_present_finding(phrase: Phrase) -> bool:
    return any(term.is_finding and term.is_present for term in phrase.terms)


def _against_normal_findings(report: Report, conclusion: Statement) -> Note | None:
    """A missing link proves nothing. The findings must speak of the place, and have only normal things to say."""
    if report.wording.has("advice", conclusion.plain) or report.wording.has("earlier", conclusion.plain):
        return None
    for term in conclusion.terms:
        is_abnormal = (term.is_finding and term.urgency != MINOR) or term.named == "abnormality"
        if not is_abnormal or term.role == TREATMENTS or term.status not in (Status.STATED, Status.UNCERTAIN):
            continue
        if _is_borne_out(report, term, report.observations, by_signs=True):
            continue
        organs = organs_of(report.lexicon, term.site)
        about = [each for each in report.observations if not organs.isdisjoint(each.named)]
        if not about and not any(each.findings for each in report.observations):
            about = report.observations
        if about and all(each.is_quiet for each in about) and not _is_described(term, report.observations):
            message = messages.NORMAL_THEN_STATED.format(term=term.phrase.quote(term))
            return Note(UNSUPPORTED, about[0].index, conclusion.index, message)
    return None


def _is_described(term: Term, findings: Sequence[Statement]) -> bool:
    return any(not each.is_quiet and share_in(term.phrase.terms, each.said) >= 1 / 2 for each in findings)
