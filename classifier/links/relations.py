"""Features of a report's pairs that follow from the lexicon's relations: kinds, signs, parts and organs."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import numpy as np

from classifier.lexicon.lexicon import Lexicon
from classifier.links.similarity import against_best_finding, presence, ratio
from classifier.links.statements import Names, Statement
from classifier.links.wording import Columns, Wording


class Knowledge:
    """What the lexicon says of several concepts at once."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.broader = _of_several(lexicon.broader)
        self.own_signs = _of_several(lambda name: lexicon[name].signs + lexicon[name].any)
        self.signs = _of_several(self._signs)
        self.suggested = _of_several(lexicon.suggested_by)
        self.sites = _of_several(lexicon.sites)
        self.organs = _of_several(self._organs)
        self.areas = _of_several(lexicon.areas)
        self.placed = _of_several(lambda name: [name] if lexicon.acr(name) else [])

    def _signs(self, name: str) -> Names:
        """Its own, those of what it is a kind of, and the signs of those signs."""
        direct = self.own_signs(frozenset(self._lexicon.broader(name)))
        return direct | self.own_signs(direct)

    def _organs(self, part: str) -> Names:
        """The part and all that it lies in, short of a whole region such as the abdomen."""
        lexicon = self._lexicon
        placed = [name for name in lexicon.broader(part) if lexicon.acr(name)]
        return frozenset(placed[:1] + [name for name in placed if name not in _REGIONS])


_REGIONS = frozenset(
    {
        "head",
        "brain",
        "face",
        "neck",
        "chest",
        "abdomen",
        "pelvis",
        "spine",
        "limb",
        "upper_limb",
        "lower_limb",
    }
)


def _of_several(of_one: Callable[[str], Iterable[str]]) -> Callable[[Names], Names]:
    @lru_cache(maxsize=20_000)
    def of_several(names: Names) -> Names:
        return frozenset(related for name in names for related in of_one(name))

    return of_several


@lru_cache(maxsize=8)
def knowledge_of(lexicon: Lexicon) -> Knowledge:
    return Knowledge(lexicon)


class Relations:
    def __init__(
        self, report: Wording, sentences: Sequence[Statement], history: np.ndarray, lexicon: Lexicon
    ) -> None:
        self._report = report
        self._known = knowledge_of(lexicon)
        self._sentences = sentences
        self._history = history
        self._follows = self._follow_on()
        self._parts = self._inherited([self._known.placed(s.parts) for s in sentences])

    def columns(self) -> Columns:
        findings, anatomy = self._findings(), self._anatomy()
        return {
            **findings,
            **anatomy,
            **self._together(findings, anatomy),
            "follows_on": np.array(self._follows)[self._report.findings, None],
        }

    def _follow_on(self) -> list[bool]:
        """For each sentence, whether it may go on about the one before: it turns to no other organ or level."""
        follows = [False]
        organs = self._known.organs(self._sentences[0].parts)
        levels = self._sentences[0].levels
        conclusions = set(self._report.conclusions)
        for index, sentence in enumerate(self._sentences[1:], start=1):
            own = self._known.organs(sentence.parts)
            same_section = self._history[index] == self._history[index - 1] and (index in conclusions) == (
                index - 1 in conclusions
            )
            moves = bool(own and own.isdisjoint(organs)) or bool(
                sentence.levels and sentence.levels != levels
            )
            turns = moves or "turning" in sentence.opening
            follows.append(same_section and ("referring" in sentence.opening or not turns))
            organs = own or (organs if follows[-1] else frozenset())
            levels = sentence.levels or (levels if follows[-1] else frozenset())
        return follows

    def _inherited(self, bags: Sequence[Names]) -> list[Names]:
        inherited = list(bags)
        for index, follows in enumerate(self._follows):
            if follows and not inherited[index]:
                inherited[index] = inherited[index - 1]
        return inherited

    def _shared(self, of_findings: Sequence[Names], of_conclusions: Sequence[Names]) -> np.ndarray:
        """How much two sentences' bags have in common. What several findings have counts for less."""
        findings, conclusions = self._report.findings, self._report.conclusions
        wanted = frozenset().union(*(of_conclusions[index] for index in conclusions))
        bags = [of_findings[index] & wanted for index in findings]
        if not any(bags):
            return np.zeros((len(findings), len(conclusions)))
        present = presence(bags + [of_conclusions[index] for index in conclusions])
        first, second = present[: len(findings)], present[len(findings) :]
        return np.log1p(ratio(first, np.sqrt(first.sum(axis=0))) @ second.T)

    def _akin(self, of_findings: Sequence[Names], of_conclusions: Sequence[Names]) -> np.ndarray:
        """Where one's concept is the other's, or a kind of it."""
        broader = self._known.broader
        narrower = self._shared(list(map(broader, of_findings)), of_conclusions)
        return np.maximum(narrower, self._shared(of_findings, list(map(broader, of_conclusions))))

    def _findings(self) -> Columns:
        known, sentences = self._known, self._sentences
        abnormal, denied = [s.abnormal for s in sentences], [s.denied for s in sentences]
        seen = [known.broader(s.affirmed) for s in sentences]
        unseen = list(map(known.broader, denied))
        signs = list(map(known.signs, abnormal))
        return {
            "same_finding": self._shared(abnormal, abnormal),
            "akin": self._akin(abnormal, abnormal),
            "own_sign": self._shared(seen, list(map(known.own_signs, abnormal))),
            "sign": self._shared(seen, signs),
            "diagnosis_of_sign": self._shared(signs, abnormal),
            "both_deny": self._akin(denied, denied),
            "denies_sign": self._shared(unseen, list(map(known.signs, denied))),
            "denies_concluded": self._shared(denied, list(map(known.broader, abnormal))),
            "affirms_denied": self._shared(seen, denied),
        }

    def _anatomy(self) -> Columns:
        known, report = self._known, self._report
        named = [s.parts for s in self._sentences]
        parts = self._parts
        # A conclusion also speaks of where its findings' signs lie.
        implied = [known.placed(known.sites(known.own_signs(s.abnormal | s.denied))) for s in self._sentences]
        concluded = [
            own or known.placed(known.sites(s.examined))
            for own, s in zip(parts, self._sentences, strict=True)
        ]
        return {
            "same_part": self._shared(named, named),
            "within": self._shared(list(map(known.broader, parts)), concluded),
            "around": self._shared(parts, list(map(known.broader, concluded))),
            "where_signs_lie": self._akin(parts, implied),
            "same_named_organ": report.agreement(list(map(known.organs, named))),
            "same_organ": report.agreement(list(map(known.organs, parts))),
            "same_area": report.agreement(list(map(known.areas, concluded))),
        }

    def _together(self, findings: Columns, anatomy: Columns) -> Columns:
        report, sentences = self._report, self._sentences
        abnormal = np.array([bool(s.abnormal) for s in sentences])
        normal = np.array([s.is_normal for s in sentences])
        reassures = np.array([s.reassures for s in sentences])
        placed = np.array([bool(parts) for parts in self._parts])
        of_findings, of_conclusions = np.array(report.findings)[:, None], report.conclusions
        is_near = (anatomy["same_organ"] > 0) | (anatomy["within"] + anatomy["around"] > 0)
        is_apart = (anatomy["same_organ"] < 0) & ~is_near & (anatomy["where_signs_lie"] == 0)
        both_ill = ~normal[of_findings] & ~normal[of_conclusions]
        both_normal = normal[of_findings] & normal[of_conclusions]
        evidence = np.maximum.reduce([findings[name] for name in ("akin", "sign", "diagnosis_of_sign")])
        evidence_here = evidence * ~is_apart
        return {
            "evidence_here": evidence_here,
            "evidence_near": (evidence > 0) & is_near,
            "evidence_best": against_best_finding(evidence_here),
            "evidence_for_other": evidence_here.max(axis=1, keepdims=True) - evidence_here,
            "evidence_of_run": self._of_run(evidence_here) * ~normal[of_findings],
            "denial_here": np.maximum(findings["both_deny"], findings["denies_sign"]) * ~is_apart,
            "ill_near": both_ill & is_near,
            "ill_apart": both_ill & is_apart,
            "both_ill": both_ill,
            "both_normal": both_normal,
            "normal_near": both_normal & is_near,
            "normal_anywhere": both_normal & ~placed[of_conclusions],
            "normal_in_normal_report": both_normal & ~abnormal[of_conclusions].any(),
            "normal_near_ill": normal[of_findings] & ~normal[of_conclusions] & is_near,
            "reassures_near": reassures[of_findings] & reassures[of_conclusions] & is_near,
            "ill_among_few": both_ill / np.sqrt(max(1, (~normal[report.findings]).sum())),
            "ill_for_few": both_ill / max(1, abnormal[of_conclusions].sum()),
        }

    def _of_run(self, values: np.ndarray) -> np.ndarray:
        """The greatest of (findings, conclusions) in each run of sentences that follow on one another."""
        opens = ~np.array(self._follows)[self._report.findings]
        opens[0] = True
        return np.maximum.reduceat(values, np.flatnonzero(opens))[np.cumsum(opens) - 1]
