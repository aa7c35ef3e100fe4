"""Left and right: a conclusion against its findings, and both against the examination and its indication."""

from collections.abc import Iterator, Set

from classifier.checks import messages
from classifier.checks.kinds import SIDE, Note
from classifier.checks.quotes import quote_phrase
from classifier.checks.relations import bears_out, in_same_organ, organs_of
from classifier.checks.report import Report
from classifier.checks.statements import Phrase, Statement, Term, share_in
from classifier.checks.wording import BOTH, NO_SIDE, Sides, plain
from classifier.document import CONCLUSION, Link
from classifier.lexicon.concept import ANATOMY, EXAMINATIONS
from classifier.text.cues import LEFT

_LEAST_LIKENESS = 0.5
_LEAST_WORDS = 0.3
_CLEAR_LEAD = 0.35
_LINK = 0.5
_BILATERAL_DISCOUNT = 0.1
_TITLE_REACH = 600
_LIMBS = "4"


def side_notes(report: Report, links: Set[Link]) -> Iterator[Note]:
    examined = _examined_side(report)
    for conclusion in report.conclusions:
        note = (
            _against_findings(report, conclusion, links)
            or _against_title(report, conclusion, examined)
            or _against_indication(report, conclusion)
        )
        if note:
            yield note
    for finding in report.observations:
        if note := _against_heading(report, finding) or _against_title(report, finding, examined):
            yield note


def _one_sided(statement: Statement) -> list[Phrase]:
    return [phrase for phrase in statement.phrases if len(phrase.own_sides) == 1]


def _against_findings(report: Report, conclusion: Statement, links: Set[Link]) -> Note | None:
    """The findings that are most like a sided phrase have the other side, and none as like it has the same."""
    for phrase in _one_sided(conclusion):
        # That one side is normal says nothing against a lesion of the other, unless no finding speaks of that side.
        is_unheard_of = not phrase.own_sides <= report.observed_sides
        if phrase.is_quiet and (not is_unheard_of or _has_other_side(report, phrase.own_sides)):
            continue
        subject = phrase.subject
        same = other = 0.0
        closest = None
        for finding in report.observations:
            report.effort.spend(len(finding.phrases))
            for candidate in finding.phrases:
                is_another_thing = (
                    finding.is_about_plain_node
                    and "lymph_node" not in conclusion.said
                    and "lymphadenopathy" not in conclusion.said
                )
                if not candidate.sides or candidate.is_quiet != phrase.is_quiet or is_another_thing:
                    continue
                likeness = _likeness(report, subject, phrase, candidate)
                likeness += _LINK * ((finding.index, conclusion.index) in links)
                if phrase.own_sides <= candidate.sides:
                    # A finding on both sides is a weaker witness than one on this side alone.
                    same = max(same, likeness - _BILATERAL_DISCOUNT * (candidate.sides == BOTH))
                elif likeness > other:
                    other, closest = likeness, finding
        if closest and other >= _LEAST_LIKENESS and other - same >= _CLEAR_LEAD:
            message = messages.RIGHT_THEN_LEFT if LEFT in phrase.own_sides else messages.LEFT_THEN_RIGHT
            return Note(SIDE, closest.index, conclusion.index, message)
    return None


def _has_other_side(report: Report, sides: Sides) -> bool:
    return not report.concluded_sides <= sides


def _likeness(report: Report, subject: list[Term], concluded: Phrase, candidate: Phrase) -> float:
    """Half a point each for the same lesion, organ and size, and up to one for the same words."""
    lexicon = report.lexicon
    statement = candidate.statement
    near = candidate.subject if candidate.own_sides else candidate.terms
    report.effort.spend((1 + len(subject)) * (1 + len(near)) + len(concluded.sizes) + len(candidate.sizes))
    said = frozenset().union(candidate.said, *(term.broader for term in near))
    # In a sentence with both sides, the rest of it may be about the other one.
    words = (
        share_in(subject, said) + share_in(subject, statement.said if statement.is_one_sided else said)
    ) / 2
    lesions = [term for term in subject if term.is_finding]
    found = [term for term in near if term.concept and term.is_present]
    same_lesion = any(bears_out(lexicon, term, lesion) for lesion in lesions for term in found)
    same_name = any(term.concept == lesion.concept for lesion in lesions for term in found)
    same_organ = any(in_same_organ(lexicon, one, other) for one in subject for other in near)
    same_size = not set(concluded.sizes).isdisjoint(candidate.sizes)
    if not same_lesion and words < _LEAST_WORDS:
        return 0
    return words + (same_lesion + same_organ + same_size + same_name / 2) / 2


def _examined_side(report: Report) -> Sides:
    """The one side that the lines above the findings give to the examination, as "MRI of the left knee"."""
    document = report.document
    first = min((each.index for each in (*report.observations, *report.conclusions)), default=0)
    end = document.sentences[first].start
    text = list(document.text[: min(end, _TITLE_REACH)])
    for start, stop, _section in document.sentences[:first]:
        text[start:stop] = " " * len(text[start:stop])
    sides = NO_SIDE
    for line in "".join(text).splitlines():
        if named := report.wording.sides(plain(line)):
            concepts = [report.lexicon[mention.named] for mention in report.reader.sentence(line)]
            is_injection = any(report.lexicon.is_a(concept.name, "vein") for concept in concepts)
            if any(concept.role == EXAMINATIONS for concept in concepts) and not is_injection:
                sides |= named
    return NO_SIDE if sides == BOTH else sides


def _is_one_sided_study(report: Report, phrase: Phrase) -> bool:
    """A study of one limb or one breast shows nothing of the other. One of the trunk or the head does."""
    sites = [term.site for term in phrase.subject if organs_of(report.lexicon, term.site)]
    return all(report.lexicon.acr(site)[:1] in (_LIMBS, "0", "9") for site in sites)


def _against_title(report: Report, statement: Statement, examined: Sides) -> Note | None:
    if not examined or examined <= statement.own_sides or report.wording.has("compared", statement.plain):
        return None
    is_conclusion = statement.section == CONCLUSION
    for phrase in _one_sided(statement):
        if _is_one_sided_study(report, phrase) and (is_conclusion or statement.findings):
            message = messages.EXAMINED_LEFT if LEFT in examined else messages.EXAMINED_RIGHT
            return Note(SIDE, *statement.places, message.format(term=quote_phrase(phrase)))
    return None


def _against_indication(report: Report, conclusion: Statement) -> Note | None:
    """The conclusion has a side that nothing else has, where the indication has the other one of the same part."""
    if len(conclusion.own_sides) != 1 or _has_other_side(report, conclusion.own_sides):
        return None
    if conclusion.own_sides <= report.indicated_sides | report.observed_sides:
        return None
    concluded = [term for phrase in _one_sided(conclusion) for term in phrase.subject]
    for indication in report.history:
        report.effort.spend(len(indication.phrases) + len(indication.terms) * len(concluded))
        for phrase in _one_sided(indication):
            if any(_is_same_part(report, one, other) for one in phrase.terms for other in concluded):
                message = messages.INDICATED_LEFT if LEFT in phrase.own_sides else messages.INDICATED_RIGHT
                return Note(SIDE, indication.index, conclusion.index, message)
    return None


def _is_same_part(report: Report, one: Term, other: Term) -> bool:
    lexicon = report.lexicon
    # A lesion of the brain shows on the other side of the body.
    if not one.site or not other.site or lexicon.is_a(other.site, "brain"):
        return False
    are_limbs = lexicon.acr(one.site)[:1] == lexicon.acr(other.site)[:1] == _LIMBS
    return are_limbs or in_same_organ(lexicon, one, other)


def _against_heading(report: Report, finding: Statement) -> Note | None:
    """As "in the left breast" under "Right breast:"."""
    if len(finding.heading_sides) != 1 or report.wording.has("compared", finding.plain):
        return None
    headed = {mention.named for mention in report.reader.sentence(finding.heading)}
    for phrase in finding.phrases:
        # The heading may be a part of this phrase.
        body = (
            plain(phrase.text.partition(":")[2]) if phrase.start == 0 and ":" in phrase.text else phrase.plain
        )
        is_other_side = report.wording.sides(body) == BOTH - finding.heading_sides
        parts = [term for term in phrase.terms if term.role == ANATOMY and term.start >= len(finding.heading)]
        if is_other_side and finding.findings and any(not headed.isdisjoint(part.broader) for part in parts):
            message = messages.HEADED_LEFT if LEFT in finding.heading_sides else messages.HEADED_RIGHT
            return Note(SIDE, finding.index, None, message.format(term=quote_phrase(phrase)))
    return None
