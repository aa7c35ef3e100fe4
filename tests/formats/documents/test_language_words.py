"""The readers of documents and messages take a language's words from its folder."""

import json
import re

import pytest

from annotator.formats.documents.language_words import DOCUMENT_WORDS
from classifier.languages import LANGUAGES, read
from tests.classifier.package_copy import PackageCopy

ESPERANTO = {
    "text.toml": 'name = "Esperanto"',
    "documents.toml": 'pages.page = ["paĝo"]\npages.of = ["el"]',
    "messages.toml": 'cover_notes.points_elsewhere = ["aldonajon?"]',
}
USE = """
import json
from annotator.formats.documents.plain import plain_text
from annotator.formats.messages.attachments import is_cover_note

pages = "Estas kisto en la\\nPaĝo 1 el 2\\fdekstra reno.\\nPaĝo 2 el 2"
print(json.dumps([plain_text(pages).text, is_cover_note("Vidu la aldonaĵon.")]))
"""


def test_a_further_language_brings_its_page_numbers_and_cover_notes(tmp_path):
    copy = PackageCopy(tmp_path)
    text, is_cover_note = json.loads(copy.python("-c", USE))
    assert "Paĝo 1 el 2" in text
    assert not is_cover_note

    folder = copy.package / "languages/eo"
    folder.mkdir()
    for name, content in ESPERANTO.items():
        (folder / name).write_text(content, encoding="utf-8")
    assert json.loads(copy.python("-c", USE)) == ["Estas kisto en la\ndekstra reno.", True]


def test_a_list_that_no_language_has_matches_nothing():
    assert DOCUMENT_WORDS.compile("<pages.unknown>").search("Page 1") is None


@pytest.mark.parametrize("file", ["documents", "messages"])
@pytest.mark.parametrize("language", LANGUAGES)
def test_every_list_is_a_known_one_and_its_patterns_capture_nothing(language, file):
    for table, lists in read(language, file).items():
        assert lists.keys() <= read("en", file)[table].keys()
        for entries in lists.values():
            if isinstance(entries, list):
                assert [entry for entry in entries if re.compile(entry).groups] == []
