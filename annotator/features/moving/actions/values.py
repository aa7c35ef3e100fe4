"""The checks of a study file's values that need no other row."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from annotator.features.moving.actions.cells import require
from annotator.queries.agreement import evidence
from annotator.queries.agreement.report import AgreementReport
from annotator.tasks.base import TASKS
from classifier.document import CONCLUSION
from classifier.text import LABEL, LANGUAGES, SECTION_KINDS

Values = dict[str, Any]
HEXADECIMAL = re.compile("[0-9a-f]+")
_VERDICTS = ("better", "worse", "inconclusive", "undefined")


def check_study(study: Values) -> None:
    require(study["language"] in ("", *LANGUAGES), "its language is not known")
    require(HEXADECIMAL.fullmatch(study["key"]), "its key is malformed")
    now = {"headers": study["headers"], "also_linkable": study["settings"].get("also_linkable", [])}
    for rules in (now, *study["settings"].get("earlier_rules", [])):
        kinds = {*rules["headers"].values(), *rules["also_linkable"]}
        require(kinds <= {*SECTION_KINDS, LABEL}, "a type of section is not known")


def check_links(links: Iterable[Sequence[Any]], sentences: list[list[Any]]) -> None:
    for finding, conclusion, *_ in links:
        require(max(finding, conclusion) < len(sentences), "a link names a sentence that is not there")
        sides = sentences[finding][2] != CONCLUSION and sentences[conclusion][2] == CONCLUSION
        require(sides, "a link does not lead from a finding to a conclusion")


def links_in(answer: Values) -> list[Sequence[Any]]:
    links = list(answer["value"])
    for earlier in ("independent", "suggested"):
        links += (answer.get(earlier) or {}).get("links", ())
    return links


def check_agreement(report: AgreementReport) -> None:
    """The words by which its page looks things up."""
    analysis = report["analysis"]
    levels = {level["key"] for level in analysis["levels"]}
    known = [
        analysis["task"] in TASKS,
        {report["kind"], *report["kinds"], *report["by_kind"]} <= set(evidence.KINDS),
        all(one["kind"] in report["by_kind"] for one in report["effort"]),
        all(one["colleague"]["verdict"] in _VERDICTS for one in analysis["outsiders"]),
        all(
            one["level"] in levels and len(one["labels"]) == len(one["titles"])
            for one in analysis["confusions"]
        ),
        report["sample"] is None or "name" in report["sample"],
    ]
    require(all(known), "its parts do not fit together")
