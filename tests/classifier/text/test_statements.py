import pytest

from classifier.text import split_report
from classifier.text.guessing import conclusion_guesses
from classifier.text.statements import is_aside


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("en", "Unenhanced axial images of the head were obtained from the skull base to the vertex."),
        ("en", "No earlier examination is available for comparison."),
        ("en", "HRCT TEMPORAL BONES"),
        ("en", "Total DLP 412 mGy.cm."),
        ("en", "The results were telephoned to Dr. Example at 14:30."),
        ("it", "Studio effettuato in urgenza con tecnica spirale, in condizioni basali."),
        ("it", "Si confronta con analogo precedente del 4 marzo 2021."),
        ("fr", "Hélice thoracique au temps artériel, avec reconstructions multiplanaires."),
        ("fr", "(Voir images clés)"),
        ("es", "Se exploraron ambos riñones con transductor convexo, encontrando lo siguiente:"),
        ("de", "Native Untersuchung in Spiraltechnik mit koronaren Rekonstruktionen."),
        ("de", "Keine Voraufnahmen."),
    ],
)
def test_remarks_on_the_examination_are_asides(language, sentence):
    assert is_aside(sentence, language, in_front=True)


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("en", "CT of the abdomen was performed with intravenous contrast, diverticula."),
        ("en", "CT of the chest was performed with intravenous contrast: emphysema of the left lung."),
        ("en", "MRI was performed with normal findings."),
        ("en", "Asymmetry in the left breast."),
        ("en", "No contrast in the bladder."),
        ("en", "Sequences with high signal in the left kidney."),
        ("en", "On the axial and coronal T2 weighted sequences of the pelvis, fibroids."),
        ("en", "Unchanged compared with the previous CT."),
        ("en", "Not on the previous CT."),
        ("en", "Doppler: low flow."),
        ("en", "Dissection discussed with Dr. Example."),
        ("en", "Delayed images should be obtained."),
        ("it", "Dopo somministrazione di mdc impregnazione della parete."),
        ("en", "Prior breast reconstruction."),
        ("en", "Images were obtained through both lungs and crazy paving is in the bases of the lungs."),
        ("fr", "Sonde dans la vessie."),
        ("it", "Sonda con apice in proiezione dell'addome superiore."),
        ("it", "Condotto epatico di 8 mm."),
        ("it", "Asimmetria della mammella destra."),
        ("fr", "Examen réalisé en urgence sans injection pour appendicite."),
        ("es", "Se realizaron cortes axiales donde se confirma la hernia."),
        ("de", "Nach Kontrastmittelgabe keine Anreicherung."),
        ("de", "Im Vergleich zur Voruntersuchung konstant."),
    ],
)
def test_a_finding_in_the_words_of_the_technique_is_kept(language, sentence):
    assert not is_aside(sentence, language, in_front=True)


def guessed(text, own=None):
    split = split_report(text, headers=own)
    return [guess.header for guess in conclusion_guesses(text, split.sentences, split.language, own or {})]


@pytest.mark.parametrize("layout", ["\nOur verdict: ", "\n\n**Our verdict**\n", " Our verdict:\n1. "])
def test_an_unknown_header_below_the_findings_is_guessed_to_open_the_conclusion(layout):
    assert guessed(f"FINDINGS: There is a cyst.{layout}It is benign.") == ["Our verdict"]


def test_organs_findings_first_labels_and_refused_headers_are_not_guessed():
    text = "FINDINGS:\nQuality: Good.\nLeft kidney: A cyst.\nNo stones\nOur verdict: It is benign."
    assert guessed(text, {"our verdict": "label"}) == []
