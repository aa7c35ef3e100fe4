"""Features of a report's pairs that follow from the lexicon's relations: kinds, signs, parts and organs."""

from collections.abc import Sequence

import numpy as np

from classifier.links.knowledge import Knowledge, Names
from classifier.links.listing import item_columns
from classifier.links.passages import Passages
from classifier.links.similarity import against_best_finding, held_by_both, ratio
from classifier.links.statements import Statement
from classifier.links.wording import Columns, Wording, weighted


class Relations:
    def __init__(
        self, report: Wording, sentences: Sequence[Statement], passages: Passages, known: Knowledge
    ) -> None:
        self._report = report
        self._sentences = sentences
        self._passages = passages
        self._known = known
        self._parts = passages.inherited([known.placed(s.parts) for s in sentences])

    def columns(self) -> Columns:
        columns = self._likeness() | self._findings() | self._anatomy()
        is_near = (columns["same_organ"] > 0) | (columns["within"] + columns["around"] > 0)
        is_apart = (columns["same_organ"] < 0) & ~is_near & (columns["where_signs_lie"] == 0)
        return {
            **columns,
            **self._evidence(columns, is_near, is_apart),
            **self._ill_or_normal(is_near, is_apart),
            **self._reassurance(columns, is_near),
            **self._tissues(),
            **self._summing_up(),
            **self._ranks(),
            **item_columns(self._report, self._sentences, self._parts, self._known),
        }

    def _likeness(self) -> Columns:
        """Cosines of concepts. Each stands with all that is broader, so a segment is somewhat like its liver."""
        known, sentences, report = self._known, self._sentences, self._report
        concepts = [
            [*known.broader(s.affirmed | s.parts), *((name, "denied") for name in known.broader(s.denied))]
            for s in sentences
        ]
        anatomy = [known.broader(parts | s.parts) for parts, s in zip(self._parts, sentences, strict=True)]
        signs = [known.broader(s.affirmed | s.denied) for s in sentences]
        for index in report.conclusions:
            concluded = sentences[index].abnormal | sentences[index].denied
            signs[index] = concluded | known.signs(concluded)
        return {
            **report.similarity("concepts", weighted(concepts)),
            **report.similarity("anatomy", weighted(anatomy)),
            **report.similarity("signs", weighted(signs)),
        }

    def _findings(self) -> Columns:
        known, sentences = self._known, self._sentences
        abnormal, denied = [s.abnormal for s in sentences], [s.denied for s in sentences]
        seen = [known.broader(s.affirmed) for s in sentences]
        unseen = [known.broader(names) for names in denied]
        kinds = [known.broader(names) for names in abnormal]
        signs = [known.signs(names) for names in abnormal]
        accounted_for = [one | other for one, other in zip(kinds, signs, strict=True)]
        return {
            "same_finding": self._shared(abnormal, abnormal),
            "akin": self._akin(abnormal, abnormal),
            "own_sign": self._shared(seen, [known.own_signs(names) for names in abnormal]),
            "sign": self._shared(seen, signs),
            "diagnosis_of_sign": self._shared(signs, abnormal),
            # A conclusion that lists several things covers each of its findings, though none of them covers it.
            "accounted_for": self._share_of_finding(abnormal, accounted_for),
            "both_deny": self._akin(denied, denied),
            "denies_sign": self._shared(unseen, [known.signs(names) for names in denied]),
            "denies_concluded": self._shared(denied, kinds),
            "affirms_denied": self._shared(seen, denied),
        }

    def _anatomy(self) -> Columns:
        known, report, sentences, parts = self._known, self._report, self._sentences, self._parts
        named = [s.parts for s in sentences]
        concluded = [
            own or known.placed(known.sites(s.examined)) for own, s in zip(parts, sentences, strict=True)
        ]
        of_signs = [known.placed(known.sites(known.own_signs(s.abnormal | s.denied))) for s in sentences]
        return {
            "same_part": self._shared(named, named),
            "within": self._shared([known.broader(each) for each in parts], concluded),
            "around": self._shared(parts, [known.broader(each) for each in concluded]),
            "where_signs_lie": self._akin(parts, of_signs),
            "same_named_organ": report.agreement([known.organs(each) for each in named]),
            "same_organ": report.agreement([known.organs(each) for each in parts]),
            "same_area": report.agreement([known.areas(each) for each in concluded]),
        }

    def _evidence(self, columns: Columns, is_near: np.ndarray, is_apart: np.ndarray) -> Columns:
        """A cyst in the liver is no evidence for one in the kidney."""
        evidence = np.maximum.reduce([columns[name] for name in ("akin", "sign", "diagnosis_of_sign")])
        here = evidence * ~is_apart
        is_normal, _ = self._of_both([s.is_normal for s in self._sentences])
        return {
            "evidence_here": here,
            "evidence_near": (evidence > 0) & is_near,
            "evidence_best": against_best_finding(here),
            "evidence_for_other": here.max(axis=1, keepdims=True) - here,
            "evidence_of_passage": self._passages.greatest(here) * ~is_normal,
            "denial_here": np.maximum(columns["both_deny"], columns["denies_sign"]) * ~is_apart,
        }

    def _ill_or_normal(self, is_near: np.ndarray, is_apart: np.ndarray) -> Columns:
        sentences = self._sentences
        normal_finding, normal_conclusion = self._of_both([s.is_normal for s in sentences])
        ill_finding, ill_conclusion = self._of_both([bool(s.abnormal) for s in sentences])
        finding_reassures, conclusion_reassures = self._of_both([s.reassures for s in sentences])
        _, conclusion_is_placed = self._of_both([bool(parts) for parts in self._parts])
        _, rules_out = self._of_both([s.rules_out for s in sentences])
        # Words that the lexicon lacks leave a sentence neither normal nor ill.
        neither_normal = ~normal_finding & ~normal_conclusion
        both_normal = normal_finding & normal_conclusion
        return {
            "neither_normal": neither_normal,
            "ill_near": neither_normal & is_near,
            "ill_apart": neither_normal & is_apart,
            "both_ill": ill_finding & ill_conclusion,
            "ill_among_few": neither_normal / np.sqrt(max(1, (~normal_finding).sum())),
            "ill_for_few": neither_normal / max(1, ill_conclusion.sum()),
            "both_normal": both_normal,
            "normal_near": both_normal & is_near,
            "normal_anywhere": both_normal & ~conclusion_is_placed,
            "normal_in_normal_report": both_normal & ~ill_conclusion.any(),
            "normal_near_ill": normal_finding & ~normal_conclusion & is_near,
            "normal_near_ruled_out": normal_finding & rules_out & is_near,
            "reassures_near": finding_reassures & conclusion_reassures & is_near,
        }

    def _reassurance(self, columns: Columns, is_near: np.ndarray) -> Columns:
        """A blanket "no acute disease" rests on no sentence in particular. "Normal liver" and "no aneurysm" do."""
        sentences = self._sentences
        normal_finding, normal_conclusion = self._of_both([s.is_normal for s in sentences])
        finding_rules_out, rules_out = self._of_both([s.rules_out for s in sentences])
        is_within = columns["within"] > 0
        # The fewer of the report's findings lie in what a conclusion names, the more it singles them out.
        narrowness = 1 - is_within.mean(axis=0)
        general, pointed = normal_conclusion & ~rules_out, normal_conclusion & rules_out
        return {
            "general_reassurance": general,
            "general_within": general & normal_finding & is_within,
            "general_singles_out": (general & normal_finding & is_within) * narrowness,
            "general_same_part": general * columns["same_part"],
            "pointed_reassurance": pointed,
            "pointed_normal": pointed & normal_finding,
            "pointed_near": pointed & normal_finding & ~finding_rules_out & is_near,
            "pointed_same_part": pointed * columns["same_part"],
            "pointed_where_signs_lie": pointed * normal_finding * columns["where_signs_lie"],
            "pointed_at_ill": pointed & ~normal_finding & is_near,
            "singles_out": is_within * narrowness,
        }

    def _tissues(self) -> Columns:
        """ "Intact ligaments" rests on what was said of each ligament, and not on the rest of the joint."""
        known, sentences = self._known, self._sentences
        tissues = [s.parts - known.placed(s.parts) for s in sentences]
        is_of_tissue = self._shared([known.broader(s.parts) for s in sentences], tissues) > 0
        normal_finding, normal_conclusion = self._of_both([s.is_normal for s in sentences])
        names_part, _ = self._of_both([bool(s.parts) for s in sentences])
        _, names_tissue = self._of_both([bool(each) for each in tissues])
        both_normal = normal_finding & normal_conclusion
        return {
            "same_tissue": is_of_tissue,
            "normal_same_tissue": both_normal & is_of_tissue,
            "normal_other_tissue": both_normal & names_part & names_tissue & ~is_of_tissue,
        }

    def _summing_up(self) -> Columns:
        """A conclusion that names nothing, such as "Stable appearances", speaks of whatever was found."""
        sentences = self._sentences
        _, names_nothing = self._of_both([not (s.abnormal or s.parts or s.reassures) for s in sentences])
        _, judges = self._of_both([bool(s.affirmed) for s in sentences])
        ill_finding, ill_conclusion = self._of_both([bool(s.abnormal) for s in sentences])
        return {
            "names_nothing": names_nothing,
            "judges_ill": names_nothing & judges & ill_finding,
            "judges_alone": names_nothing & judges & ill_finding & ~ill_conclusion.any(),
        }

    def _ranks(self) -> Columns:
        """Conclusions tend to begin with the gravest finding, and else to keep the findings' order."""
        finding_urgency, conclusion_urgency = self._of_both([s.urgency for s in self._sentences])
        is_ill = finding_urgency > 0
        places = np.arange(1, len(conclusion_urgency) + 1)
        return {
            "gravest_and_first": is_ill & (finding_urgency == finding_urgency.max()) & (places == 1),
            "urgency_gap": abs(finding_urgency - conclusion_urgency) * (is_ill & (conclusion_urgency > 0)),
            "order_gap": abs(is_ill.cumsum(axis=0) / max(1, is_ill.sum()) - places / len(places)),
        }

    def _of_both(self, values: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
        """A value of each sentence, as a column for the findings and a row for the conclusions."""
        array = np.array(values)
        return array[self._report.findings, None], array[self._report.conclusions]

    def _held(
        self, of_findings: Sequence[Names], of_conclusions: Sequence[Names]
    ) -> tuple[np.ndarray, np.ndarray]:
        """(findings, concepts) and (conclusions, concepts), for the concepts that both sides have."""
        findings = [of_findings[index] for index in self._report.findings]
        conclusions = [of_conclusions[index] for index in self._report.conclusions]
        return held_by_both(findings, conclusions)

    def _shared(self, of_findings: Sequence[Names], of_conclusions: Sequence[Names]) -> np.ndarray:
        """How much two sentences have in common. What several findings have counts for less."""
        findings, conclusions = self._held(of_findings, of_conclusions)
        return np.log1p(findings / np.sqrt(findings.sum(axis=0)) @ conclusions.T)

    def _share_of_finding(self, of_findings: Sequence[Names], of_conclusions: Sequence[Names]) -> np.ndarray:
        findings, conclusions = self._held(of_findings, of_conclusions)
        sizes, _ = self._of_both([len(names) for names in of_findings])
        return ratio(findings @ conclusions.T, sizes)

    def _akin(self, of_findings: Sequence[Names], of_conclusions: Sequence[Names]) -> np.ndarray:
        """Where one's concept is the other's, or a kind or a part of it."""
        broader = self._known.broader
        narrower = self._shared([broader(names) for names in of_findings], of_conclusions)
        return np.maximum(narrower, self._shared(of_findings, [broader(names) for names in of_conclusions]))
