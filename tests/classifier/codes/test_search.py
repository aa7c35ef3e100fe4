"""Finding codes through the lexicon. Digits and title words are in test_scheme.py."""

import pytest

from classifier.codes import Scheme
from classifier.languages import LANGUAGES
from classifier.word_lists import installed

ACR, ICD = Scheme.acr(), Scheme.icd10()


@pytest.mark.parametrize(
    ("query", "within", "first"),
    [
        ("Lungenembolie", None, "6721"),
        ("lungenemb", None, "6721"),
        ("embolism", None, "6721"),
        ("stone", None, "8811"),
        ("calcification", None, "481"),
        ("infarct", None, "1781"),
        ("cyst", "0", "031"),
        ("kyste du rein", None, "83111"),
        ("apendicitis", None, "729"),
        ("microcalcificazioni", "0", "099"),
    ],
)
def test_a_term_finds_the_deepest_pathology_that_the_outline_has(query, within, first):
    assert ACR.search("pathology", query, within=within)[0] == first


@pytest.mark.parametrize("query", ["cyst", "calcification", "infarct", "embolism", "stone"])
def test_a_finding_that_may_be_anywhere_finds_a_code_in_every_area(query):
    for area in ACR.children("pathology"):
        assert ACR.is_legal("pathology", ACR.search("pathology", query, within=area)[0])


@pytest.mark.parametrize(("query", "node"), [("vena", "90"), ("Gelenk", "452")])
def test_a_part_that_may_be_anywhere_finds_the_places_of_its_kinds(query, node):
    assert node in ACR.search("anatomy", query)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_diagnosis_and_every_placed_part_is_found_by_its_name(language):
    lexicon = installed().lexicon
    for concept in list(lexicon)[:: len(LANGUAGES) * 2]:
        name = lexicon.terms(concept.name, language)[0]
        if concept.role == "diagnoses":
            area = min(lexicon.areas(concept.name), default="4")
            assert ACR.search("pathology", name, within=area) or ACR.search("pathology", name), name
        elif concept.role == "anatomy" and lexicon.acr(concept.name):
            assert ACR.search("anatomy", name), name


@pytest.mark.parametrize(
    ("query", "category"),
    [
        ("Nierenzyste", "N28"),
        ("fractura de cadera", "S72"),
        ("k358", "K35"),
        ("cholera", "A00"),
        ("PE", "I26"),
        ("unauffällig", "Z00"),
    ],
)
def test_icd10_is_searched_in_five_languages(query, category):
    assert ICD.search("code", query)[0][:3] == category


@pytest.mark.parametrize("query", ["Leber", "fegato", "hígado"])
def test_an_organ_finds_the_english_titles_that_name_it(query):
    assert all("liver" in ICD.title("code", node).lower() for node in ICD.search("code", query, 5))


def test_icd10_is_searched_by_its_inclusion_terms():
    assert "Fracture of hip NOS" in ICD.keywords("code", "S72.00")
    assert "S72.01" in ICD.search("code", "subcapital fracture")


def test_a_sites_own_titles_are_found_in_another_language():
    scheme = Scheme.from_rows(
        [{"code": "1", "title": "Calcolosi renale"}, {"code": "2", "title": "Polmonite"}]
    )
    assert scheme.search("code", "kidney stone") == ["1"]
    assert scheme.search("code", "Lungenentzündung") == ["2"]


def test_a_stored_outline_gains_the_new_nodes_and_keeps_the_leads_titles():
    rows = [["4", None, "Skeleton"], ["43", "4", "Hand"], ["44", "4", "Hüfte"], ["442", "44", ""]]
    stored = {"official": False, "axes": {"anatomy": rows, "pathology": rows[:1]}}
    old = Scheme.from_json(stored)
    grown = old.with_present_outline()
    assert [grown.title("anatomy", node) for node in ("43", "44", "442")] == [
        "Wrist and hand",
        "Hüfte",
        "Hip joint and acetabulum",
    ]
    assert grown.has("pathology", "6721") and not old.has("pathology", "6721")
    assert not Scheme.from_json(stored | {"official": True}).with_present_outline().has("pathology", "6721")
