"""The text of each run of observations, with its name where that says what it is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from annotator.formats import limits
from annotator.formats.messages.headings import has_header
from annotator.formats.messages.hl7v2.markup import text_of_markup
from annotator.formats.messages.hl7v2.message import Message, Segment
from annotator.formats.messages.hl7v2.observation_names import (
    header_of,
    is_anatomy,
    mentions_anatomy,
    names_a_text,
    names_an_exam,
)
from annotator.formats.messages.hl7v2.observations import (
    FINDING_SYSTEMS,
    TEXTUAL,
    Concept,
    Observation,
)
from annotator.formats.messages.hl7v2.values import value_texts, with_unit
from annotator.formats.messages.phrases import named_value
from annotator.formats.sections import opening_kind
from classifier.document import CONCLUSION, FINDINGS, Section
from classifier.text import split_report
from classifier.text.lines import MARKER, is_finished

_MEASUREMENTS = ("NM", "SN", "NR", "CQ")
_TERSE = 40


@dataclass(slots=True)
class Passage:
    key: str
    text: str
    header: str = ""
    is_value: bool = False
    """Whether it is a named value rather than narrative."""
    is_absent: bool = False
    """Whether it was deleted, and so takes up no line."""
    stands_apart: bool = False
    """Whether it opens a section even under the header of the passage before."""


def sections_of(text: str) -> tuple[Section, ...]:
    return split_report(text[-limits.REPORT_CHARACTERS :]).sections


def has_main_header(text: str) -> bool:
    return any(each.kind in (FINDINGS, CONCLUSION) and has_header(each) for each in sections_of(text))


class PassageReader:
    def __init__(self, message: Message, obr: Segment) -> None:
        self.message = message
        self.exam = {message.part(obr, 4, component).lower() for component in (1, 2, 4, 5)} - {""}
        self.warnings: list[str] = []
        self.asides: list[str] = []
        """Notes on a conclusion that do not carry it on."""

    def read(self, observations: list[Observation]) -> Iterator[Passage]:
        labels = {each.concept for each in observations if each.kind in TEXTUAL}
        for (concept, is_text), block in groupby(observations, lambda o: (o.concept, o.kind in TEXTUAL)):
            runs = [list(run) for _, run in groupby(block, lambda each: each.sub_id)]
            if is_text:
                yield from self._narrative(concept, runs, is_only_label=len(labels) == 1)
            else:
                yield from (self._values(concept, run) for run in runs)

    def _values(self, concept: Concept, run: list[Observation]) -> Passage:
        header = header_of(concept)
        lines = []
        for observation in run:
            texts = value_texts(self.message, observation)
            if observation.kind in _MEASUREMENTS:
                label = concept.name or concept.code
            else:
                label = "" if header else self._label(concept, "".join(texts))
            lines += [named_value(label, ", ".join(texts))] if label else texts
            lines += observation.notes
        return Passage(run[0].key, "\n".join(filter(None, lines)), header, is_value=not header)

    def _label(self, concept: Concept, text: str) -> str:
        """The name to put before a text, if the text needs it to be understood."""
        code, suffix, name, system = concept
        is_terse = _is_terse(text)
        code_says_something = code[:1].isalpha() or bool(system)
        label = name
        if not name and code_says_something and (is_terse or is_anatomy(code)):
            label = code
        if not label or re.match(rf"{re.escape(label)}\b", text, re.I):
            return ""
        if system in FINDING_SYSTEMS and name:
            return label
        if suffix or label.lower() in self.exam or names_a_text(label):
            return ""
        # "Normal" says nothing without "US right kidney", but a narrative does without its title.
        is_title = code.lower() in self.exam or names_an_exam(label)
        return "" if is_title and not (is_terse and mentions_anatomy(label)) else label

    def _narrative(
        self, concept: Concept, runs: list[list[Observation]], is_only_label: bool
    ) -> list[Passage]:
        header = header_of(concept)
        lines = [[with_unit(self.message.lines(each.value), each.unit) for each in run] for run in runs]
        every_line = [line for run in lines for line in run]
        last = runs[-1][-1]
        if unmarked := text_of_markup(every_line):
            self.warnings += unmarked.warnings
            # Markup is one text, whatever runs it came in.
            observations = [each for run in runs for each in run]
            inner_notes = [note for each in observations[:-1] for note in each.notes]
            runs, lines = [observations], [[unmarked.text, *inner_notes]]
        else:
            for run, texts in zip(runs, lines, strict=True):
                for place, each in enumerate(run):
                    if each.notes and each is not last:
                        texts[place] = "\n".join([texts[place], *each.notes])
        passages = [
            Passage(run[0].key, "\n".join(texts), header) for run, texts in zip(runs, lines, strict=True)
        ]
        self._add_last_notes(passages, "\n".join(last.notes))
        if not header:
            self._name(concept, passages, is_only_label and len(every_line) > 1)
        return passages

    def _add_last_notes(self, passages: list[Passage], notes: str) -> None:
        if not notes.strip():
            return
        text = "\n".join(passage.text for passage in passages).rstrip()
        if _is_remark_on_conclusion(notes.strip(), text, passages[0].header):
            self.asides.append(notes)
        else:
            passages[-1].text = f"{passages[-1].text}\n{notes}"

    def _name(self, concept: Concept, passages: list[Passage], labels_every_line: bool) -> None:
        filled = [passage for passage in passages if passage.text.strip()]
        text = "\n".join(passage.text for passage in filled).strip()
        label = self._label(concept, text) if filled else ""
        if not label:
            return
        are_values = all(map(_is_terse, text.split("\n"))) and not opening_kind(text)
        if concept.system not in FINDING_SYSTEMS and not are_values:
            is_title = labels_every_line and not is_anatomy(label)
            if is_title or opening_kind(text) or has_main_header(text):
                return
            # OBX-4 may only count the lines of one text.
            filled = filled[:1]
        for passage in filled:
            passage.text = named_value(label, passage.text)
        for passage in passages:
            passage.is_value = True


def _is_terse(text: str) -> bool:
    return len(text) <= _TERSE and not text.endswith(".") and "\n" not in text


def _is_remark_on_conclusion(notes: str, text: str, header: str) -> bool:
    """Anywhere else a note may stay beside its observation, whether it carries it on or not."""
    if not text or text.endswith(":"):
        return False
    sections = sections_of(f"{header}:\n{text}" if header else text)
    if not sections:
        return False
    last = sections[-1]
    ends_in_conclusion = last.kind == CONCLUSION and last.body < last.end
    if not ends_in_conclusion:
        return False
    is_wrapped = not is_finished(text) and len(text.rpartition("\n")[2]) > _TERSE
    goes_on = is_wrapped or text.endswith(",") or notes[0].islower() or MARKER.match(notes)
    return not (goes_on or opening_kind(notes) or has_main_header(notes))
