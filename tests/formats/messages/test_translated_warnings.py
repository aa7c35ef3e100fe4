"""What is said about a file follows the page's language. What is stored of it does not."""

from dataclasses import replace
from pathlib import Path

from annotator.formats.sources import path_sources
from classifier import translation
from tests.formats.in_memory import read, read_all
from tests.formats.messages.hl7 import PID, lines, msh, obr, obx

CASES = Path(__file__).parents[1] / "cases"


class Bracketing:
    def gettext(self, message):
        return f"«{message}»"

    def ngettext(self, singular, plural, number):
        return self.gettext(singular if number == 1 else plural)


def stored(path):
    records = read_all(path_sources([path])).records
    return [replace(record, where="", versions=[]) for record in records]


def test_every_case_is_stored_the_same_in_another_language(monkeypatch):
    paths = sorted(CASES.iterdir())
    in_english = [stored(path) for path in paths]
    assert any(in_english)
    monkeypatch.setattr(translation, "_catalogue", Bracketing())
    assert [stored(path) for path in paths] == in_english


def test_an_order_s_place_is_translated_but_not_the_identifier_made_from_it(monkeypatch):
    monkeypatch.setattr(translation, "_catalogue", Bracketing())
    message = lines(msh(), PID, obr(f3=""), obx("No effusion."), obr(f3=""), obx("No fracture."))
    second = read("a.hl7", message).records[1]
    assert second.where == "««a.hl7, message 1», order 2»"
    assert second.id == "a.hl7:1, order 2"
