"""A form of questions, and what counts as an answer to each."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from classifier.caches import FOOTPRINT_OF_A_CHARACTER
from classifier.errors import InputError
from classifier.translation import gettext as _

YES_NO, PRESENCE, ONE, SEVERAL, ORDINAL, NUMBER = "yes_no", "presence", "one", "several", "ordinal", "number"
KINDS = (YES_NO, PRESENCE, ONE, SEVERAL, ORDINAL, NUMBER)
LISTED = (ONE, SEVERAL, ORDINAL)
"""The kinds whose options the form gives."""

YES, NO = "yes", "no"
PRESENT, ABSENT, UNCERTAIN = "present", "absent", "uncertain"
_FIXED_CHOICES = {YES_NO: (YES, NO), PRESENCE: (PRESENT, ABSENT, UNCERTAIN)}

MOST_QUESTIONS = 200
MOST_OPTIONS = 100
MOST_TERMS = 100
LONGEST_NAME = 100
LONGEST_PROMPT = 500
LARGEST_NUMBER = 1e12

Value = str | float | list[str]
Answers = dict[str, Value]
"""By the question's name. A question that is left out is unanswered, which is not "no"."""


def one_line(typed: str) -> str:
    """A name, option or term as it is stored: composed, singly spaced, and without invisible marks."""
    visible = "".join(character for character in typed if unicodedata.category(character) != "Cf")
    return " ".join(unicodedata.normalize("NFC", visible).split())


def _check_words(words: Sequence[str], question: str) -> None:
    for word in words:
        if not 0 < len(word) <= LONGEST_NAME or word != " ".join(word.split()) or not word.isprintable():
            message = _('In the question "{question}", "{word}" must be one line of 1 to {most} characters.')
            raise InputError(message.format(question=question[:40], word=word[:40], most=LONGEST_NAME))


def _repeated(words: Sequence[str]) -> str:
    """The first that stands twice, whatever its case, or nothing."""
    counts = Counter(word.casefold() for word in words)
    return next((word for word in words if counts[word.casefold()] > 1), "")


@dataclass(frozen=True)
class Question:
    """Raises `InputError` unless it can be asked."""

    name: str
    """Names its answers wherever they are stored."""
    kind: str
    options: tuple[str, ...] = ()
    """Of an ordinal question, from the lowest to the highest."""
    terms: tuple[str, ...] = ()
    """Words by which reports speak of it, beside its name."""
    unit: str = ""
    prompt: str = ""
    """A hint that readers see beside its name."""
    retired: bool = False
    """It is no longer asked, and its answers are kept."""

    @property
    def footprint(self) -> int:
        return FOOTPRINT_OF_A_CHARACTER * sum(map(len, (self.name, self.prompt, *self.options, *self.terms)))

    def __post_init__(self) -> None:
        _check_words([self.name, *self.options, *self.terms, *filter(None, [self.unit])], self.name)
        if fault := self._fault():
            limits = {"options": MOST_OPTIONS, "terms": MOST_TERMS, "prompt": LONGEST_PROMPT}
            named = {"question": self.name, "kind": self.kind[:40], "option": _repeated(self.options)}
            raise InputError(fault.format(kinds=", ".join(KINDS), **limits, **named))

    def _fault(self) -> str:
        if self.kind not in KINDS:
            return _('The question "{question}" has the kind "{kind}". Use one of: {kinds}.')
        if self.kind in LISTED and not 2 <= len(self.options) <= MOST_OPTIONS:
            return _('The question "{question}" needs 2 to {options} options.')
        if self.kind not in LISTED and self.options:
            return _('The question "{question}" is of a kind that takes no options.')
        if _repeated(self.options):
            return _('The question "{question}" has the option "{option}" twice.')
        if any("|" in word for word in (*self.options, *self.terms)):
            return _('An option or term of "{question}" has a "|", which parts them in files.')
        if self.unit and self.kind != NUMBER:
            return _('The question "{question}" has a unit, but does not ask for a number.')
        if len(self.terms) > MOST_TERMS or len(self.prompt) > LONGEST_PROMPT:
            return _('The question "{question}" can have {terms} terms, and a hint of {prompt} characters.')
        return ""

    @property
    def choices(self) -> tuple[str, ...]:
        """The values to choose from. A number has none."""
        return _FIXED_CHOICES.get(self.kind, self.options)

    @property
    def negative(self) -> Value | None:
        """The answer that says "not there", if it has one."""
        negatives: dict[str, Value] = {YES_NO: NO, PRESENCE: ABSENT, SEVERAL: []}
        return negatives.get(self.kind)

    def check(self, given: Any) -> Value:
        """`given` as it is stored: a list sorted, and a whole number without a point."""
        if self.kind == NUMBER:
            is_number = isinstance(given, int | float) and not isinstance(given, bool)
            if not is_number or abs(given) > LARGEST_NUMBER or math.isnan(given):
                message = _('"{question}" asks for a number, which "{given}" is not.')
                raise InputError(message.format(question=self.name, given=str(given)[:40]))
            return int(given) if given == int(given) else given
        if self.kind != SEVERAL:
            return self._choice(given)
        if not isinstance(given, list):
            raise InputError(_('"{question}" asks for a list of options.').format(question=self.name))
        return sorted({self._choice(each) for each in given})

    def _choice(self, given: Any) -> str:
        if given not in self.choices:
            message = _('"{given}" is no answer to "{question}". Use one of: {choices}.')
            choices = ", ".join(self.choices)[:200]
            raise InputError(message.format(given=str(given)[:40], question=self.name, choices=choices))
        return str(given)

    def keeps_meaning_of(self, earlier: "Question") -> bool:
        """Whether every answer to `earlier` says the same under this question.

        A new option leaves a single choice as it was. It would move grades apart, and would count as not
        chosen in every earlier list.
        """
        if (self.name, self.kind, self.unit) != (earlier.name, earlier.kind, earlier.unit):
            return False
        if self.kind == ONE:
            return set(earlier.options) <= set(self.options)
        if self.kind == SEVERAL:
            return set(earlier.options) == set(self.options)
        return self.options == earlier.options


@dataclass(frozen=True)
class Form:
    questions: tuple[Question, ...] = ()

    def __post_init__(self) -> None:
        if len(self.questions) > MOST_QUESTIONS:
            raise InputError(_("A form can have {most} questions.").format(most=MOST_QUESTIONS))
        if name := _repeated([question.name for question in self.questions]):
            raise InputError(_('Two questions are named "{name}".').format(name=name))

    @property
    def footprint(self) -> int:
        return sum(question.footprint for question in self.questions)

    @cached_property
    def _by_name(self) -> dict[str, Question]:
        return {question.name: question for question in self.questions}

    def __iter__(self) -> Iterator[Question]:
        return iter(self.questions)

    def __len__(self) -> int:
        return len(self.questions)

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Question:
        if name not in self:
            raise InputError(_('The form has no question "{name}".').format(name=str(name)[:LONGEST_NAME]))
        return self._by_name[name]

    @property
    def asked(self) -> list[Question]:
        return [question for question in self if not question.retired]

    def check(self, given: Any) -> Answers:
        """`given` as it is stored. None leaves a question unanswered."""
        if not isinstance(given, Mapping):
            raise InputError(_('Give the answers by question, as in {"Cardiomegaly": "yes"}.'))
        return {name: self[name].check(value) for name, value in given.items() if value is not None}

    def to_json(self) -> list[dict[str, Any]]:
        return [
            asdict(question) | {"options": list(question.options), "terms": list(question.terms)}
            for question in self
        ]

    @classmethod
    def from_json(cls, stored: Sequence[Mapping[str, Any]]) -> "Form":
        return cls(
            tuple(
                Question(
                    **{
                        **each,
                        "options": tuple(each.get("options", ())),
                        "terms": tuple(each.get("terms", ())),
                    }
                )
                for each in stored
            )
        )
