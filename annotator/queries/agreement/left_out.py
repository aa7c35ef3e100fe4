"""What an agreement report does not count, and why. Pages, downloads and the command use the same words."""

from collections import Counter
from collections.abc import Mapping

from django.template.defaultfilters import pluralize

from annotator.queries.agreement.evidence import ALL, ASSISTED, Evidence
from classifier.agreement.results import Analysis


def _by_name(counts: Mapping[str, int]) -> str:
    total = sum(counts.values())
    names = ", ".join(f"{name}: {count:,}" for name, count in sorted(counts.items()))
    return f"{total:,} answer{pluralize(total)} ({names}) {pluralize(total, 'was,were')} left out"


def _of_the_other_kind(evidence: Evidence, kind: str, readers: list[str]) -> Counter[str]:
    """Only those that could have been compared with another reader's."""
    found: Counter[str] = Counter()
    for case in evidence.cases if kind != ALL else ():
        theirs = {name: answer for name, answer in case.answers.items() if name in readers}
        if len(theirs) > 1:
            found.update(name for name, answer in theirs.items() if answer.assisted != (kind == ASSISTED))
    return found


def left_out(evidence: Evidence, kind: str, analysis: Analysis) -> list[str]:
    sentences = []
    if evidence.too_late:
        sentences.append(
            f"{_by_name(evidence.too_late)} as not independent: submitted once another's answer could be seen, "
            "or after the sample had closed."
        )
    if count := evidence.revised:
        sentences.append(
            f"{count:,} answer{pluralize(count)} that {pluralize(count, 'was,were')} changed once another's could "
            f"be seen, or after the sample had closed, counted as {pluralize(count, 'it,they')} had stood before."
        )
    if other := _of_the_other_kind(evidence, kind, evidence.readers):
        shown = "not been shown" if kind == ASSISTED else "been shown"
        sentences.append(f"{_by_name(other)} because suggestions had {shown}.")
    if apart := [name for name in evidence.readers if name not in analysis["readers"]]:
        sentences.append(
            f"Not counted as {pluralize(len(apart), 'a reader,readers')}, having no answer to compare with "
            f"another reader's: {', '.join(apart)}."
        )
    return sentences
