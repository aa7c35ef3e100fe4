"""The readers take their words from the language folders, and give their messages in the reader's language."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from annotator.formats.flag_hints import without_flags
from classifier import languages, translation
from tests.formats.in_memory import TEXT, as_csv, as_xlsx, read

ROOT = Path(__file__).parents[2]
FILES = ("answers", "columns", "dates", "encodings", "field_labels", "privacy", "scheme_columns")
PORTUGUESE = {
    "columns": '[roles]\ntext = "laudo"\ndate = "realizado"\nid = "pedido"',
    "dates": '[months]\nmay = "maio"',
    "privacy": "[patterns]\ntitle = ['Senhora']",
}
READ_PORTUGUESE = """
from annotator.formats.options import Options, Reading
from annotator.formats.sources import bytes_source, read_sources

table = b"Pedido;Realizado;Laudo\\nA1;6 de maio de 2020;Senhora Quaresma, sem derrame."
(record,) = read_sources([bytes_source("a.csv", table)], Reading(Options(mask_text=True)))
print(record.id, record.date, record.text)
"""


def run(script, folder):
    done = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def keys(content):
    found = set(content)
    for name, value in content.items():
        if isinstance(value, dict) and name != "respellings":
            found |= {f"{name}.{key}" for key in value}
    return found


@pytest.mark.parametrize("file", FILES)
def test_no_language_has_a_list_that_english_does_not_explain(file):
    for language in languages.LANGUAGES:
        assert keys(languages.read(language, file)) <= keys(languages.read("en", file))


def test_another_folder_adds_its_column_names_months_and_titles(tmp_path):
    for package in ("annotator", "classifier"):
        shutil.copytree(ROOT / package, tmp_path / package)
    folder = tmp_path / "classifier/languages/pt"
    folder.mkdir(exist_ok=True)
    shutil.copy(folder.parent / "es/text.toml", folder)
    for name, content in PORTUGUESE.items():
        (folder / f"{name}.toml").write_text(content)
    assert run(READ_PORTUGUESE, tmp_path) == "A1 2020-05-06 Senhora XXXXXXXX, sem derrame."


class Bracketed:
    def gettext(self, message):
        return f"[{message}]"

    def ngettext(self, singular, plural, number):
        return self.gettext(singular if number == 1 else plural)


@pytest.fixture
def translated(monkeypatch):
    monkeypatch.setattr(translation, "_catalogue", Bracketed())


def test_what_is_stored_is_the_same_in_every_language(translated):
    def add_sheet(book):
        sheet = book.create_sheet("May")
        sheet.append(["text"])
        sheet.append([TEXT, "unnamed"])

    record = read("a.xlsx", as_xlsx([["text"], [TEXT]], add_sheet)).records[1]
    assert record.where == "[[a.xlsx, sheet May], row 2]"
    assert (record.id, record.metadata) == ("a.xlsx, sheet May:2", {"column 2": "unnamed"})


def test_a_translated_question_keeps_its_option_and_loses_its_flag_in_a_page(translated):
    (question,) = read("a.csv", as_csv([["date", "text"], ["01/02/2020", TEXT]])).rejected
    assert question.option == "date_order"
    assert without_flags(question.reason).endswith("Choose the date order.]")
