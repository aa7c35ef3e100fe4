"""The coder that has seen no labels."""

import pickle

import numpy as np
import pytest

from classifier.codes import Scheme, fit, load_coder, score, title_coder, why_no_suggestion
from classifier.document import Document
from classifier.lexicon.lexicon import Lexicon
from classifier.text import LANGUAGES, read_document
from classifier.word_lists import installed
from tests.classifier.codes.invented import coded_documents, text_of
from tests.work import growth

ACR, ICD = title_coder(Scheme.acr()), title_coder(Scheme.icd10())


def listed(**titles):
    return Scheme.from_rows([{"code": code, "title": title} for code, title in titles.items()])


def index(anatomy, pathology):
    sides = {"anatomy": anatomy, "pathology": pathology}
    return Scheme.acr([{"axis": a, "code": code, "title": t} for a in sides for code, t in sides[a].items()])


def suggested(text, language="en", coder=ACR):
    return coder.suggest([read_document(text, language)])[0]


def marked(text, code, language="en", coder=ACR):
    return [text[start:end] for start, end in coder.evidence(read_document(text, language), code)]


def report(findings, conclusion, history="", title=""):
    history = history and f"HISTORY: {history}\n\n"
    return f"{title}\n\n{history}FINDINGS: {findings}\n\nIMPRESSION: {conclusion}".lstrip()


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_outline_codes_a_plain_report_in_every_language(language):
    suggestion = suggested(text_of("45.41", language), language)
    assert (suggestion.code, ACR.method) == ("45.41", "titles")
    assert 0.2 < suggestion.confidence <= 0.8


@pytest.mark.parametrize(
    ("language", "text", "acr", "category"),
    [
        ("en", report("Clot in both arteries.", "Pulmonary embolism."), "60.721", "I26"),
        ("de", "Befund: Glatt begrenzte Läsion.\n\nBeurteilung: Nierenzyste links.", "81.3111", "N28"),
        ("fr", "Résultats : Masse en selle.\n\nConclusion : Méningiome frontal droit.", "10.366", "D32"),
        ("it", "Reperti: Pareti ispessite.\n\nConclusioni: Diverticolite del sigma.", "756.273", "K57"),
        ("es", "Hallazgos: Trazo visible.\n\nConclusión: Fractura de la clavícula.", "411.41", "S42"),
    ],
)
def test_a_diagnosis_gets_the_deepest_node_and_its_icd10_category(language, text, acr, category):
    assert suggested(text, language).code == acr
    assert suggested(text, language, ICD).code[:3] == category


def test_the_urgent_diagnosis_goes_before_an_incidental_one():
    text = report("See below.", "1. Simple liver cyst.\n2. Acute appendicitis.", title="CT ABDOMEN")
    assert [code[:3] for code in suggested(text, coder=ICD).ranked_nodes("code")[:2]] == ["K35", "K76"]


@pytest.mark.parametrize(
    ("conclusion", "category"),
    [("Infectious colitis.", "K52"), ("Infected renal cyst.", "N28"), ("Infection. Renal cyst.", "B99")],
)
def test_an_infection_that_only_qualifies_a_diagnosis_is_coded_as_that(conclusion, category):
    assert suggested(report("See below.", conclusion), coder=ICD).code[:3] == category


def test_what_a_report_denies_speaks_for_nothing():
    text = report("Two views of the knee. No fracture or dislocation.", "No fracture.", "Rule out fracture.")
    assert suggested(text).code == "45.11"
    assert marked(text, "45.41") == ["knee"]
    assert suggested(text, coder=ICD).code[:3] == "Z00"


def test_a_normal_study_is_coded_by_its_whole_region_and_lists_the_complaint():
    findings = "The lungs are clear. No pleural effusion. No pneumothorax. The mediastinum is normal."
    text = report(findings, "No acute cardiopulmonary process.", "Cough.")
    assert suggested(text).code == "60.11"
    assert [code[:3] for code in suggested(text, coder=ICD).ranked_nodes("code")[:2]] == ["Z00", "R05"]


def test_a_known_cancer_is_coded_where_the_images_add_little():
    text = report("Small scar at the apex.", "Stable appearances.", "Known lung cancer.", "CT CHEST")
    assert suggested(text).code == "60.32"
    assert suggested(text, coder=ICD).code[:3] == "C34"


@pytest.mark.parametrize(
    ("history", "findings", "conclusion", "code"),
    [
        ("Multiple sclerosis.", "The brain is as before.", "No new lesion.", "10.871"),
        ("Lung cancer.", "No nodule in the lungs.", "No evidence of recurrence.", "60.32"),
        ("Fall.", "The fracture of the clavicle is aligned.", "No displacement.", "411.41"),
        ("Cough.", "There is emphysema.", "No acute abnormality.", "60.75"),
        ("Mother with breast cancer.", "No mass in either breast.", "No new lesion.", "00.11"),
        ("Cough.", "The lungs are clear.", "Chest. No active disease.", "60.11"),
    ],
)
def test_a_conclusion_that_only_denies_leaves_a_known_illness_standing(history, findings, conclusion, code):
    assert suggested(report(findings, conclusion, history)).code == code


def test_metastases_are_not_placed_in_their_primary():
    text = report(
        "Lytic lesions in L2 and L4.", "Metastases from breast carcinoma.", title="MRI LUMBAR SPINE"
    )
    assert suggested(text).code[:2] + suggested(text).code.partition(".")[2][:2] == "3333"


def test_a_finding_that_the_lexicon_lacks_is_not_called_normal():
    assert suggested(report("The knee's ligaments are normal.", "Large florbitis.")).code == "45.99"


def test_the_evidence_is_the_diagnosis_and_its_site():
    text = report("The lungs are clear.", "Displaced fracture of the left clavicle.")
    assert {"fracture", "clavicle"} <= set(" ".join(marked(text, "411.41")).split())
    assert "lungs" not in marked(text, "411.41")
    assert marked(text, "S42", coder=ICD) and not marked(text, "K35", coder=ICD)


def test_english_titles_meet_a_german_report_and_travel_in_the_file():
    coder = load_coder(title_coder(listed(A="Pleural effusion", B="Pneumothorax")).to_bytes())
    suggestion = suggested("Befund: Kleiner Pleuraerguss rechts, aber kein Pneumothorax.", "de", coder)
    assert suggestion.ranked_nodes("code") == ["A"]


def test_a_title_is_read_with_its_parents():
    rows = [
        ("1", "", "Rein"),
        ("11", "1", "Kyste"),
        ("2", "", "Foie"),
        ("21", "2", "Kyste"),
        ("22", "2", "Abcès"),
    ]
    scheme = Scheme.from_rows([dict(zip(("code", "parent", "title"), row, strict=True)) for row in rows])
    assert suggested(report("See below.", "Cyst of the liver."), coder=title_coder(scheme)).code == "21"


def test_plain_words_match_the_titles_that_the_lexicon_cannot_read():
    coder = title_coder(listed(A="Erdheim-Chester disease", B="Whipple disease", N="Normal examination"))
    text = report("Symmetric changes.", "Typical of Erdheim-Chester disease.")
    assert suggested(text, coder=coder).code == "A"
    assert "Erdheim" in marked(text, "A", coder=coder)
    assert suggested(report("All is well.", "No sign of Erdheim-Chester disease."), coder=coder).code == "N"


def test_a_sites_own_index_leads_deeper_than_the_outline_in_any_language():
    scheme = index(
        {"7": "Apparato digerente", "76": "Fegato e vie biliari", "761": "Fegato", "762": "Colecisti"},
        {
            "711": "Normale",
            "728": "Malattie della colecisti",
            "7289": "Calcolosi della colecisti",
            "7794": "Cirrosi",
        },
    )
    coder = title_coder(scheme)
    assert suggested("Befund: Höckerige Leber.\n\nBeurteilung: Leberzirrhose.", "de", coder).code == "761.794"
    assert suggested(report("The wall is thin.", "Gallstones."), coder=coder).code == "762.289"


def test_a_sites_own_part_of_icd10_is_known_by_its_codes():
    scheme = Scheme.from_rows([{"code": code, "title": ""} for code in ("I26.9", "J18.9", "K35.8", "N20.0")])
    assert (
        suggested(report("Clot in both arteries.", "Pulmonary embolism."), coder=title_coder(scheme)).code
        == "I26.9"
    )


def test_a_leads_title_in_another_language_is_understood():
    coder = title_coder(Scheme.acr().with_title("pathology", "7794", "Leberzirrhose"))
    assert suggested(report("Nodular liver.", "Cirrhosis."), coder=coder).code == "76.794"


def test_a_studys_own_terms_count():
    stored = installed().lexicon.to_json()
    english = stored["terms"]["en"] | {"pneumothorax": "florbitis"}
    own = installed().with_lexicon(
        Lexicon(stored["concepts"], stored["terms"] | {"en": english}, stored["spellings"])
    )
    coder = load_coder(title_coder(Scheme.acr(), word_lists=own).to_bytes())
    assert suggested(report("See below.", "Large florbitis."), coder=coder).code == "66.73"
    assert Scheme.acr().search("pathology", "florbitis", word_lists=own)[0] == "673"


@pytest.mark.parametrize(
    ("scheme", "text", "why"),
    [
        (Scheme.acr(), "Pneumonia, right side.", "four words"),
        (listed(A=""), "Pneumonia in the right lower lobe.", "no titles"),
        (Scheme.acr(), "The patient did not come to the appointment.", "Nothing that the report states"),
        (listed(A="Fracture"), "Pneumonia in the right lower lobe.", "Nothing that the report states"),
    ],
)
def test_with_nothing_to_go_on_it_suggests_nothing_and_says_why(scheme, text, why):
    assert suggested(text, coder=title_coder(scheme)) is None
    assert why in why_no_suggestion(scheme, text)


def test_no_suggestion_is_scored_as_a_wrong_one():
    texts = [report("See below.", "Pulmonary embolism."), "The patient did not come to the appointment."]
    assert score(ACR, [read_document(text, "en") for text in texts], ["60.721", "60.11"])["accuracy"] == 0.5


@pytest.mark.parametrize("coder", [ACR, ICD])
def test_probabilities_sum_to_one_and_a_copy_answers_alike(coder):
    documents = [
        Document(""),
        Document("Not split, but a large left pneumothorax."),
        read_document(text_of("45.41", "en")),
    ]
    assert all(np.allclose(found.sum(axis=1), 1) for found in coder.probabilities(documents).values())
    assert coder.suggest(documents)[1] is not None
    for copy in (pickle.loads(pickle.dumps(coder)), load_coder(coder.to_bytes())):
        assert copy.suggest(documents) == coder.suggest(documents)


def test_the_work_is_linear_in_a_reports_length():
    def code(times):
        document = read_document(
            report("Liver cyst, kidney stone and a lung mass. " * times, "Lung cancer. " * times)
        )
        return ICD.suggest([document]), ACR.suggest([document]), ACR.evidence(document, "60.32")

    assert growth(code, 50) < 4.5


def test_a_trained_coder_still_reaches_titled_codes_that_it_never_saw():
    coder = fit(*coded_documents(24), Scheme.acr())
    suggestion = suggested(report("Views of the elbow.", "Fracture of the elbow."), coder=coder)
    assert any(node.startswith("42") for node in suggestion.ranked_nodes("anatomy"))
