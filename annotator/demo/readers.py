"""Simulated readers. Each departs from a report's marked answer by seeded chance, in a manner of their own."""

import random
from typing import NamedTuple

from annotator.demo.cases import Case
from annotator.models import Member
from classifier.document import Link
from classifier.questions.form import Answers, Form, Question, Value


class Reader(NamedTuple):
    name: str
    leniency: float
    """The chance of drawing an arguable link."""
    lapse: float
    """The chance of missing a firm link, and of choosing another code."""
    stray: float
    """The chance of linking a conclusion to the neighbour of one of its findings."""
    pace: float
    """Seconds a sentence."""

    def _chance(self, case: Case, purpose: str) -> random.Random:
        return random.Random(f"{self.name} {case.id} {purpose}")

    def links(self, case: Case, suggested: set[Link] | None = None) -> set[Link]:
        """A reader who is shown suggestions lets them decide the arguable links."""
        chance = self._chance(case, "links")
        drawn = {link for link in sorted(case.firm_links) if chance.random() >= self.lapse}
        if suggested is not None:
            drawn |= suggested & (case.firm_links | case.arguable_links)
        else:
            drawn |= {link for link in sorted(case.arguable_links) if chance.random() < self.leniency}
        neighbours = {(finding + 1, conclusion) for finding, conclusion in case.firm_links}
        strays = sorted(neighbours.intersection(case.document.pairs))
        return drawn | {link for link in strays if chance.random() < self.stray}

    def code(self, case: Case, suggested: str = "") -> str:
        chance = self._chance(case, "code")
        if case.other_codes and chance.random() < 1.5 * self.lapse:
            return suggested if suggested in case.other_codes else chance.choice(case.other_codes)
        return case.miscoded or case.code

    def answers(self, case: Case, form: Form, marked: Answers) -> Answers:
        chance = self._chance(case, "answers")
        return {
            name: _slip(form[name], value, chance) if chance.random() < self.lapse else value
            for name, value in marked.items()
        }

    def seconds(self, case: Case, task: str) -> float:
        return round(self.pace * len(case.document.sentences) * self._chance(case, task).uniform(0.7, 1.4), 1)


def _slip(question: Question, value: Value, chance: random.Random) -> Value:
    """A near miss: the next option, one too few, or a number that is a little off."""
    if isinstance(value, list):
        return value[1:]
    if isinstance(value, str):
        place = question.choices.index(value)
        return chance.choice([each for at, each in enumerate(question.choices) if abs(at - place) == 1])
    return value + chance.choice((-2, -1, 1, 2))


REFERENCE = Reader(Member.REFERENCE_NAME, leniency=0.2, lapse=0, stray=0, pace=4)
PANEL = (
    Reader("simulated-1", leniency=0.05, lapse=0.25, stray=0.02, pace=3),
    Reader("simulated-2", leniency=0.3, lapse=0.15, stray=0.08, pace=4),
    Reader("simulated-3", leniency=0.6, lapse=0.2, stray=0.15, pace=3.5),
    Reader("simulated-4", leniency=0.95, lapse=0.08, stray=0.35, pace=5),
)
