"""A lead looks terms up and adds the hospital's own."""

import pytest

from annotator.models import Study
from annotator.queries.lexicon import added_terms, word_lists_of
from classifier.lexicon.mentions import reader_of
from tests.annotator.features.moving.test_moving import download, upload
from tests.factories import client_of, make_report

PAGE = "/s/breast/terms/"


def add(lead, term, concept="pneumothorax", query="?q=pneumothorax", **more):
    return client_of(lead).post(PAGE + query, {"term": term, "concept": concept, **more}, follow=True)


def read(text, language="en"):
    return [each.concept for each in reader_of(word_lists_of(Study.objects.get()), language).sentence(text)]


def test_a_word_of_any_language_finds_its_concept_with_the_terms_of_the_reports_language(study, lead):
    make_report(study)
    study.reports.update(language="de")
    page = client_of(lead).get(PAGE, {"q": "embolie pulmonaire"})
    first = page.context["entries"][0]
    assert (first.title, first.urgency, first.icd10[:3]) == ("pulmonary embolism", "Critical", "I26")
    assert "Lungenembolie" in first.terms and "not been clinically validated" in page.text


def test_an_added_term_is_read_until_it_is_removed(lead):
    assert "has been added" in add(lead, "PNX7").text
    assert read("Small PNX7.")[-1] == "pneumothorax" and read("PNX7", "de") == []
    client_of(lead).post(PAGE + "remove/", {"term": "PNX7", "language": "en"})
    assert read("PNX7") == []
    history = client_of(lead).get("/s/breast/history/").text
    assert "Added the term “PNX7”, for “pneumothorax”." in history and "Removed the term “PNX7”." in history


def test_adding_a_term_again_changes_its_meaning(lead):
    add(lead, "air leak sign")
    add(lead, "Air leak sign", "cyst")
    assert [each.concept for each in added_terms(Study.objects.get())] == ["cyst"]


@pytest.mark.parametrize(
    ("term", "more", "cause"),
    [
        ("one, two", {}, "Write one term"),
        ("--", {}, "Write one term"),
        ("the", {}, "too common a word"),
        ("thing", {"concept": "nothing"}, "no such concept"),
        ("thing", {"concept": "liver", "urgency": "critical"}, "Only a finding"),
    ],
)
def test_a_bad_term_is_refused_with_its_cause(lead, term, more, cause):
    page = add(lead, term, **more)
    assert page.status_code == 400 and cause in page.text and added_terms(Study.objects.get()) == ()
    assert "concept" in more or f'value="{term}"' in page.text


def test_terms_move_with_their_study(lead):
    add(lead, "bloboma", "cyst", urgency="critical")
    copy = upload(lead, b"".join(download(lead))).context["study"]
    assert copy.pk != lead.study.pk and added_terms(copy) == (("bloboma", "en", "cyst", "critical"),)
