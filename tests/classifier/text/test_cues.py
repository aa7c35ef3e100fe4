import pytest

from classifier.text.cues import is_negated, levels, sides, sizes


@pytest.mark.parametrize(
    ("language", "sentence", "term", "negated"),
    [
        ("en", "No effusion, mass or pneumothorax.", "pneumothorax", True),
        ("en", "No effusion, but a small mass.", "mass", False),
        ("en", "The images fail to demonstrate a mass.", "mass", True),
        ("en", "A mass without calcification.", "mass", False),
        ("en", "The appendix is not seen.", "appendix", True),
        ("en", "The effusion is not seen on this view.", "effusion", True),
        ("en", "The effusion has resolved.", "effusion", True),
        ("en", "Not seen is any effusion.", "effusion", True),
        ("en", "Pneumonia cannot be excluded.", "Pneumonia", False),
        ("en", "No change in the nodule.", "nodule", False),
        ("en", "A cyst (not solid) and a stone.", "stone", False),
        ("it", "Non si apprezzano noduli né cisti.", "cisti", True),
        ("es", "No se descarta neumonía.", "neumonía", False),
        ("es", "NO SE OBSERVAN CALCIFICACIONES.", "CALCIFICACIONES", True),
        ("fr", "Pas d’épanchement mais un kyste.", "épanchement", True),
        ("fr", "Pas d’épanchement mais un kyste.", "kyste", False),
        ("de", "Ein Erguss ist nicht nachweisbar.", "Erguss", True),
        ("de", "Infiltrat nicht auszuschließen.", "Infiltrat", False),
    ],
)
def test_negation_reaches_to_the_end_of_its_clause(language, sentence, term, negated):
    start = sentence.index(term)
    assert is_negated(sentence, start, start + len(term), language) is negated


def test_sides():
    assert sides("RLL opacity", "en") == {"right"}
    assert sides("en ambas mamas", "es") == {"left", "right"}
    assert sides("Erguss li.", "de") == {"left"}
    assert sides("bright signal", "en") == set()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("bulge at L4-5 and L5/S1", {"L4", "L5", "S1"}),
        ("fused from C6 through T1", {"C6", "C7", "T1"}),
        ("frattura di D12, LWK 1", {"T12", "L1"}),
        ("T1 and T2 weighted images, high on T2", set()),
        ("stenosis of the LAD and D1", set()),
        ("tassement vertébral de D2", {"T2"}),
        ("fracture of T2", {"T2"}),
    ],
)
def test_levels(text, expected):
    assert levels(text) == expected


def test_sizes_are_in_millimetres():
    assert sizes("1.2 x 0,8 cm, an 8-mm node, 3mmx4mm, 120 mmHg, 40 cm/s at 2:00") == [12, 8, 8, 3, 4]
