"""A report as the checks see it: sentences, their phrases, and the terms of each phrase."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from classifier.checks.critical import Urgencies
from classifier.checks.effort import Effort
from classifier.checks.wording import NO_SIDE, Sides, plain, wording_of
from classifier.document import CONCLUSION, FINDINGS, HISTORY, Document
from classifier.lexicon.concept import ANATOMY, CRITICAL, EXAMINATIONS, HARMLESS, QUALITIES
from classifier.lexicon.mentions import Mention, reader_of
from classifier.progress import may_stop
from classifier.text import cues
from classifier.text.lines import has_blank_line
from classifier.text.roots import Token, has_content, tokens
from classifier.text.split import paragraphs
from classifier.text.status import Status, status_among, status_reader
from classifier.text.words import stop_words

PRESENT = (Status.STATED, Status.UNCERTAIN, Status.PAST)

_BREAK = re.compile(r"[;()\[\]]|(?<!\d),|,(?!\d)|\s[-–]\s")
_LABEL = re.compile(r"([^:.\n]{1,50}):(?!\d)")
_SIDE_IN_NAME = re.compile(f"^(?:{cues.LEFT}|{cues.RIGHT})_")
_APPEARANCES = frozenset(
    {
        "hypoechoic",
        "hyperechoic",
        "anechoic",
        "hypodense",
        "hyperdense",
        "hyperintense",
        "hypointense",
        "irregular",
        "suspicious",
        "enlarged",
    }
)
_NODES = frozenset({"lymph_node", "intramammary_node"})
_NODAL_DISEASE = frozenset(
    {"lymphadenopathy", "enlarged", "suspicious", "abnormality", "tumour", "necrosis", "spiculation"}
)
_KEY_LETTERS = 6
LONGEST_SENTENCE = 2000
"""No more of a sentence is read, which keeps the comparisons within it few."""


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


class Report:
    def __init__(self, document: Document, urgencies: Urgencies) -> None:
        self.document = document
        self.urgencies = urgencies
        self.lexicon = urgencies.word_lists.lexicon
        self.wording = wording_of(document.language).for_one_report()
        self.effort = Effort()
        self.reader = reader_of(urgencies.word_lists, document.language)
        self._statuses = status_reader(urgencies.word_lists.of(document.language))
        self.statements: list[Statement] = []
        numbers = paragraphs(document.text, document.sentences)
        for index, mentions in enumerate(self.reader.report(document)):
            self.statements.append(self._statement(index, numbers[index], mentions))
        self.history = [each for each in self.statements if each.section == HISTORY]
        self.observations = [each for each in self.statements if each.section == FINDINGS]
        self.conclusions = [each for each in self.statements if each.section == CONCLUSION]
        self.concluded = [term for each in self.conclusions for term in each.findings]
        self.concluded_sides = NO_SIDE.union(*(each.own_sides for each in self.conclusions))
        self.observed_sides = NO_SIDE.union(*(each.sides for each in self.observations))
        self.indicated_sides = NO_SIDE.union(*(each.sides for each in self.history))

    def among(self, statements: Iterable[Statement], steps: int = 1) -> Iterator[Statement]:
        """The statements, at so many steps each. Every loop over them within another goes through this."""
        for statement in statements:
            self.effort.spend(steps)
            yield statement

    def terms_among(self, terms: Iterable[Term]) -> Iterator[Term]:
        for term in terms:
            self.effort.spend(1)
            yield term

    def _statement(self, index: int, paragraph: int, mentions: Sequence[Mention]) -> Statement:
        may_stop()
        text = self.document.sentence(index)[:LONGEST_SENTENCE]
        section = self.document.sentences[index].section
        statement = Statement(index, text, self.document.language, section, paragraph, plain(text))
        mentions = [mention for mention in mentions if mention.end <= len(text)]
        statement.phrases = list(self._phrases(statement, mentions))
        self._add_terms(statement, mentions)
        _suppose_label(statement)
        self._suppose_unseen(statement)
        _place_by_category(statement)
        statement.heading = self._heading(statement)
        statement.heading_sides = self.wording.sides(plain(statement.heading))
        statement.is_quiet = self._is_quiet(statement)
        statement.lesion = self._lesion_before(statement)
        _spread_sides(statement)
        return statement

    def _phrases(self, statement: Statement, mentions: Sequence[Mention]) -> Iterator[Phrase]:
        text = statement.text
        cuts = {match.start() for match in _BREAK.finditer(text)}
        cuts |= {t.start for t in tokens(text, statement.language) if self.wording.is_word("joins", t.word)}
        if not self.wording.has("compared", statement.plain):
            cuts |= self._between_sides(statement, cuts)
        cuts -= {place for mention in mentions for place in range(mention.start, mention.end)}
        starts = sorted({0, *cuts})
        for place, (start, end) in enumerate(pairwise([*starts, len(text)])):
            words = plain(text[start:end])
            yield Phrase(statement, place, start, end, words, self.wording.sides(words))

    def _between_sides(self, statement: Statement, cuts: set[int]) -> set[int]:
        """Where to part "left pneumothorax at the right apex", so that each phrase has one side."""
        found = set()
        side, small_word, end = NO_SIDE, 0, 0
        for token in tokens(statement.text, statement.language):
            if not cuts.isdisjoint(range(end, token.start + 1)):
                side, small_word = NO_SIDE, 0
            end = token.end
            if sides := self.wording.sides_of_word(token.word):
                if len(side) == len(sides) == 1 and side != sides and small_word:
                    found.add(small_word)
                side, small_word = sides, 0
            elif not small_word and token.word in stop_words(statement.language):
                small_word = token.start
        return found

    def _add_terms(self, statement: Statement, mentions: Sequence[Mention]) -> None:
        language = statement.language
        starts = [phrase.start for phrase in statement.phrases]
        spans = self._statuses.spans(statement.text)
        words = [
            token
            for token in tokens(statement.text, language)
            if len(token.word) > 1 and has_content(token, language) and not self._is_grammar(token.word)
        ]
        in_mentions: set[Token] = set()
        word_starts = [token.start for token in words]
        for mention in mentions:
            inside = words[bisect_left(word_starts, mention.start) : bisect_left(word_starts, mention.end)]
            in_mentions.update(inside)
            if self.lexicon[mention.named].role != EXAMINATIONS:
                phrase = statement.phrases[bisect_right(starts, mention.start) - 1]
                phrase.terms.append(self._term(phrase, mention, inside))
        for token in words:
            if token not in in_mentions:
                phrase = statement.phrases[bisect_right(starts, token.start) - 1]
                status = status_among(spans, token.start)
                keys = frozenset({_key(token)})
                phrase.terms.append(Term(phrase, token.start, token.end, status, keys, keys))
        for phrase in statement.phrases:
            phrase.terms.sort(key=lambda term: term.start)

    def _suppose_unseen(self, statement: Statement) -> None:
        """Dense tissue "may hide a nodule", and wall motion "cannot be assessed"."""
        for phrase in statement.phrases:
            is_unseen = self.wording.has("unassessed", phrase.plain)
            for term in phrase.terms:
                if is_unseen and term.is_present:
                    term.status = Status.SUPPOSED
                is_unseen = is_unseen or (
                    not term.concept and self.wording.is_word("hiding", plain(term.wording))
                )

    def _is_grammar(self, word: str) -> bool:
        return bool(self.wording.sides_of_word(word)) or self.wording.is_word("joins", word)

    def _term(self, phrase: Phrase, mention: Mention, words: Sequence[Token]) -> Term:
        start, end, named, concept, site, status = mention
        spelled = {_key(token) for token in words}
        # The left upper lobe must be known again as the right one.
        unsided = _SIDE_IN_NAME.sub("", named)
        keys = frozenset({named, concept, unsided, *(spelled if len(words) == 1 else ())})
        broader = keys.union(spelled, self.lexicon.broader(named), self.lexicon.broader(concept))
        urgency = self.urgencies.of(concept)
        if self.urgencies.is_own(named):
            urgency = CRITICAL
        role = self.lexicon[concept].role
        return Term(phrase, start, end, status, keys, broader, named, concept, site, role, urgency)

    def _heading(self, statement: Statement) -> str:
        """A label holds until the next one. Unless it has a line to itself, it also ends with its paragraph."""
        text, sentences = self.document.text, self.document.sentences
        if label := _LABEL.match(statement.text):
            return label[1]
        start = sentences[statement.index].start
        gap_start = sentences[statement.index - 1].end if statement.index else max(0, start - 60)
        if labels := _LABEL.findall(text[max(gap_start, start - 60) : start]):
            return str(labels[-1])
        if not self.statements or has_blank_line(text, gap_start, start):
            return ""
        before = self.statements[-1]
        return before.heading if before.paragraph == statement.paragraph else ""

    def _is_quiet(self, statement: Statement) -> bool:
        # Healthy tissue enhances too.
        findings = [
            term
            for term in statement.findings
            if term.concept != "enhancement" or "normal" not in statement.said
        ]
        if findings or any(term.says_abnormal for term in statement.terms):
            return False
        if "normal" in statement.said:
            return True
        # It may describe a lesion in words that the lexicon lacks, and deny only something of that.
        if not _APPEARANCES.isdisjoint(statement.said):
            return False
        denies = any(span.status == Status.DENIED for span in self._statuses.spans(statement.text))
        return denies or self.wording.has("reassuring", statement.plain)

    def _lesion_before(self, statement: Statement) -> Statement | None:
        before = self.statements[-1] if self.statements else None
        if before is None or before.section != statement.section or _LABEL.match(statement.text):
            return None
        head = before.lesion or before
        if not head.findings:
            return None
        names_a_place = any(self.is_placed(term) for term in statement.terms)
        is_more_of_it = (
            not names_a_place and not statement.own_sides and before.paragraph == statement.paragraph
        )
        return head if is_more_of_it or self.wording.opens_with("follows", statement.plain) else None

    def is_placed(self, term: Term) -> bool:
        """Whether its own name tells where it is. A wall or a cyst may be anywhere."""
        return bool(term.named) and term.role != QUALITIES and bool(self.lexicon.areas(term.named))


def _key(token: Token) -> str:
    """Marked, so that no word passes for a concept."""
    return "~" + token.word[:_KEY_LETTERS] if len(token.root) >= _KEY_LETTERS else "~" + token.root


def _suppose_label(statement: Statement) -> None:
    """In "Haemorrhage: no blood is seen", the label only names the topic."""
    if label := _LABEL.match(statement.text):
        answer = [term for term in statement.terms if term.start >= label.end() and term.concept]
        if answer and (answer[0].status == Status.DENIED or answer[0].named == "normal"):
            for term in statement.terms:
                if term.end <= label.end() and term.status == Status.STATED and term.is_finding:
                    term.status = Status.SUPPOSED


def _place_by_category(statement: Statement) -> None:
    """In "BI-RADS 6: known malignancy" the malignancy is the breast's, and covers none elsewhere."""
    if category := next((term for term in statement.terms if term.is_category), None):
        for term in statement.findings:
            term.site = term.site or category.site


def _spread_sides(statement: Statement) -> None:
    """A phrase with no side takes the sentence's, if that has only one kind of side."""
    named = {phrase.own_sides for phrase in statement.phrases if phrase.own_sides}
    given = statement.heading_sides or (statement.lesion.sides if statement.lesion else NO_SIDE)
    if named:
        given = NO_SIDE.union(*named) if len(named) == 1 else NO_SIDE
    for phrase in statement.phrases:
        phrase.sides = phrase.own_sides or given
