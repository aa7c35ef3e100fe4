"""The ready forms suggest with no answers, in each language. The reports are model-written."""

from functools import cache

import pytest

from annotator.tasks.questions.answering.keys import keys_of
from annotator.tasks.questions.form.ready import READY, ready_form
from classifier.questions import QuestionModel
from classifier.text import read_document

CHEST = {
    "en": "FINDINGS: The heart is enlarged. Pulmonary vascular congestion. Right lower lobe infiltrate. A "
    "pacemaker is in place. A 9 mm nodule in the left upper lobe. No pleural effusion. Possible rib "
    "fracture.",
    "de": "Befund: Herz vergrößert. Pulmonalvenöse Stauung. Infiltrat im rechten Unterlappen. Einliegender "
    "Schrittmacher. 9 mm großer Rundherd im linken Oberlappen. Kein Pleuraerguss. Verdacht auf "
    "Rippenfraktur.",
    "fr": "Résultats : Cardiomégalie. Surcharge vasculaire pulmonaire. Condensation du lobe inférieur "
    "droit. Pacemaker en place. Nodule de 9 mm du lobe supérieur gauche. Pas d'épanchement pleural. "
    "Possible fracture costale.",
    "it": "Referto: Ombra cardiaca ingrandita. Congestione del piccolo circolo. Addensamento parenchimale "
    "al lobo inferiore destro. Presenza di pacemaker. Nodulo di 9 mm al lobo superiore sinistro. Non "
    "versamento pleurico. Sospetta frattura costale.",
    "es": "Hallazgos: Cardiomegalia. Congestión vascular pulmonar. Infiltrado en el lóbulo inferior "
    "derecho. Marcapasos. Nódulo de 9 mm en el lóbulo superior izquierdo. Sin derrame pleural. "
    "Posible fractura costal.",
}
BREAST = {
    "en": "FINDINGS: The breasts are heterogeneously dense. IMPRESSION: BI-RADS 3. Follow-up ultrasound is "
    "recommended in six months.",
    "de": "Befund: Dichtes Drüsengewebe, ACR c. Beurteilung: BI-RADS 3. Kontrolle mittels Sonographie in 6 "
    "Monaten empfohlen.",
    "fr": "Résultats : Seins de densité type C. Conclusion : ACR 3. Contrôle par échographie recommandé "
    "dans 6 mois.",
    "it": "Referto: Mammelle a densità di tipo C. Conclusioni: BI-RADS 3. Si consiglia controllo con "
    "ecografia tra 6 mesi.",
    "es": "Hallazgos: Mamas heterogéneamente densas. Conclusión: BI-RADS 3. Se recomienda control con "
    "ecografía en 6 meses.",
}


@cache
def model(name):
    return QuestionModel(ready_form(name))


def suggested(name, text, language):
    return model(name).suggest([read_document(text, language)])[0].answers


@pytest.mark.parametrize("language", CHEST)
def test_chest_findings(language):
    present = (
        "Cardiomegaly",
        "Pulmonary oedema",
        "Consolidation",
        "Support device",
        "Lung nodule or mass",
    )
    expected = {question.name: "absent" for question in ready_form("chest")}
    expected |= dict.fromkeys(present, "present") | {"Fracture": "uncertain"}
    assert suggested("chest", CHEST[language], language) == expected


@pytest.mark.parametrize("language", BREAST)
def test_category_density_and_follow_up(language):
    assert suggested("birads", BREAST[language], language) == {"BI-RADS category": "3", "Breast density": "c"}
    assert suggested("follow_up", BREAST[language], language) == {
        "Follow-up recommended": "yes",
        "Follow-up by": ["Ultrasound"],
        "Follow-up in": 6,
    }
    assert suggested("follow_up", CHEST[language], language) == {
        "Follow-up recommended": "no",
        "Follow-up by": [],
    }


def test_no_two_ready_forms_share_a_name():
    names = [question.name for name in READY for question in ready_form(name)]
    assert len(names) == len(set(names))


@pytest.mark.parametrize("category", ["4", "4A", "4B", "4C"])
def test_category_4_is_typed_and_suggested_with_its_subdivision(category):
    question = ready_form("birads")["BI-RADS category"]
    assert keys_of(question)[question.options.index(category)] == [category.lower()]
    text = f"FINDINGS: An irregular mass. IMPRESSION: BI-RADS {category.lower()}."
    assert suggested("birads", text, "en") == {"BI-RADS category": category}
