"""Reading reports with their links. These are actions because they store the suggestions that they compute."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotator.actions.suggestions import compute_suggestions, suggestion_for
from annotator.features.completeness.queries import critical_terms
from annotator.formats import limits
from annotator.models import Member, Reference, Report, Study, Suggestion, SuggestionSeen
from annotator.queries import blinding
from annotator.queries.learning import version_in_use
from annotator.queries.splits import split_for
from annotator.tasks.base import TASKS
from annotator.tasks.codes import CODES
from annotator.tasks.links import LINKS
from annotator.tasks.links.answers import as_links
from annotator.tasks.links.learner import suggested_links
from classifier.checks.completeness import Note, check_completeness
from classifier.document import Link
from classifier.errors import InputError

USUAL_LEVEL = 2
MOST_LEVEL = 4
# The least probability that shows at each level of the slider. The usual level is the model's own threshold.
_LEAST_PROBABILITY = {0: 0.9, 1: 0.7, 3: 0.15, 4: 0.04}


@dataclass(frozen=True)
class Reading:
    """A report with as much of its links and its code as one member may see."""

    report: Report
    levels: dict[Link, int]
    """For each link, the first level of the slider that shows it."""
    notes: list[Note]
    links_blinded: bool
    link_reference: Reference | None
    link_suggestion: Suggestion | None
    code_reference: Reference | None
    code_suggestion: Suggestion | None


def read_report(*, member: Member, report: Report) -> Reading:
    references, suggestions = {}, {}
    for task in TASKS:
        if not blinding.is_blinded(member, report, task):
            references[task] = report.references.filter(task=task).first()
        wanted = not report.why_unlinkable if task == LINKS else not references.get(task)
        if wanted and blinding.may_suggest(report, task):
            suggestions[task] = suggestion_for(version=version_in_use(member.study, task), report=report)
    seen = [
        SuggestionSeen(annotator=member, report=report, task=task)
        for task in suggestions
        if suggestions[task].data
    ]
    SuggestionSeen.objects.bulk_create(seen, ignore_conflicts=True)
    return _reading(member.study, report, references, suggestions)


def read_text(*, member: Member, text: str, language: str = "") -> Reading:
    """Nothing of `text` is stored."""
    study = member.study
    if len(text) > limits.REPORT_CHARACTERS:
        raise InputError(
            f"The text is over {limits.REPORT_CHARACTERS:,} characters. Paste one report at a time."
        )
    split = split_for(study, text, language)
    report = Report(study=study, text=text, language=split.language)
    report.set_split(split.sentences, split.sections)
    if report.finding_count * report.conclusion_count > limits.SENTENCE_PAIRS:
        raise InputError(
            f"The text has over {limits.SENTENCE_PAIRS:,} sentence pairs. Paste one report at a time."
        )
    suggestions = {
        task: compute_suggestions(version=version_in_use(study, task), reports=[report])[0]
        for task in TASKS
        if not (task == LINKS and report.why_unlinkable) and blinding.may_suggest_for_text(member, text, task)
    }
    return _reading(study, report, {}, suggestions)


def _reading(
    study: Study, report: Report, references: dict[str, Reference | None], suggestions: dict[str, Suggestion]
) -> Reading:
    reference, suggestion = references.get(LINKS), suggestions.get(LINKS)
    hidden = not (reference or suggestion or report.why_unlinkable)
    links: set[Link] = set()
    if reference:
        links = as_links(reference.answer)
    elif suggestion:
        links = suggested_links(suggestion)
    terms = critical_terms(study, report.language)
    return Reading(
        report=report,
        levels=link_levels(links, suggestion.data["probabilities"] if suggestion else []),
        notes=[] if hidden else check_completeness(report.document, links, terms),
        links_blinded=hidden,
        link_reference=reference,
        link_suggestion=suggestion,
        code_reference=references.get(CODES),
        code_suggestion=suggestions.get(CODES),
    )


def link_levels(links: set[Link], probabilities: Sequence[Sequence[float]]) -> dict[Link, int]:
    """The usual level shows exactly `links`. Lower ones keep the likeliest; higher ones add the model's next."""
    levels = dict.fromkeys(links, USUAL_LEVEL)
    for finding, conclusion, probability in probabilities:
        link = (int(finding), int(conclusion))
        for level, least in _LEAST_PROBABILITY.items():
            if probability >= least and (level < USUAL_LEVEL) == (link in links):
                levels[link] = level
                break
    return levels
