"""The reports behind a figure, worst first."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple

from annotator.models import Report, Study
from annotator.queries.agreement.evidence import Evidence
from annotator.queries.agreement.report import linked_reports
from annotator.tasks.codes.scheme.queries import scheme_of
from annotator.tasks.links import LINKS
from annotator.tasks.links.answers import as_links
from classifier.agreement.codes import Cut, cuts
from classifier.agreement.consensus import code_dispute
from classifier.agreement.links import PARAGRAPHS, SENTENCES
from classifier.errors import InputError
from classifier.metrics import Overlap


@dataclass(frozen=True)
class Focus:
    """Which figure: `a` against those in `b` (by default the readers), or without `a` every two readers.

    `codes` keeps the reports given those two codes; `colleague`, those that `a` and two readers answered.
    """

    a: str = ""
    b: tuple[str, ...] = ()
    level: str = ""
    codes: tuple[str, ...] = ()
    colleague: bool = False


class Row(NamedTuple):
    """`agreement` is the mean F of the pairs, or None where nobody drew a link."""

    report_id: int
    agreement: float | None
    answers: dict[str, Any]
    order: tuple[float, ...]


class DisputedLink(NamedTuple):
    finding: str
    conclusion: str
    linked_by: list[str]
    left_by: list[str]


def reports_behind(study: Study, evidence: Evidence, kind: str, focus: Focus) -> tuple[str, list[Row]]:
    """The level's name, and a row for each report on which the figure rests."""
    readers = evidence.readers
    against = [(focus.a, b) for b in focus.b or readers if b != focus.a]
    pairs = against if focus.a else list(combinations(readers, 2))
    answers = evidence.answers_of(kind)
    if focus.colleague:
        answers = [given if sum(name in given for name in readers) >= 2 else {} for given in answers]
    compared = [[(a, b) for a, b in pairs if a in given and b in given] for given in answers]
    if evidence.scope.task == LINKS:
        title, rows = _link_rows(evidence, answers, compared, focus.level or SENTENCES)
    else:
        title, rows = _code_rows(study, evidence, answers, compared, focus)
    return title, sorted(rows, key=lambda row: row.order)


Answers = Sequence[dict[str, Any]]
Compared = Sequence[list[tuple[str, str]]]


def _link_rows(evidence: Evidence, answers: Answers, compared: Compared, level: str) -> tuple[str, list[Row]]:
    if level not in (SENTENCES, PARAGRAPHS):
        raise InputError(f'Links are compared by {SENTENCES} or by {PARAGRAPHS}, not by "{level}".')
    layouts = linked_reports(evidence) if level == PARAGRAPHS else []
    rows = []
    for place, (case, given, pairs) in enumerate(zip(evidence.cases, answers, compared, strict=True)):
        names = {name for pair in pairs for name in pair}
        if level == PARAGRAPHS:
            links = {name: layouts[place]._replace(answers=given).links(name, level) for name in names}
        else:
            links = {name: as_links(given[name]) for name in names}
        sides = [(links[a], links[b]) for a, b in pairs]
        scores = [Overlap(len(a & b), len(a), len(b)).f for a, b in sides if a or b]
        if pairs:
            agreement = fmean(scores) if scores else None
            order = (2 if agreement is None else agreement, -sum(map(len, links.values())))
            rows.append(Row(case.report_id, agreement, links, order))
    return level.capitalize(), rows


def _code_rows(
    study: Study, evidence: Evidence, answers: Answers, compared: Compared, focus: Focus
) -> tuple[str, list[Row]]:
    scheme = scheme_of(study)
    codes = {code for given in answers for code in given.values()}
    cut = next((cut for cut in cuts(scheme, codes) if cut.key == (focus.level or Cut().key)), None)
    if cut is None:
        raise InputError(f'These codes have no level "{focus.level}".')
    node = {code: cut.node(scheme, code) for code in codes}
    rows = []
    for case, given, pairs in zip(evidence.cases, answers, compared, strict=True):
        chosen = [{node[given[a]], node[given[b]]} for a, b in pairs]
        if pairs and (not focus.codes or set(focus.codes) in chosen):
            agreement = fmean(len(two) == 1 for two in chosen)
            wholes = {name: given[name] for pair in pairs for name in pair}
            rows.append(
                Row(
                    case.report_id,
                    agreement,
                    wholes,
                    (agreement, -code_dispute(sorted(set(wholes.values())))),
                )
            )
    return cut.title, rows


def disputed_links(report: Report, answers: dict[str, Any]) -> list[DisputedLink]:
    """The sentence pairs that some linked and others did not, by conclusion."""
    links = {name: as_links(given) for name, given in answers.items()}
    disputed = set.union(*links.values()) - set.intersection(*links.values())
    sentence = report.document.sentence
    return [
        DisputedLink(
            sentence(f),
            sentence(c),
            [name for name in links if (f, c) in links[name]],
            [name for name in links if (f, c) not in links[name]],
        )
        for f, c in sorted(disputed, key=lambda link: link[::-1])
    ]
