"""The sentences in `statuses/` are model-written. `[-term]` is denied; `_MARKS` has the other marks."""

import json
import re
from pathlib import Path

import pytest

from classifier.languages import LANGUAGES, read
from classifier.text.scopes import CUES
from classifier.text.status import Span, Status, StatusReader, status_at, status_reader, status_spans
from classifier.word_lists import LanguageWords, installed_without_lexicon
from tests.work import growth

_HERE = Path(__file__).parent
_MARKS = {
    "+": Status.STATED,
    "-": Status.DENIED,
    "?": Status.UNCERTAIN,
    "<": Status.PAST,
    "~": Status.SUPPOSED,
}
_MARKED = re.compile(r"\[(.)([^\]]+)\]")
_DENIALS = (_HERE.parents[1] / "known_answers" / "denials.jsonl").read_text(encoding="utf-8").splitlines()
_SENTENCES = [
    (file.stem, line)
    for file in sorted((_HERE / "statuses").glob("*.txt"))
    for line in file.read_text(encoding="utf-8").splitlines()
]


def reader(language):
    return status_reader(installed_without_lexicon().of(language))


def unmarked(line):
    """The sentence, its terms, and their statuses."""
    terms, statuses = [], []
    for before, match in enumerate(_MARKED.finditer(line)):
        start = match.start() - 3 * before
        terms.append((start, start + len(match[2])))
        statuses.append(_MARKS[match[1]])
    return _MARKED.sub(r"\2", line), terms, statuses


@pytest.mark.parametrize("case", list(map(json.loads, _DENIALS)), ids=lambda case: case["sentence"])
def test_known_denials(case):
    start = case["sentence"].lower().index(case["term"])
    statuses = reader(case["language"]).of_terms(case["sentence"], [(start, start + len(case["term"]))])
    assert statuses == [Status.DENIED if case["denied"] else Status.STATED]


@pytest.mark.parametrize(("language", "line"), _SENTENCES)
def test_terms_and_plain_words_get_their_status(language, line):
    sentence, terms, expected = unmarked(line)
    assert reader(language).of_terms(sentence, terms) == expected
    assert [status_at(sentence, end - 1, language) for _, end in terms] == expected


def test_spans_leave_out_what_is_stated():
    assert status_spans("Cyst, no stone; possible tumour.", "en") == (
        Span(9, 14, Status.DENIED),
        Span(25, 31, Status.UNCERTAIN),
    )


def test_a_cue_inside_a_term_is_part_of_its_name():
    sentence, terms, expected = unmarked("[+Migraine without aura] and [+sinusitis].")
    assert reader("en").of_terms(sentence, terms) == expected


def test_the_parts_of_a_compound_share_its_status():
    assert reader("de").of_terms("Keine Nierenzyste.", [(6, 17), (6, 17)]) == [Status.DENIED] * 2


def test_a_compound_may_deny_itself():
    assert reader("de").of_terms("Pleura ergussfrei.", [(0, 6), (7, 17)]) == [Status.STATED, Status.DENIED]


def test_a_language_without_lists_states_everything():
    assert StatusReader(LanguageWords({})).of_terms("No cyst.", [(3, 7)]) == [Status.STATED]


@pytest.mark.parametrize("sentence", ["", " ", "no", "or", ")", "?", "not seen", ": no"])
def test_a_cue_with_nothing_to_speak_of_denies_nothing(sentence):
    assert status_spans(sentence, "en") == ()


@pytest.mark.parametrize("language", LANGUAGES)
def test_lists_name_only_known_cues_and_classes_of_words(language):
    tables = read(language, "status")
    for table, lists in tables.items():
        for name, entries in lists.items():
            assert table in ("grammar", "words", "cues") or f"{table}.{name}" in CUES
            assert set(re.findall(r"@(\w+)", entries)) <= set(tables["words"])
            if table == "words":
                assert all(len(entry.split()) == 1 for entry in entries.split(","))


@pytest.mark.parametrize("repeated", ["no cyst, ", "cyst not seen ", "( ", "not clearly ", "a or ", "x"])
def test_work_is_linear_in_a_sentence_s_length(repeated):
    assert growth(lambda times: status_spans(repeated * times, "en"), 250) < 4.5
