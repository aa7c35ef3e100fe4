"""A form, and what a file would make of it, as the lead's pages show them."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotator.models import Study
from annotator.queries.lexicon import word_lists_of
from annotator.queries.reports import usual_language
from annotator.tasks.questions.form.kinds import KIND_WORDS
from annotator.tasks.questions.form.queries import answered_among, form_of
from classifier.languages import LANGUAGES
from classifier.lexicon.mentions import reader_of
from classifier.questions import Form, Question


class Understood(NamedTuple):
    words: str
    concepts: list[str]
    """Their titles. With none, the words are looked for as they are."""


class Row(NamedTuple):
    question: Question
    kind: str
    concepts: list[str]
    answered: bool
    change: str
    """How it differs from the stored form."""

    @property
    def key(self) -> str:
        """Its name, as an element's identifier may have it."""
        return self.question.name.encode().hex()


class Understanding:
    """Reads names and terms by a study's lexicon."""

    def __init__(self, study: Study) -> None:
        self._word_lists = word_lists_of(study)
        self._languages = list(dict.fromkeys([usual_language(study), "en", *LANGUAGES]))

    def of(self, phrases: Sequence[str]) -> list[Understood]:
        return [Understood(words, self._titles(words)) for words in phrases]

    def _titles(self, words: str) -> list[str]:
        for language in self._languages:
            if mentions := reader_of(self._word_lists, language).sentence(words):
                names = dict.fromkeys(mention.concept for mention in mentions)
                return [self._word_lists.lexicon.title(name, get_language() or "en") for name in names]
        return []


def rows(study: Study, form: Form) -> list[Row]:
    stored, understanding = form_of(study), Understanding(study)
    answered = answered_among(study, [question.name for question in stored])
    found = []
    for question in form:
        understood = understanding.of([question.name, *question.terms])
        concepts = list(dict.fromkeys(title for each in understood for title in each.concepts))
        kind = str(KIND_WORDS[question.kind].label)
        found.append(Row(question, kind, concepts, question.name in answered, _change(question, stored)))
    return found


def _change(question: Question, stored: Form) -> str:
    if question.name not in stored:
        return _("New")
    return "" if stored[question.name] == question else _("Changed")


def with_moves(asked: Sequence[Row]) -> list[tuple[Row, str | None, str | None]]:
    """Each row with the question before which it goes if moved up, and if moved down. Blank is the end."""
    names = [row.question.name for row in asked]
    return list(zip(asked, [None, *names], [*names[2:], "", None][-len(names) :], strict=False))
