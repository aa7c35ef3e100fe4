"""What a form's names, options and terms find before any answer is learned. The reports are invented."""

import pytest

from classifier.questions import Form, Question, QuestionModel
from classifier.text import read_document

# Each question with reports, what a reader would answer, and the language where it is not English.
CASES = {
    Question("Pleural effusion", "presence"): [
        ("Kleiner Pleuraerguss links.", "present", "de"),
        ("Kein Erguss. Lunge frei.", "absent", "de"),
        ("Possible small left effusion. Lungs clear.", "uncertain"),
        ("Pleural and pericardial effusions.", "present"),
        ("Small pericardial effusion.", "absent"),
        ("Knee joint effusion.", "absent"),
        ("HISTORY: pleural effusion\nFINDINGS: Lungs are clear.", "absent"),
        ("The pleural effusion has resolved.", "absent"),
        ("Épanchement pleural droit.", "present", "fr"),
        ("Hemothorax on the left.", "present"),
        ("Lungs clear.\nIMPRESSION: Normal.\nADDENDUM: There is a small pleural effusion.", "present"),
    ],
    Question("pulmonary_embolism", "yes_no"): [
        ("EXAM: CT pulmonary embolism protocol\nFINDINGS: Lungs clear.\nIMPRESSION: Normal.", "no"),
        ("Filling defect in the right pulmonary artery.", "yes"),
        ("History of pulmonary embolism. Lungs clear.", "no"),
    ],
    Question("Is there a pneumothorax?", "yes_no"): [
        ("Large right pneumothorax.", "yes"),
        ("No pneumothorax.", "no"),
        ("No focal consolidation, visible pneumothorax or large pleural effusion.", "no"),
    ],
    Question("Lungenembolie", "yes_no"): [("Acute pulmonary embolism.", "yes")],
    Question("No Finding", "yes_no"): [
        ("Lungs are clear. No effusion.", "yes"),
        ("Right lower lobe pneumonia.", "no"),
    ],
    Question("Support Devices", "yes_no"): [
        ("Endotracheal tube in place.", "yes"),
        ("Right PICC has been removed.", "no"),
    ],
    Question("Enlarged Cardiomediastinum", "yes_no"): [
        ("The cardiomediastinal silhouette is enlarged.", "yes")
    ],
    Question("Lung Lesion", "yes_no"): [("A nodule in the right upper lobe.", "yes")],
    Question("Left pneumothorax", "yes_no"): [
        ("Right pneumothorax and left effusion.", "no"),
        ("Left pneumothorax.", "yes"),
    ],
    Question("Rib fracture", "yes_no"): [
        ("Fracture of the left 5th rib.", "yes"),
        ("Clavicle fracture. The ribs are intact.", "no"),
        ("Fraktur der 5. Rippe links.", "yes", "de"),
    ],
    Question("Fracture", "yes_no"): [("Rippenserienfraktur rechts.", "yes", "de")],
    Question("Intracranial hemorrhage", "yes_no"): [
        ("Acute subdural hematoma on the left.", "yes"),
        ("Subarachnoid hemorrhage.", "yes"),
        ("No intracranial hemorrhage.", "no"),
    ],
    Question("Liver lesion", "yes_no"): [
        ("A 2 cm cyst in the liver.", "yes"),
        ("Hepatic metastases.", "yes"),
        ("Renal cyst. Liver is normal.", "no"),
    ],
    Question("Kidney stones", "yes_no"): [
        ("4 mm calculus in the left kidney.", "yes"),
        ("Gallstones.", "no"),
        ("Nephrolithiasis.", "yes"),
    ],
    Question("Gallstones", "yes_no"): [("Colelitiasis.", "yes", "es")],
    Question("Q7", "yes_no", terms=("zorblax",)): [
        ("There is a zorblax here.", "yes"),
        ("No zorblax is seen.", "no"),
    ],
    Question("Q7", "yes_no"): [("There is a cyst.", None)],
    Question("Follow-up recommended", "yes_no", terms=("follow-up", "recommended", "suggested")): [
        ("FINDINGS: Nodule.\nIMPRESSION: Nodule.\nRECOMMENDATION: CT in 6 months.", "yes"),
        ("Nodule. Follow-up CT is recommended in 3 months.", "yes"),
        ("Nodule. No follow-up is needed.", "no"),
        ("Clinical correlation is recommended.", "no"),
        ("Rundherd. Verlaufskontrolle in 6 Monaten empfohlen.", "yes", "de"),
        ("HISTORY: Follow-up of nodule.\nFINDINGS: Clear.", "no"),
    ],
    Question("Follow-up by", "several", ("CT", "MRI", "Ultrasound", "Biopsy", "Other")): [
        ("CT of the chest shows a nodule. MRI is recommended.", ["MRI"]),
        ("Mass. Biopsy is advised.", ["Biopsy"]),
        ("CT shows clear lungs.", []),
    ],
    Question("Follow-up in", "number", unit="months"): [
        ("Nodule. Follow-up CT in 6 months.", 6),
        ("Recommend repeat CT in one year.", 12),
        ("Follow-up in 3-6 months.", 3),
        ("Se sugiere control mamográfico anual.", 12, "es"),
        ("Kontrolle in 6 Monaten empfohlen.", 6, "de"),
        ("Cough for 3 months. Clear.", None),
    ],
    Question("Follow-up interval", "one", ("none", "3 months", "6 months", "12 months")): [
        ("Follow-up CT in one year.", "12 months"),
        ("Clear lungs.", "none"),
    ],
    Question("BI-RADS", "ordinal", ("0", "1", "2", "3", "4", "5", "6")): [
        ("HISTORY: prior BI-RADS 3.\nFINDINGS: Mass.\nIMPRESSION: Suspicious. BI-RADS 4a.", "4"),
        ("Mamas densas. BIRADS II", "2", "es"),
        ("Masse. Classement ACR 5.", "5", "fr"),
        ("Benign cyst.", None),
    ],
    Question("Assessment", "ordinal", ("BI-RADS 1", "BI-RADS 2", "BI-RADS 3")): [
        ("Cyst. BI-RADS category 2: benign.", "BI-RADS 2")
    ],
    Question("Breast density", "ordinal", ("a", "b", "c", "d"), terms=("ACR", "breast composition")): [
        ("The breasts are heterogeneously dense. BI-RADS 2", "c"),
        ("Dichte ACR B. BI-RADS 1.", "b", "de"),
        ("Breast density: category D.", "d"),
        ("Mamografía. Las mamas son de tipo b.", "b", "es"),
        ("There is a density a few cm from the nipple.", None),
    ],
    Question("Density", "one", ("A: fatty", "B: scattered", "C: heterogeneous", "D: extreme")): [
        ("The breasts are extremely dense.", "D: extreme")
    ],
    Question("PI-RADS", "ordinal", ("1", "2", "3", "4", "5")): [
        ("Lesion one PI-RADS 3. Lesion two, PIRADS 4.", "4"),
        ("PI-RADS v2.1 score: 5", "5"),
        ("BI-RADS 2", None),
    ],
    Question("Fazekas grade", "ordinal", ("0", "1", "2", "3")): [("White matter lesions, Fazekas II.", "2")],
    Question("Bosniak", "ordinal", ("I", "II", "IIF", "III", "IV")): [("Renal cyst, Bosniak IIF.", "IIF")],
    Question("Effusion size", "ordinal", ("none", "small", "moderate", "large")): [
        ("Small left effusion and large pneumothorax.", "small"),
        ("No effusion.", "none"),
        ("Moderate right and small left pleural effusions.", "moderate"),
        ("Ausgedehnter Pleuraerguss.", "large", "de"),
    ],
    Question("Steatosis", "ordinal", ("none", "mild", "moderate", "severe")): [
        ("Severe hepatic steatosis.", "severe"),
        ("Hepatic steatosis, mild.", "mild"),
    ],
    Question("Side of pneumothorax", "one", ("left", "right", "bilateral", "none")): [
        ("Right pneumothorax and left effusion.", "right"),
        ("Bilateral pneumothoraces.", "bilateral"),
        ("Left pneumothorax. Small right pneumothorax.", "bilateral"),
        ("Pneumothorax links.", "left", "de"),
    ],
    Question(
        "Nodule location",
        "one",
        ("right upper lobe", "right lower lobe", "left upper lobe", "left lower lobe"),
    ): [
        ("Nodule in the RUL. Atelectasis in the left lower lobe.", "right upper lobe"),
        ("Rundherd im linken Unterlappen.", "left lower lobe", "de"),
    ],
    Question("Findings", "several", ("cardiomegaly", "effusion", "pneumothorax")): [
        ("The heart is enlarged. No effusion. Small pneumothorax.", ["cardiomegaly", "pneumothorax"])
    ],
    Question("Modality", "one", ("CT", "MRI", "Ultrasound")): [
        ("EXAM: MRI brain\nCOMPARISON: CT of 2020\nFINDINGS: Normal.", "MRI")
    ],
    Question("Diagnosis", "one", ("appendicitis", "diverticulitis", "normal")): [
        ("Acute appendicitis. No diverticulitis.", "appendicitis")
    ],
    Question("Nodule size", "number", unit="mm"): [
        ("A 1.2 x 0.8 cm nodule, previously 15 mm. A 3 cm cyst in the liver.", 12),
        ("There is a nodule. It measures 7 mm.", 7),
        ("Rundherd von 0,9 cm.", 9, "de"),
        ("Nodules of 4 mm and 6 mm.", 6),
        ("No nodule. Aorta 40 mm.", None),
        ("Nodule 12x8mm.", 12),
        ("A 5 mm nodule and a 30 mm mass.", 5),
    ],
    Question("aorta_diameter_cm", "number"): [
        ("The ascending aorta measures 42 mm. Spleen 120 mm.", 4.2),
        ("Aneurysm of the abdominal aorta measuring 5.5 cm.", 5.5),
    ],
    Question("Spleen size", "number", unit="cm"): [
        ("Liver 15 cm, spleen 11 cm.", 11),
        ("A 2 cm cyst in the spleen.", None),
        ("Splenomegaly of 16 cm.", 16),
    ],
    Question("Prostate volume", "number", unit="ml"): [
        ("The prostate measures 4 x 5 x 4 cm, volume 42 cc.", 42)
    ],
    Question("Ejection fraction", "number", unit="%"): [("Ejection fraction 55%. Stenosis of 70%.", 55)],
    Question("Agatston score", "number"): [("The Agatston score is 312.", 312)],
    Question("Number of nodules", "number"): [("Three nodules up to 5 mm.", 3)],
    Question("Midline shift", "number", unit="mm"): [
        ("Subdural hematoma 12 mm thick with 5 mm midline shift.", 5)
    ],
    Question("Size", "number", unit="mm"): [("A cyst of 9 mm.", 9)],
}


def suggested(question, text, language="en", others=()):
    (found,) = QuestionModel(Form((question, *others))).suggest([read_document(text, language)])
    return found.by_question.get(question.name)


@pytest.mark.parametrize("question", CASES, ids=lambda question: question.name)
def test_a_question_is_answered_by_its_name_options_and_terms(question):
    for text, expected, *language in CASES[question]:
        answer = suggested(question, text, *language)
        assert (answer and answer.value) == expected, text
        if answer and answer.value not in (question.negative, "none") and question.name != "No Finding":
            assert answer.evidence, text


@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        (Question("Cyst", "yes_no"), "A 9 mm cyst lies in the left breast."),
        (Question("Calcification", "presence"), "No calcification."),
        (Question("Cyst size", "number", unit="cm"), "A 9 mm cyst lies in the left breast."),
        (Question("BI-RADS", "ordinal", tuple("0123456")), "BI-RADS 2."),
    ],
)
def test_the_evidence_is_the_sentence_that_the_answer_rests_on(question, sentence):
    text = "FINDINGS: 😀 Skin is normal. A 9 mm cyst lies in the left breast. No calcification.\nIMPRESSION: BI-RADS 2."
    assert [text[start:end] for start, end in suggested(question, text).evidence] == [sentence]


def test_a_kind_that_the_form_asks_for_apart_does_not_count_twice():
    opacity, text = Question("Lung opacity", "yes_no"), "A nodule in the right upper lobe."
    assert suggested(opacity, text).value == "yes"
    assert suggested(opacity, text, others=[Question("Lung nodule", "yes_no")]).value == "no"
    fracture, rib = Question("Fracture", "yes_no"), Question("Rib fracture", "yes_no")
    assert suggested(fracture, "Fracture of the fifth rib.", others=[rib]).value == "yes"


@pytest.mark.parametrize(
    "text", ["", " \n", "...", "1" * 5000, "cyst 5 mm, " * 600, "٣ mm cyst ² x ½", "BI-RADS 2"]
)
def test_any_text_gives_legal_answers(text):
    form = Form(tuple({question.name.casefold(): question for question in CASES}.values()))
    (found,) = QuestionModel(form).suggest([text])
    assert form.check(found.answers) == found.answers
    assert 0 <= found.confidence <= 1
