"""Finding concepts in sentences and reports."""

import pickle

import pytest

from classifier.lexicon.additions import Addition, extended, look_up
from classifier.lexicon.lexicon import Lexicon
from classifier.lexicon.mentions import read_mentions, reader_of
from classifier.text import read_document
from classifier.word_lists import installed

pytestmark = pytest.mark.one_database


def concepts(text, language="en", word_lists=None):
    return [each.concept for each in reader_of(word_lists or installed(), language).sentence(text)]


@pytest.mark.parametrize(
    ("language", "text", "concept"),
    [
        ("en", "A 2 cm cyst at the upper pole of the left kidney.", "renal_cyst"),
        ("de", "Mehrere Nierenzysten beidseits.", "renal_cyst"),
        ("fr", "Kystes du rein gauche.", "renal_cyst"),
        ("it", "Cisti corticali renali.", "renal_cyst"),
        ("es", "QUISTES EN AMBOS RIÑONES.", "renal_cyst"),
        ("en", "The heart is markedly enlarged.", "cardiomegaly"),
        ("en", "Haemorrhages.", "hemorrhage"),
        ("en", "Perihepatic spread.", "liver"),
        ("en", "BI-RADS 5.", "birads_5"),
        ("de", "Carcinom.", "carcinoma"),
        ("en", "An adenocarcinoma in the right upper lobe of the lung.", "lung_cancer"),
        ("en", "A melanoma in the lung.", "melanoma"),
        ("en", "A mass beside the medial meniscus.", "mass"),
        ("it", "Lesione del menisco mediale.", "medial_meniscal_tear"),
        ("it", "Frattura del soma di D12.", "thoracic_vertebral_fracture"),
    ],
)
def test_a_concept_is_found_however_it_is_put(language, text, concept):
    assert concept in concepts(text, language)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("fr", "Du côté droit, au sein de la zone."),
        ("de", "Bei Bedarf."),
        ("es", "Hace un año."),
        ("de", "Anamnese vorhanden, Größe und Signalverhalten korrekt."),
        ("it", "Non chiari segni."),
        ("fr", "Tous les six mois, deux fois."),
        ("en", "A test of care."),
    ],
)
def test_everyday_words_are_no_terms(language, text):
    assert concepts(text, language) == []


def test_an_abbreviation_counts_only_as_written():
    assert concepts("DVT") == ["deep_vein_thrombosis"] and concepts("Dvt") == []


def test_punctuation_parts_two_words_of_a_term():
    assert "mass_effect" in concepts("mass effect") and "mass_effect" not in concepts("mass, effect")


@pytest.mark.parametrize(
    ("about", "meant"),
    [("The brain is normal.", "cerebral_ventricle"), ("The heart is normal.", "heart_ventricle")],
)
def test_the_reports_region_settles_a_word_of_two_meanings(about, meant):
    report = read_document(f"FINDINGS: {about} The ventricles are seen.")
    assert read_mentions(report, installed())[1][0].concept == meant


def test_a_site_is_carried_through_its_paragraph_and_no_further():
    report = read_document("FINDINGS: The kidneys are smooth. There is a cyst.\n\nThere is another cyst.")
    assert [each[0].concept for each in read_mentions(report, installed())] == [
        "kidney",
        "renal_cyst",
        "cyst",
    ]


def test_an_added_term_takes_the_place_of_its_old_meaning_and_leaves_the_installed_lexicon_alone():
    additions = [Addition("DVT", "en", "diverticulum"), Addition("blobomas", "en", "cyst", "critical")]
    lexicon = extended(installed().lexicon, additions)
    found = concepts("DVT. A bloboma.", word_lists=installed().with_lexicon(lexicon))
    assert (
        found[0] == "diverticulum"
        and lexicon.is_a(found[1], "cyst")
        and lexicon.urgency(found[1]) == "critical"
    )
    assert concepts("DVT. A bloboma.") == ["deep_vein_thrombosis"]


@pytest.mark.parametrize(
    ("typed", "first"), [("cyst", "cyst"), ("Lungenemb", "pulmonary_embolism"), ("cysts", "cyst")]
)
def test_looking_up_gives_the_nearest_term_first(typed, first):
    assert look_up(installed().lexicon, typed, ["en", "de"], 5)[0] == first


def test_a_lexicon_travels_to_another_process_whole():
    lexicon = installed().lexicon
    lexicon.finder("en")
    assert pickle.loads(pickle.dumps(lexicon)) == lexicon


@pytest.mark.parametrize(
    ("entries", "terms", "spelling"),
    [
        ({"signs": {"a": {"kind_of": "b"}}}, {}, {}),
        ({"signs": {"a": {"urgency": "soon"}}}, {}, {}),
        ({"signs": {"a": {"site": 3}}}, {}, {}),
        ({"things": {"a": {}}}, {}, {}),
        ({"signs": {"a": {}}}, {"b": "bee"}, {}),
        ({"signs": {"a": {}}}, {"a": ["ay"]}, {}),
        ({"signs": {"a": {}}}, {"a": "ay"}, {"same_letters": "a>aaa"}),
    ],
)
def test_a_damaged_lexicon_is_refused_at_once(entries, terms, spelling):
    with pytest.raises(ValueError):
        Lexicon(entries, {"en": terms}, {"en": spelling})


def test_a_loop_in_a_damaged_lexicon_ends():
    assert Lexicon({"signs": {"a": {"kind_of": "b"}, "b": {"kind_of": "a"}}}, {}, {}).broader("a") == (
        "a",
        "b",
    )


def test_a_cased_word_of_a_term_counts_only_as_written():
    assert concepts("Prostata-Ca.", "de") == ["prostate_cancer"]
    assert concepts("Prostata ca. 40 ml", "de") == ["prostate"]


@pytest.mark.parametrize(
    ("text", "meant", "unmeant"),
    [
        ("The criteria are met at 10 METs, with no pain.", "pain", "metastasis"),
        ("Liver mets.", "liver_metastasis", "liver"),
        ("Scarring after nodal dissection.", "lymphadenectomy", "dissection"),
        ("Interstitial edema of the foot.", "foot", "pulmonary_edema"),
        ("Interstitial edema in both lungs.", "pulmonary_edema", "edema"),
        ("Protrusion of the prostate into the bladder.", "bulge", "disc_protrusion"),
        ("A protrusion in the spine.", "disc_protrusion", "bulge"),
    ],
)
def test_a_word_with_an_everyday_sense_is_a_diagnosis_only_in_its_setting(text, meant, unmeant):
    assert meant in concepts(text)
    assert unmeant not in concepts(text)
