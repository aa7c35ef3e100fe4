"""Several codes with no labels: the title coder's code, and one for each further finding that the report states."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from classifier.code_lists import answer_of
from classifier.codes import lexicon_scorer
from classifier.codes.coder import TitleCoder
from classifier.codes.decision import decide_where_possible
from classifier.codes.lexicon_scorer import Finding
from classifier.codes.scheme import CODE, Scheme
from classifier.codes.subjects import Reading, read_report
from classifier.codes.suggestion import CodeSuggestion
from classifier.document import Document
from classifier.word_lists import WordLists, installed

_MOST_CODES = 6
_LEAST_WEIGHT = 0.1
_LEAST_WEIGHT_IN_A_LIST = 0.04
"""Under ACR and ICD-10 every trifle has a code. A site's own list has only what the site wants coded."""
_FURTHER_CODE_RIGHT = 0.5


class Opinion(NamedTuple):
    reading: Reading
    findings: list[Finding]
    suggestion: CodeSuggestion | None


def family(scheme: Scheme, code: str) -> str:
    """What two codes share that are rivals for one finding: an ICD-10 category, or an ACR pathology's start."""
    if scheme.is_acr:
        anatomy, _dot, pathology = code.partition(".")
        return f"{anatomy[:2]}.{pathology[:2]}"
    return scheme.path(CODE, code)[: scheme.least_depth(CODE)][-1] if scheme.is_icd10 else code


class SetStarter(TitleCoder):
    several = True

    def __init__(self, scheme: Scheme, word_lists: WordLists | None = None) -> None:
        super().__init__(scheme, (word_lists or installed()).only(lexicon_scorer.TOPICS))

    def _decide(self, documents: Sequence[Document]) -> Sequence[CodeSuggestion | None]:
        return [self.opinion(document).suggestion for document in documents]

    def opinion(self, document: Document) -> Opinion:
        reading = read_report(document, self.word_lists)
        findings = self.scorer.findings(document, reading)
        if not all(self.codes.values()):
            return Opinion(reading, findings, None)
        chances = self.scorer.probabilities([document], [reading])
        (main,) = decide_where_possible(self.scheme, self.scorer.columns, chances)
        if main is None:
            return Opinion(reading, findings, None)
        is_normal = not findings or reading.normal > findings[0].weight
        codes = [main.code] if is_normal else self._with_further(main.code, findings)
        confidence = round(main.confidence * _FURTHER_CODE_RIGHT ** (len(codes) - 1), 4)
        return Opinion(
            reading, findings, replace(main, code=answer_of(codes), confidence=confidence, several=True)
        )

    def _with_further(self, main: str, findings: Sequence[Finding]) -> list[str]:
        """Coders do not code what is only suspected."""
        scheme, codes = self.scheme, [main]
        is_a_list = not (scheme.is_acr or scheme.is_icd10)
        least = _LEAST_WEIGHT_IN_A_LIST if is_a_list else _LEAST_WEIGHT
        stated = [finding.code for finding in findings if finding.is_stated and finding.weight >= least]
        if is_a_list and stated and self._is_above(main, stated[0]):
            # The title coder stops at their parent where two findings are as likely as each other.
            codes = []
        for code in stated:
            if len(codes) < _MOST_CODES and not any(self._are_rivals(code, other) for other in codes):
                codes.append(code)
        return codes

    def _is_above(self, one: str, other: str) -> bool:
        scheme, below = self.scheme, self.scheme.parts(other)
        return all(node in scheme.path(axis, below[axis]) for axis, node in scheme.parts(one).items())

    def _are_rivals(self, one: str, other: str) -> bool:
        is_same_family = family(self.scheme, one) == family(self.scheme, other)
        return is_same_family or self._is_above(one, other) or self._is_above(other, one)
