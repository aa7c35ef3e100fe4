"""A form of all six kinds, and a reader's page as its script uses it."""

from annotator.tasks.questions.form.actions import store_form
from classifier.questions import Form, Question
from tests.factories import client_of

BIRADS = Question("BI-RADS", "ordinal", ("0", "1", "2", "3", "4A", "4B", "4C", "5", "6"))
DENSITY = Question("Density", "one", ("A: fatty", "B: scattered", "C: heterogeneous", "D: extreme"))
CYST = Question("Cyst", "yes_no")
NODES = Question("Enlarged nodes", "presence")
SIDES = Question("Sides", "several", ("right", "left"))
SIZE = Question("Size", "number", unit="mm", prompt="The largest diameter")
QUESTIONS = (BIRADS, DENSITY, CYST, NODES, SIDES, SIZE)


def set_form(study, *questions):
    store_form(study=study, form=Form(questions or QUESTIONS))


def suggest(study, report, answers, **evidence):
    spans = {name: [span_of(report, words)] for name, words in evidence.items()}
    data = {
        "answers": answers,
        "confidence": dict.fromkeys(answers, 0.8),
        "evidence": spans,
        "probabilities": {},
    }
    study.versions.get(task="questions").suggestions.update_or_create(report=report, defaults={"data": data})


def span_of(report, words):
    start = report.text.index(words)
    return [start, start + len(words)]


class Window:
    def __init__(self, member, report, route="answer"):
        self.client = client_of(member)
        self.page = self.client.get(f"/s/breast/{route}/{report.pk}/")
        self.config = self.page.context["config"]

    def send(self, kind, **change):
        change |= {"kind": kind, "revision": self.config["revision"]}
        return self.client.post(self.config["save"], change, content_type="application/json").json()

    def set(self, question, value, **more):
        return self.send("value", question=question, value=value, **more)

    def point(self, question, span, pointed=True):
        return self.send("point", question=question, span=span, pointed=pointed)

    def submit(self, **answers):
        """With `answers` chosen, and the other questions left as they are."""
        for name, value in answers.items():
            self.set(name, value)
        asked = [each["name"] for each in self.config["questions"]]
        return self.send("submit", seen=self.send("activity")["answers"], unanswered=asked)
