"""A report as the checks see it: sentences, their phrases, and the terms of each phrase."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from classifier.checks.wording import NO_SIDE, Sides
from classifier.document import CONCLUSION
from classifier.lexicon.concept import ANATOMY, HARMLESS
from classifier.text import cues
from classifier.text.status import Status

PRESENT = (Status.STATED, Status.UNCERTAIN, Status.PAST)

_NODES = frozenset({"lymph_node", "intramammary_node"})
_NODAL_DISEASE = frozenset(
    {"lymphadenopathy", "enlarged", "suspicious", "abnormality", "tumour", "necrosis", "spiculation"}
)


@dataclass(eq=False)
class Term:
    """A mention of the lexicon, or another word that says something. That has no concept."""

    phrase: "Phrase"
    start: int
    end: int
    status: Status
    keys: frozenset[str]
    """Its concepts and the beginnings of its words, by which it is known in another sentence."""
    broader: frozenset[str]
    """Those, and all that it is a kind or a part of."""
    named: str = ""
    concept: str = ""
    site: str = ""
    role: str = ""
    urgency: str = ""

    @property
    def is_finding(self) -> bool:
        return self.urgency not in ("", HARMLESS)

    @property
    def is_present(self) -> bool:
        return self.status in PRESENT

    @property
    def is_category(self) -> bool:
        return self.named.startswith("birads")

    @property
    def says_abnormal(self) -> bool:
        """It says that something is wrong, and not what: "abnormal", "not patent"."""
        if self.status == Status.DENIED:
            # In "BI-RADS 1: negative" the last word is the category's name.
            return "normal" in self.broader and not self.statement.has_category
        return self.named == "abnormality" and self.is_present

    @property
    def statement(self) -> "Statement":
        return self.phrase.statement

    @property
    def wording(self) -> str:
        return self.statement.text[self.start : self.end]


@dataclass(eq=False)
class Phrase:
    """What stands between two commas or conjunctions."""

    statement: "Statement"
    place: int
    """Among its sentence's phrases."""
    start: int
    end: int
    plain: str
    own_sides: Sides
    terms: list[Term] = field(default_factory=list)
    sides: Sides = NO_SIDE
    """Its own, or else those that its sentence or its heading gives it."""

    @property
    def text(self) -> str:
        return self.statement.text[self.start : self.end]

    @cached_property
    def sizes(self) -> list[float]:
        return cues.sizes(self.text)

    @cached_property
    def said(self) -> frozenset[str]:
        """The keys of what it does not deny."""
        return said_by(self.terms)

    @cached_property
    def is_quiet(self) -> bool:
        """It names no finding, and denies something or calls it normal."""
        if any(term.is_finding and term.is_present for term in self.terms):
            return False
        return self.statement.is_quiet or any(term.status == Status.DENIED for term in self.terms)

    @cached_property
    def subject(self) -> list[Term]:
        """What a side is said of: its phrase, and those before it back to a finding, as in "Fracture, left wrist"."""
        phrases, first = self.statement.phrases, self.place
        while first and not phrases[first - 1].own_sides:
            if any(term.is_finding for term in phrases[first].terms):
                break
            first -= 1
        return [term for phrase in phrases[first : self.place + 1] for term in phrase.terms]


@dataclass(eq=False)
class Statement:
    index: int
    text: str
    language: str
    section: str
    paragraph: int
    plain: str
    phrases: list[Phrase] = field(default_factory=list)
    heading: str = ""
    """The label that it stands under, its own included: "Left kidney"."""
    heading_sides: Sides = NO_SIDE
    is_quiet: bool = False
    """It names no finding, and is a denial or a word of normality."""
    lesion: "Statement | None" = None
    """The earlier sentence whose lesion it goes on about."""

    @property
    def places(self) -> tuple[int | None, int | None]:
        """The finding and the conclusion of a note that is about this sentence alone."""
        return (None, self.index) if self.section == CONCLUSION else (self.index, None)

    @cached_property
    def terms(self) -> list[Term]:
        return [term for phrase in self.phrases for term in phrase.terms]

    @cached_property
    def findings(self) -> list[Term]:
        """Those that it does not deny or merely suppose."""
        return [term for term in self.terms if term.is_finding and term.is_present]

    @cached_property
    def said(self) -> frozenset[str]:
        return said_by(self.terms)

    @cached_property
    def denied(self) -> list[Term]:
        return [term for term in self.terms if term.status == Status.DENIED and term.role != ANATOMY]

    @cached_property
    def has_category(self) -> bool:
        return any(term.is_category for term in self.terms)

    @cached_property
    def is_one_sided(self) -> bool:
        return len({phrase.own_sides for phrase in self.phrases} - {NO_SIDE}) <= 1

    @cached_property
    def is_about_plain_node(self) -> bool:
        """Its "nodule" is a lymph node of which nothing bad is said."""
        return not _NODES.isdisjoint(self.said) and _NODAL_DISEASE.isdisjoint(self.said)

    @cached_property
    def named(self) -> frozenset[str]:
        """The keys of all its terms, denied or not."""
        return frozenset().union(*(term.broader for term in self.terms))

    @cached_property
    def own_sides(self) -> Sides:
        return NO_SIDE.union(*(phrase.own_sides for phrase in self.phrases))

    @cached_property
    def sides(self) -> Sides:
        return NO_SIDE.union(*(phrase.sides for phrase in self.phrases))

    @cached_property
    def sizes(self) -> list[float]:
        return cues.sizes(self.text)

    @cached_property
    def levels(self) -> frozenset[str]:
        return cues.levels(self.text) or cues.levels(self.heading)


def said_by(terms: Iterable[Term]) -> frozenset[str]:
    """A part of the body is named even by a sentence that denies something of it."""
    return frozenset().union(*(term.broader for term in terms if term.is_present or term.role == ANATOMY))


def share_in(terms: Sequence[Term], keys: frozenset[str]) -> float:
    return sum(not term.keys.isdisjoint(keys) for term in terms) / len(terms) if terms else 0
