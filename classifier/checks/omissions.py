"""Findings that no conclusion covers."""

from collections.abc import Hashable, Iterable, Iterator, Set

from classifier.checks import kinds, messages
from classifier.checks.kinds import URGENCY, Note
from classifier.checks.quotes import quote_term
from classifier.checks.relations import (
    are_alike,
    bears_out,
    in_same_organ,
    is_sign_of,
    may_be_same_area,
    may_be_same_place,
    organs_of,
)
from classifier.checks.report import Report
from classifier.checks.statements import Statement, Term, share_in
from classifier.checks.wording import may_be_same_side
from classifier.document import Link
from classifier.lexicon.concept import ANATOMY, CRITICAL, DIAGNOSES, MINOR, SIGNS, TREATMENTS
from classifier.text.status import Status

_SAME_WORDS = 0.6
_MILD = frozenset({"chronic", "unchanged", "slight", "benign", "better"})
_HARMLESS_CAUSES = frozenset({"artifact", "variant", "scar", "granuloma", "surgery"})
_GRAVE = frozenset({"severe", "worse", "new", "suspicious", "acute"})
_LUMPS = frozenset({"lesion", "collection", "opacity"})
_LEAST_LUMP_MM = 6
_LEAST_THYROID_LUMP_MM = 10
_UNEXPLAINED = frozenset({"fluid", "opacity", "lymphadenopathy"})
_FEW_LESIONS = 3
"""Among so few, a conclusion has no need to choose."""
_COMPLICATIONS = frozenset({"midline_shift", "brain_herniation", "extravasation"})
"""These change what is done for the patient, whatever causes them."""


def omission_notes(report: Report, links: Set[Link]) -> Iterator[Note]:
    coverage = _Coverage(report, links)
    follow_ons: dict[Statement, list[Statement]] = {}
    for finding in report.observations:
        follow_ons.setdefault(finding.lesion or finding, []).append(finding)
    for sentences in follow_ons.values():
        yield from coverage.notes(sentences)


def _is_incidental(term: Term) -> bool:
    """Whether its own sentence takes the weight off it."""
    statement = term.statement
    if term.named == "hemorrhage" and "cyst" in statement.said:
        return True
    if term.named == "hematoma" and "subcutis" in term.phrase.said:
        return True
    if term.concept == "dissection" and "surgery" in statement.said and "vessel" not in statement.said:
        return True
    if (
        term.role == SIGNS
        and "surgery" in statement.said
        and "lesion" not in statement.said
        and "gas" not in term.broader
    ):
        return True
    if term.status == Status.UNCERTAIN and not any(
        each.status == Status.STATED for each in statement.findings
    ):
        # As in "no restricted diffusion that suggests an infarct".
        return any(each.status == Status.DENIED and each.start < term.start for each in statement.terms)
    is_plain_node = statement.is_about_plain_node and term.role == SIGNS
    return term.urgency != CRITICAL and (is_plain_node or "normal" in term.phrase.said)


def _is_complication(term: Term) -> bool:
    return (
        term.urgency == CRITICAL
        and term.status == Status.STATED
        and not _COMPLICATIONS.isdisjoint(term.broader)
    )


def _sums_up(report: Report, conclusion: Statement) -> bool:
    """As "stable appearances" or "findings as above" do, and "stable position of the drain" does not."""
    names_its_subject = any(
        term.role == TREATMENTS or (term.role == ANATOMY and organs_of(report.lexicon, term.site))
        for term in conclusion.terms
    )
    refers = "unchanged" in conclusion.said or report.wording.has("summing", conclusion.plain)
    return refers and not conclusion.findings and not names_its_subject


def _is_measured_lump(term: Term) -> bool:
    """The size may stand anywhere in its sentence, but for the phrase of another lump."""
    others = {each.phrase for each in term.statement.findings if not _LUMPS.isdisjoint(each.broader)}
    sizes = [
        size
        for phrase in term.statement.phrases
        if phrase is term.phrase or phrase not in others
        for size in phrase.sizes
    ]
    least = _LEAST_THYROID_LUMP_MM if term.site == "thyroid" else _LEAST_LUMP_MM
    return not _LUMPS.isdisjoint(term.broader) and max(sizes, default=0) >= least


def _asks_for_cause(term: Term) -> bool:
    """An effusion or a large heart does. A gallstone or a goitre is its own explanation."""
    return not _UNEXPLAINED.isdisjoint(term.broader) or (term.role == SIGNS and "enlarged" in term.broader)


def _is_harmless_lump(concluded: Term) -> bool:
    return "benign" in concluded.phrase.said or concluded.statement.is_about_plain_node


def _as_cover(term: Term) -> Hashable:
    """All that `_Coverage` asks of a concluded term. Of those that are alike in it, one stands for all."""
    return term.named, term.concept, term.site, term.status, term.phrase.sides, _is_harmless_lump(term)


class _Coverage:
    def __init__(self, report: Report, links: Set[Link]) -> None:
        self.report = report
        self.lexicon = report.lexicon
        self.asserting = [each for each in report.conclusions if not each.is_quiet]
        self._linked: dict[int, list[Statement]] = {}
        by_index = {each.index: each for each in self.asserting}
        for finding, conclusion in sorted(links):
            if conclusion in by_index:
                self._linked.setdefault(finding, []).append(by_index[conclusion])
        concluded = (term for each in self.asserting for term in each.findings)
        self.concluded = list({_as_cover(term): term for term in concluded}.values())
        self.weighty = [term for term in self.concluded if term.urgency != MINOR]
        self.is_all_minor = bool(self.concluded) and not self.weighty
        lesions = {each.lesion or each for each in report.observations if each.findings}
        self.has_few_lesions = len(lesions) <= _FEW_LESIONS
        self.is_summed_up = any(_sums_up(report, each) for each in report.conclusions)
        self.is_called_normal = any("normal" in each.said for each in report.conclusions)
        self.is_all_normal = not self.asserting or all(
            report.wording.has("advice", each.plain) for each in self.asserting
        )

    def notes(self, sentences: list[Statement]) -> Iterator[Note]:
        """For a lesion's sentence and those that go on about it. They get one note, but for critical findings."""
        terms = [term for sentence in sentences for term in sentence.findings]
        covered = [term for term in terms if self._is_named(term)]
        linked = dict.fromkeys(other for one in sentences for other in self._linked.get(one.index, ()))
        named = set(covered)
        left_out: dict[Statement, list[Term]] = {}
        lesser = []
        for term in terms:
            if term in named or self._goes_with(term, self.report.terms_among(covered)):
                continue
            self.report.effort.spend(len(term.statement.terms) + len(term.statement.phrases))
            kind = self._kind(term, sentences)
            if kind != kinds.CRITICAL:
                if not any(self._may_be_about(each, term) for each in self.report.among(linked)):
                    lesser.append((kind, term))
            elif self._is_explained(term):
                continue
            elif any(self._may_put_otherwise(each, term) for each in self.report.among(linked)):
                lesser.append((kinds.MINOR, term))
            else:
                left_out.setdefault(term.statement, []).append(term)
        for statement, critical in left_out.items():
            # Every one is named, or one could pass unseen behind another that has been reviewed.
            quotes = {term.phrase: quote_term(term) for term in critical}
            yield Note(kinds.CRITICAL, statement.index, None, messages.uncovered(quotes.values()))
        if not terms and self.is_all_normal and (vague := self._vaguely_abnormal(sentences[0])):
            lesser.append((kinds.POSITIVE, vague))
        if lesser and not left_out:
            kind, term = min(lesser, key=lambda pair: URGENCY[pair[0]])
            yield Note(kind, term.statement.index, None, messages.uncovered([quote_term(term)]))

    def _may_be_about(self, conclusion: Statement, term: Term) -> bool:
        """Whether a link is plausible. A conclusion may be in words that the lexicon lacks."""
        return not conclusion.findings or any(
            may_be_same_place(self.lexicon, term, each)
            for each in self.report.terms_among(conclusion.findings)
        )

    def _may_put_otherwise(self, conclusion: Statement, term: Term) -> bool:
        """A linked conclusion has its organ and no finding that the lexicon knows, or its name and no organ."""
        if not may_be_same_side(term.phrase.sides, conclusion.sides):
            return False
        parts = [each for each in self.report.terms_among(conclusion.terms) if self.report.is_placed(each)]
        if conclusion.findings:
            return not parts and any(each.named == term.named for each in conclusion.findings)
        is_advice = self.report.wording.has("advice", conclusion.plain)
        return not is_advice and any(in_same_organ(self.lexicon, term, part) for part in parts)

    def _vaguely_abnormal(self, finding: Statement) -> Term | None:
        if not _MILD.isdisjoint(finding.said):
            return None
        return next((term for term in finding.terms if term.says_abnormal), None)

    def _is_named(self, term: Term) -> bool:
        """A conclusion has it, something broader or narrower, a diagnosis that it is a sign of, or its words."""
        is_grave_lump = "lesion" in term.broader and any(
            each.urgency == CRITICAL for each in self.report.terms_among(term.statement.findings)
        )
        for concluded in self.report.terms_among(self.concluded):
            # A benign nodule in the conclusion is not the spiculated one in the findings.
            if is_grave_lump and _is_harmless_lump(concluded):
                continue
            if self._stands_for(concluded, term) and may_be_same_side(
                term.phrase.sides, concluded.phrase.sides
            ):
                return True
        words = term.phrase.terms
        return len(words) > 1 and any(
            share_in(words, each.said) >= _SAME_WORDS and may_be_same_side(term.phrase.sides, each.sides)
            for each in self.report.among(self.asserting, len(words))
        )

    def _stands_for(self, concluded: Term, term: Term) -> bool:
        lexicon = self.lexicon
        if are_alike(lexicon, term, concluded):
            return True
        if _is_complication(term):
            is_as_urgent = (
                concluded.urgency == CRITICAL
                and concluded.role == DIAGNOSES
                and concluded.status == Status.STATED
            )
            is_akin = is_sign_of(lexicon, term, concluded) or is_sign_of(lexicon, concluded, term)
            return is_as_urgent and is_akin and may_be_same_place(lexicon, term, concluded)
        if term.urgency == CRITICAL and term.status == Status.STATED and is_sign_of(lexicon, term, concluded):
            return concluded.urgency == CRITICAL and may_be_same_area(lexicon, term, concluded)
        return bears_out(lexicon, term, concluded) or (
            is_sign_of(lexicon, concluded, term) and may_be_same_place(lexicon, term, concluded)
        )

    def _goes_with(self, term: Term, covered: Iterable[Term]) -> bool:
        """It describes a lesion that is concluded. A critical diagnosis beside one must be concluded itself."""
        if _is_complication(term):
            return any(map(_is_complication, covered))
        if term.urgency == CRITICAL and term.status != Status.UNCERTAIN and self.report.is_placed(term):
            return any(other.phrase is term.phrase for other in covered)
        # Concluded calcifications do not stand for the mass in the sentence before them.
        carrying = (
            other
            for other in covered
            if other.urgency != MINOR or other.statement.index <= term.statement.index
        )
        return any(may_be_same_place(self.lexicon, term, other) for other in carrying)

    def _is_explained(self, term: Term) -> bool:
        """A link may be a model's mistake, so it covers a critical finding only if it leads to the same organ."""
        if _is_complication(term):
            return False
        for conclusion in self.report.among(self._linked.get(term.statement.index, ())):
            if not may_be_same_side(term.phrase.sides, conclusion.sides):
                continue
            self.report.effort.spend(len(conclusion.findings) or len(term.statement.terms))
            if not conclusion.findings and share_in(term.statement.terms, conclusion.said):
                return True
            for concluded in conclusion.findings:
                is_as_grave = concluded.urgency == CRITICAL and may_be_same_area(
                    self.lexicon, term, concluded
                )
                is_near = is_as_grave or in_same_organ(self.lexicon, term, concluded)
                if is_near and term.role == SIGNS and not self._is_separate_lump(term, concluded):
                    return True
        return False

    def _is_separate_lump(self, term: Term, concluded: Term) -> bool:
        return (
            "lesion" in term.phrase.said
            and concluded.role == DIAGNOSES
            and not (concluded.broader & {"lesion", "inflammation"})
        )

    def _kind(self, term: Term, sentences: list[Statement]) -> str:
        statement = term.statement
        near = term.phrase.said if len({each.phrase for each in statement.findings}) > 1 else statement.said
        is_grave = not _GRAVE.isdisjoint(near)
        is_mild = term.status == Status.PAST or (not _MILD.isdisjoint(near) and not is_grave)
        # "Stable" may stand for a tumour under follow-up, but hardly for a bleed.
        is_lasting = term.urgency != CRITICAL or "lesion" in term.broader
        if _is_incidental(term) or (self.is_summed_up and is_lasting and not is_grave):
            return kinds.MINOR
        if term.urgency == CRITICAL and not is_mild:
            return kinds.CRITICAL
        if term.urgency == CRITICAL:
            is_settled = term.status == Status.PAST or "chronic" in near or "benign" in near
            return kinds.MINOR if is_settled else kinds.POSITIVE
        described = statement.said.union(*(each.said for each in sentences[:3] if term.role == SIGNS))
        is_harmless = not _HARMLESS_CAUSES.isdisjoint(described) or any(
            other.urgency == MINOR and other.role == DIAGNOSES for other in statement.findings
        )
        if term.urgency == MINOR or is_mild or is_harmless or term.status == Status.UNCERTAIN:
            return kinds.MINOR
        return kinds.POSITIVE if self._stands_out(term, is_grave) else kinds.MINOR

    def _stands_out(self, term: Term, is_grave: bool) -> bool:
        """A conclusion sums up, and leaves out much that is abnormal. These are what a colleague would ask about."""
        if any(
            in_same_organ(self.lexicon, term, concluded)
            for concluded in self.report.terms_among(self.weighty)
        ):
            return False
        if _is_measured_lump(term):
            return True
        if not self.lexicon.sites(term.concept) and "lesion" not in term.broader:
            return self.is_all_normal and "opacity" in term.broader
        if is_grave or (self.is_all_normal and self.is_called_normal):
            return True
        if "small" in term.phrase.said and not self.has_few_lesions:
            return False
        if _asks_for_cause(term) and organs_of(self.lexicon, term.site):
            return True
        return term.role == SIGNS and (self.is_all_normal or self.is_all_minor)
