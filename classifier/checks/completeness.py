"""The completeness check: does a report's conclusion carry its findings, and does the report agree with itself?"""

from collections.abc import Iterable, Iterator, Sequence

from classifier.checks import messages
from classifier.checks.breast import breast_notes
from classifier.checks.critical import default_critical_terms, urgencies_of
from classifier.checks.denials import denial_notes
from classifier.checks.kinds import BIRADS, CRITICAL, UNCHECKED, URGENCY, Note
from classifier.checks.measures import measure_notes, oversize_notes
from classifier.checks.omissions import omission_notes
from classifier.checks.report import LONGEST_SENTENCE, Report
from classifier.checks.sides import side_notes
from classifier.document import Document, Link
from classifier.word_lists import WordLists, installed

__all__ = ["Note", "check_completeness", "default_critical_terms"]


def check_completeness(
    document: Document,
    links: Iterable[Link],
    critical_terms: Sequence[str] | None = None,
    word_lists: WordLists | None = None,
) -> list[Note]:
    """What a second reader might query in a report, most urgent first.

    A link can cover a finding, but the lack of one is never the reason for a note.
    """
    if not document.sentences:
        return []
    lines = default_critical_terms(document.language) if critical_terms is None else tuple(critical_terms)
    report = Report(document, urgencies_of(word_lists or installed(), document.language, lines))
    linked = set(links)
    notes_of = report.effort.notes_of
    notes = notes_of(breast_notes(report))
    misjudged = {note.finding for note in notes} - {None}
    notes += [
        *notes_of(side_notes(report, linked)),
        *(note for note in notes_of(denial_notes(report, linked)) if note.finding not in misjudged),
        *notes_of(measure_notes(report, linked)),
    ]
    # Where no conclusion was found, its header may have been missed, and nothing is known to be left out.
    if report.conclusions:
        gaps = [*notes_of(oversize_notes(report)), *notes_of(omission_notes(report, linked))]
        notes += _not_yet_noted(sorted(gaps, key=_urgency), notes)
    return sorted(dict.fromkeys([*_limits_met(report), *notes]), key=_urgency)


def _limits_met(report: Report) -> Iterator[Note]:
    """Silence would pass for a clean report."""
    if report.effort.fell_short:
        yield Note(
            UNCHECKED, *(report.conclusions or report.statements)[0].places, messages.TOO_MUCH_TO_COMPARE
        )
    sentences = zip(report.statements, report.document.sentences, strict=True)
    if cut := next((each for each, (start, end, _) in sentences if end - start > LONGEST_SENTENCE), None):
        yield Note(UNCHECKED, *cut.places, messages.SENTENCE_TOO_LONG.format(most=f"{LONGEST_SENTENCE:,}"))


def _urgency(note: Note) -> int:
    return URGENCY[note.kind]


def _not_yet_noted(gaps: Sequence[Note], conflicts: Sequence[Note]) -> list[Note]:
    """A sentence that is in a conflict has been pointed out. A wrong category does not excuse a critical omission."""
    noted = {note.finding for note in conflicts if note.kind != BIRADS}
    misjudged = {note.finding for note in conflicts if note.kind == BIRADS}
    kept = []
    for gap in gaps:
        if gap.finding not in noted and (gap.finding not in misjudged or gap.kind == CRITICAL):
            kept.append(gap)
            noted.add(gap.finding)
    return kept
