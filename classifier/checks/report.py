"""Reading a report into statements, with what the checks ask of it as a whole."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from classifier.checks.critical import Urgencies
from classifier.checks.effort import Effort
from classifier.checks.statements import Phrase, Statement, Term
from classifier.checks.wording import NO_SIDE, plain, wording_of
from classifier.document import CONCLUSION, FINDINGS, HISTORY, Document
from classifier.lexicon.concept import CRITICAL, EXAMINATIONS, QUALITIES
from classifier.lexicon.mentions import Mention, reader_of
from classifier.progress import may_stop
from classifier.text import cues
from classifier.text.lines import has_blank_line
from classifier.text.roots import Token, has_content, tokens
from classifier.text.split import paragraphs
from classifier.text.status import Status, status_among, status_reader
from classifier.text.words import stop_words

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
_KEY_LETTERS = 6
LONGEST_SENTENCE = 2000
"""No more of a sentence is read, which keeps the comparisons within it few."""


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
        # Only what they are and where counts, so of those that are alike in that, one stands for all.
        concluded = (term for each in self.conclusions for term in each.findings)
        self.concluded = list({(term.named, term.concept, term.site): term for term in concluded}.values())
        self._saying: dict[str, list[Statement]] = {}
        for conclusion in self.conclusions:
            for key in conclusion.said:
                self._saying.setdefault(key, []).append(conclusion)
        self.concluded_sides = NO_SIDE.union(*(each.own_sides for each in self.conclusions))
        self.observed_sides = NO_SIDE.union(*(each.sides for each in self.observations))
        self.indicated_sides = NO_SIDE.union(*(each.sides for each in self.history))

    def conclusions_that_say(self, term: Term) -> Iterator[Statement]:
        """It, or a kind of it, anywhere."""
        for key in sorted(term.keys):
            yield from self._saying.get(key, ())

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
