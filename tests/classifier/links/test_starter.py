import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier import modelfile
from classifier.errors import BadModelFile
from classifier.folds import text_digest
from classifier.links import load_model, score, starter_bytes, starter_model
from classifier.links.build_starter import fit_starter, read_labelled, training_reports
from classifier.links.similarity import presence
from classifier.links.untidying import untidied
from classifier.links.written_reports import written_reports
from classifier.text import LANGUAGES, read_document
from tests.classifier.links.simulation import document_of, simulate
from tests.shared import shared_file

# In each: a routine remark, a left mass, a right cyst and normal nodes; then the mass, the cyst and advice.
BREAST = {
    "en": (
        "The skin and nipples are normal.|There is a 14 mm spiculated mass in the left breast.|"
        "There is a 6 mm anechoic cyst in the right breast.|No enlarged axillary nodes.",
        "Suspicious left breast mass.|Simple right breast cyst.|Please telephone with any question.",
    ),
    "it": (
        "Cute e capezzoli regolari.|Nella mammella sinistra si osserva un nodulo spiculato di 14 mm.|"
        "Nella mammella destra è presente una cisti anecogena di 6 mm.|Non linfonodi ascellari ingranditi.",
        "Nodulo sospetto della mammella sinistra.|Cisti semplice a destra.|Si consiglia visita senologica.",
    ),
    "es": (
        "Piel y pezones normales.|En la mama izquierda se observa un nódulo espiculado de 14 mm.|"
        "En la mama derecha hay un quiste anecoico de 6 mm.|No se observan adenopatías axilares.",
        "Nódulo sospechoso en la mama izquierda.|Quiste simple derecho.|Se recomienda consulta.",
    ),
    "fr": (
        "La peau et les mamelons sont normaux.|Masse spiculée de 14 mm dans le sein gauche.|"
        "Il existe un kyste anéchogène de 6 mm dans le sein droit.|Pas d’adénopathie axillaire.",
        "Masse suspecte du sein gauche.|Kyste simple du sein droit.|Une consultation est recommandée.",
    ),
    "de": (
        "Haut und Mamillen unauffällig.|In der linken Mamma ein spikulierter Herdbefund von 14 mm.|"
        "In der rechten Mamma eine echofreie Zyste von 6 mm.|Keine vergrößerten axillären Lymphknoten.",
        "Suspekter Herd links.|Einfache Mammazyste rechts.|Vorstellung im Zentrum empfohlen.",
    ),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_it_links_a_breast_report_in_every_language(language):
    findings, conclusions = (part.split("|") for part in BREAST[language])
    assert starter_model().links([document_of(findings, conclusions, language)]) == [{(1, 4), (2, 5)}]


@pytest.mark.parametrize(
    ("findings", "conclusion", "linked"),
    [
        (["The lungs are clear.", "The heart is enlarged."], "Cardiomegaly.", {1}),
        (
            ["There is a mass in the right kidney.", "There is a mass in the left kidney."],
            "Left renal mass.",
            {1},
        ),
        (["L3-4: Disc protrusion.", "L5-S1: Disc protrusion."], "Disc protrusion at L5-S1.", {1}),
        (["No effusion on the right.", "There is a small left effusion."], "Small pleural effusion.", {1}),
        (
            ["The liver is normal.", "There is a splenic cyst.", "It measures 9 mm."],
            "Cyst of the spleen.",
            {1, 2},
        ),
    ],
)
def test_it_heeds_synonyms_sides_levels_negation_and_follow_on_sentences(findings, conclusion, linked):
    (links,) = starter_model().links([document_of(findings, [conclusion])])
    assert {finding for finding, _ in links} == linked


def test_it_links_signs_to_their_diagnoses_in_an_ordinary_brain_mri():
    with (Path(__file__).parents[2] / "known_answers/reading.jsonl").open(encoding="utf-8") as file:
        (text,) = (case["text"] for case in map(json.loads, file) if case["id"] == "brain MRI")
    document = read_document(text)
    linked = [document.sentence(f) + document.sentence(c) for f, c in starter_model().links([document])[0]]
    for sign, diagnosis in [
        ("restricted diffusion", "infarct"),
        ("corresponding FLAIR", "infarct"),
        ("dural tail", "meningioma"),
        ("periventricular", "small vessel"),
    ]:
        assert [diagnosis in pair for pair in linked if sign in pair] == [True], sign
    assert not any("ventricles are normal" in pair for pair in linked)


@pytest.mark.parametrize(
    ("findings", "conclusion"),
    [
        (
            "The liver shows diffuse fatty infiltration.|The pancreas is normal.|"
            "The gallbladder holds several calculi.|The spleen is enlarged.",
            "Steatosis, cholelithiasis and splenomegaly.",
        ),
        (
            "The heart is enlarged.|The bones are intact.|"
            "There is blunting of both costophrenic angles.|There are Kerley B lines.",
            "Cardiomegaly, pleural effusions and pulmonary edema.",
        ),
    ],
)
def test_a_conclusion_that_lists_several_things_gets_each(findings, conclusion):
    assert starter_model().links([document_of(findings.split("|"), [conclusion])]) == [
        {(0, 4), (2, 4), (3, 4)}
    ]


def test_untidying_keeps_each_link_on_its_sentences():
    changed = 0
    for _title, tidy, links in written_reports():
        document, moved = untidied(tidy, links)
        changed += document != tidy
        new = [(document.sentence(f), document.sentence(c)) for f, c in moved]
        assert len(moved) <= len(links)
        for finding, conclusion in links:
            said, concluded = tidy.sentence(finding), tidy.sentence(conclusion).removesuffix(".")
            assert any(said.endswith(f) and concluded in c for f, c in new)
    assert changed > 100


@settings(derandomize=True, deadline=None, max_examples=60)
@given(*[st.lists(st.text(max_size=12) | st.sampled_from(["the", "No cyst.", "L4-5"]), max_size=4)] * 2)
def test_any_sentences_get_probabilities(findings, conclusions):
    document = document_of(findings, conclusions)
    (found,) = starter_model().probabilities([document])
    assert list(found) == document.pairs
    assert all(math.isfinite(p) and 0 <= p <= 1 for p in found.values())


def test_thousands_of_sentences_need_no_square_matrix():
    assert presence([[number] for number in range(20_000)]).nbytes <= 40_000_000
    (found,) = starter_model().probabilities([document_of(["Clear."] * 49_999 + ["A cyst."], ["Cyst."])])
    assert max(found, key=found.get) == (49_999, 50_000)


def test_the_file_is_small_and_holds_only_single_words():
    starter = starter_model()
    assert len(starter_bytes()) < 800_000
    assert all(
        word.isalpha() or word[1:] in starter.word_lists.lexicon for word in starter.language_models.words
    )


def test_a_starter_forgets_words_of_fewer_than_three_reports():
    documents, links = simulate(8)
    named = [document_of([f"Cyst {i}, told to Xanthippe."], ["Cyst."]) for i in range(2)]
    words = fit_starter(documents + named, links + [{(0, 1)}] * 2).language_models.words
    assert "cyst" in words
    assert not any(word.startswith("xanth") for word in words)


def test_a_starter_knows_its_reports_under_another_conclusion():
    documents, links = simulate(4)
    starter, findings = fit_starter(documents, links), [documents[0].sentence(i) for i in range(6)]
    assert starter.has_seen(document_of(findings, ["See above."]))
    assert not starter.has_seen(document_of(findings[1:], ["See above."]))


def damaged(header=(), **arrays):
    stored_header, stored = modelfile.unpack(starter_bytes())
    return modelfile.pack("links", {**stored_header, **dict(header)}, {**stored, **arrays})


@pytest.mark.parametrize(
    "data",
    [
        b"",
        starter_bytes()[:5000],
        modelfile.pack("codes", {}, {}),
        modelfile.pack("links", {"method": "default"}, {}),
        damaged({"method": "other"}),
        damaged({"columns": ["old"]}),
        damaged({"words": ["one"]}),
        damaged(platt=np.array([np.nan, 0])),
        damaged(platt=np.array(["a", "b"])),
        damaged(**{"second.weights": np.zeros(3)}),
    ],
    ids=range(10),
)
def test_a_damaged_or_foreign_file_is_refused_when_opened(data):
    with pytest.raises(BadModelFile):
        load_model(data)


def test_the_shipped_file_is_what_the_script_builds():
    documents, links = training_reports(shared_file("links/reference.jsonl"))
    assert modelfile.training_texts(starter_bytes()) == {text_digest(document.text) for document in documents}
    shipped, rebuilt = (model.links(documents) for model in (starter_model(), fit_starter(documents, links)))
    assert sum(a != b for a, b in zip(shipped, rebuilt, strict=True)) < 15


@pytest.mark.parametrize(("source", "least"), [("mts", 0.69), ("openi", 0.75)])
def test_its_recipe_carries_over_to_a_source_left_out(source, least):
    rows = list(zip(*read_labelled(shared_file("links/reference.jsonl")), strict=True))
    _, *training = zip(*(row for row in rows if not row[0].startswith(source)), strict=True)
    _, *tested = zip(*(row for row in rows if row[0].startswith(source)), strict=True)
    assert score(fit_starter(*training), *tested)["f"] >= least
