"""Sizes and spinal levels that differ between a finding and its conclusion, and parts that are too large."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from classifier.caches import remember
from classifier.checks import messages
from classifier.checks.kinds import CRITICAL, LEVEL, POSITIVE, SIZE, Note
from classifier.checks.quotes import quote_phrase, quote_term
from classifier.checks.relations import bears_out, organs_of
from classifier.checks.report import Report
from classifier.checks.statements import Phrase, Statement, Term
from classifier.checks.wording import may_be_same_side
from classifier.document import Link
from classifier.lexicon import concept
from classifier.lexicon.lexicon import Lexicon

_BEYOND_DOUBT = 1.5
"""At this many times its limit, a part is noted even if the sentence calls it normal."""


class _Measures(NamedTuple):
    """Of one half of a report."""

    levels: frozenset[str]
    sizes: frozenset[float]


def measure_notes(report: Report, links: Set[Link]) -> Iterator[Note]:
    described = _Measures(
        frozenset().union(*(each.levels for each in report.observations if not each.is_quiet)),
        frozenset(size for each in (*report.history, *report.observations) for size in each.sizes),
    )
    concluded = _Measures(
        frozenset().union(*(each.levels for each in report.conclusions)),
        frozenset(size for each in report.conclusions for size in each.sizes),
    )
    for conclusion in report.conclusions:
        if conclusion.is_quiet or not (conclusion.levels or conclusion.sizes):
            continue
        observations = report.among(report.observations)
        findings = [each for each in observations if _is_about(report, each, conclusion, links)]
        for note in (
            _level_note(conclusion, findings, described.levels, concluded.levels),
            _size_note(report, conclusion, findings, described.sizes, concluded.sizes),
        ):
            if note:
                yield note


def _is_about(report: Report, finding: Statement, conclusion: Statement, links: Set[Link]) -> bool:
    if finding.is_quiet or not may_be_same_side(finding.sides, conclusion.sides):
        return False
    if (finding.index, conclusion.index) in links:
        return True
    found = (finding.lesion or finding).findings + finding.findings
    report.effort.spend(len(found) * len(conclusion.findings))
    return any(bears_out(report.lexicon, one, other) for one in found for other in conclusion.findings)


def _closest(findings: Sequence[Statement], conclusion: Statement) -> Statement:
    return max(findings, key=lambda finding: len(finding.said & conclusion.said))


def _level_note(
    conclusion: Statement, findings: Sequence[Statement], described: Set[str], concluded: Set[str]
) -> Note | None:
    dropped = [each for each in findings if not each.levels <= concluded]
    if conclusion.levels <= described or not dropped:
        return None
    finding = _closest(dropped, conclusion)
    message = messages.DIFFERING.format(found=_spine(finding.levels), concluded=_spine(conclusion.levels))
    return Note(LEVEL, finding.index, conclusion.index, message)


def _size_note(
    report: Report,
    conclusion: Statement,
    findings: Sequence[Statement],
    measured: Set[float],
    concluded: Set[float],
) -> Note | None:
    wording = report.wording
    given = [
        size
        for phrase in conclusion.phrases
        if not any(wording.has(cue, phrase.plain) for cue in ("thresholds", "advice"))
        for size in phrase.sizes
    ]
    report.effort.spend(len(given) * len(measured))
    if all(any(_rounds_to(other, size) for other in measured) for size in given):
        return None
    report.effort.spend(sum(len(each.sizes) for each in findings) * len(concluded))
    dropped = [
        each
        for each in findings
        if not all(any(_rounds_to(size, other) for other in concluded) for size in each.sizes)
    ]
    if not dropped:
        return None
    finding = _closest(dropped, conclusion)
    message = messages.DIFFERING.format(found=_lengths(finding.sizes), concluded=_lengths(conclusion.sizes))
    return Note(SIZE, finding.index, conclusion.index, message)


def _rounds_to(measured: float, concluded: float) -> bool:
    """A conclusion may round to the millimetre, or to the centimetre where that changes little."""
    slack = min(5.0, 0.15 * concluded) if concluded % 10 == 0 else 0.9
    return abs(measured - concluded) <= slack


def _lengths(sizes: list[float]) -> str:
    return ", ".join(f"{size:g}" for size in sizes) + " mm"


def _spine(levels: frozenset[str]) -> str:
    return ", ".join(sorted(levels, key=lambda level: ("CTLS".index(level[0]), int(level[1:]))))


def oversize_notes(report: Report) -> Iterator[Note]:
    """A part whose size alone makes it abnormal, and of which no conclusion says anything."""
    for finding in report.observations:
        for phrase in finding.phrases if finding.sizes else ():
            part = _measured_part(report, phrase)
            name = _amounts_to(report, part, phrase) if part else ""
            if part and name and not _is_concluded(report, part, name):
                is_critical = (
                    report.urgencies.of(name) == concept.CRITICAL and "unchanged" not in finding.said
                )
                quotes = dict.fromkeys([quote_term(part), quote_phrase(phrase)])
                yield Note(
                    CRITICAL if is_critical else POSITIVE,
                    finding.index,
                    None,
                    messages.uncovered([", ".join(quotes)]),
                )
                break


def _measured_part(report: Report, phrase: Phrase) -> Term | None:
    """The part whose own size the phrase gives, and not a lesion's or a distance."""
    statement = phrase.statement
    if not phrase.sizes or any(
        report.wording.has(cue, phrase.plain) for cue in ("distances", "thresholds", "earlier")
    ):
        return None
    report.effort.spend(len(statement.terms))
    so_far = [term for term in statement.terms if term.start < phrase.end]
    parts = [
        term for term in so_far if term.role == concept.ANATOMY and organs_of(report.lexicon, term.named)
    ]
    if not parts:
        return None
    since = [term for term in so_far if term.start >= parts[-1].phrase.start]
    has_other_subject = any(
        _may_have_a_size(term) for term in (so_far if parts[-1].phrase is phrase else since)
    )
    return None if has_other_subject else parts[-1]


def _may_have_a_size(term: Term) -> bool:
    is_of_the_part = not term.broader.isdisjoint(
        {"enlarged", "dilatation", "atherosclerosis", "aortic_elongation"}
    )
    return (
        term.is_present
        and term.role in concept.FINDING_ROLES
        and not is_of_the_part
        and term.named != "enlarged"
    )


def _amounts_to(report: Report, part: Term, phrase: Phrase) -> str:
    """The gravest finding whose limit it reaches. Of several dimensions the least counts: another may be a length."""
    size = min(phrase.sizes)
    if "normal" in phrase.statement.said:
        size /= _BEYOND_DOUBT
    return next((name for limit, name in _limits(report.lexicon, part.named) if size >= limit), "")


@remember()
def _limits(lexicon: Lexicon, part: str) -> list[tuple[float, str]]:
    """The highest first. A part with none, as the whole aorta, takes the highest of its own parts."""
    sized = [(each, site) for each in lexicon if each.from_mm for site in lexicon.sites(each.name)]
    own = [(each.from_mm, each.name) for each, site in sized if lexicon.is_a(part, site)]
    of_parts = [(each.from_mm, each.name) for each, site in sized if part in lexicon[site].part_of]
    is_one_tube = lexicon.is_a(part, "vessel")
    return sorted(own, reverse=True) or (sorted(of_parts, reverse=True)[:1] if is_one_tube else [])


def _is_concluded(report: Report, part: Term, name: str) -> bool:
    lexicon = report.lexicon
    organs, suggested = organs_of(lexicon, part.named), lexicon.suggested_by(name)
    for conclusion in report.conclusions:
        report.effort.spend(1 + len(conclusion.terms) + len(conclusion.sizes) + len(part.statement.sizes))
        if not set(conclusion.sizes).isdisjoint(part.statement.sizes):
            return True
        for term in conclusion.findings:
            is_there = not organs.isdisjoint(organs_of(lexicon, term.site))
            if is_there or term.named in lexicon.broader(name) or not suggested.isdisjoint(term.broader):
                return True
    return False
