"""Hiding sections and categories. The sentences are model-written."""

import pytest

from classifier.document import Document
from classifier.hiding import CATEGORIES, FILL, category_spans, masked, section_spans
from classifier.text import split_report
from classifier.word_lists import installed


def left_of(text, language="en", categories=CATEGORIES):
    sections = split_report(text, language).sections
    left = masked(text, category_spans(Document(text, (), language), sections, categories, installed()))
    assert len(left) == len(text)
    return left.replace(FILL, "")


@pytest.mark.parametrize(
    ("language", "text", "left"),
    [
        ("en", "IMPRESSION: BI-RADS 4B: moderate suspicion for malignancy.", "IMPRESSION: ▒"),
        ("en", "Benign cyst on the left, BIRADS II.", "▒ cyst on the left, ▒"),
        ("en", "A BI-RADS 3 mass of 8 mm on the left.", "A ▒ mass of 8 mm on the left."),
        ("en", "Old clips.\nBI-RADS:\nRight: 2\nLeft: 5", "Old clips.\n▒"),
        ("en", "Two cysts. Probably benign. Final category 3.", "Two cysts. ▒"),
        ("en", "The BI-RADS given to this side last year was 0.", "The ▒"),
        (
            "en",
            "FINDINGS: Heterogeneously dense tissue, which can hide masses. A cyst.",
            "FINDINGS: ▒ A cyst.",
        ),
        ("en", "The breasts are fatty without any mass.", "▒ without any mass."),
        ("en", "Breast composition: b. No mass.", "▒ No mass."),
        ("de", "Drüsenkörper ACR 3. Zyste links, BI-RADS 2.", "▒ Zyste links, ▒"),
        ("fr", "Seins de type C. Kyste gauche classé ACR 2.", "▒ Kyste gauche ▒"),
        ("it", "Mammelle a struttura fibroadiposa. Cisti a destra (BI-RADS 2).", "▒ Cisti a destra (▒"),
        ("es", "Mamas de predominio adiposo (tipo A). Quiste derecho. BI-RADS 2.", "▒ Quiste derecho. ▒"),
    ],
)
def test_a_category_goes_with_the_words_that_spell_it_out(language, text, left):
    assert "".join(left_of(text, language).split()).replace("▒▒", "▒") == "".join(left.split())


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "IMPRESSION:\n1. A dense, suspicious mass in the left breast.\n2. A node with a fatty hilum."),
        ("en", "The curve is of type 2. No suspicious calcification."),
        ("es", "DISTORSIÓN PARENQUIMATOSA A LA DERECHA DEL PEZÓN."),
    ],
)
def test_findings_stay(language, text):
    assert left_of(text, language) == text


def test_each_category_is_hidden_by_itself():
    text = "Extremely dense breasts. A cyst. BI-RADS 2."
    assert left_of(text, categories=["density"]) == "▒ A cyst. BI-RADS 2."
    assert left_of(text, categories=["assessment"]) == "Extremely dense breasts. A cyst. ▒"


def test_a_section_leaves_its_header_and_one_mark():
    text = "FINDINGS: A cyst.\n\nIMPRESSION:\n1. Cyst.\n2. No mass.\n\nRECOMMENDATION: None."
    split = split_report(text, "en")
    spans = section_spans(Document(text, split.sentences), split.sections, ["conclusion"])
    assert (
        masked(text, spans).replace(FILL, "")
        == "FINDINGS: A cyst.\n\nIMPRESSION:\n▒\n\nRECOMMENDATION: None."
    )
