import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.checks.completeness import check_completeness, default_critical_terms
from classifier.checks.critical import read_term_lines
from classifier.checks.kinds import KINDS
from classifier.document import Document, Sentence
from classifier.errors import InputError
from classifier.text import LANGUAGES


def report(findings, conclusions, language="en", history=()):
    text, sentences = "", []
    for section, texts in (("history", history), ("findings", findings), ("conclusion", conclusions)):
        for sentence in texts:
            sentences.append(Sentence(len(text), len(text) + len(sentence), section))
            text += sentence + "\n"
    return Document(text, tuple(sentences), language)


def kinds(finding, conclusion, linked=True, language="en", terms=None):
    document = report([finding], [conclusion], language)
    return [note.kind for note in check_completeness(document, [(0, 1)] * linked, terms)]


@pytest.mark.parametrize(
    ("language", "stated", "denied", "normal"),
    [
        ("en", "There are two rib fractures.", "No rib fractures.", "Normal chest."),
        ("it", "Fratture costali multiple.", "Non fratture costali.", "Quadro nella norma."),
        ("es", "Se observan fracturas costales.", "No se observan fracturas.", "Estudio normal."),
        ("fr", "Fractures costales multiples.", "Pas de fracture costale.", "Examen normal."),
        ("de", "Mehrere Rippenfrakturen.", "Keine Rippenfrakturen.", "Unauffälliger Befund."),
    ],
)
def test_a_critical_finding_is_noted_unless_it_is_denied(language, stated, denied, normal):
    assert kinds(stated, normal, False, language) == ["critical"]
    assert kinds(stated, normal, True, language) == ["critical"]
    assert kinds(denied, normal, False, language) == []
    assert kinds(stated, denied, False, language) == ["negation"]


@pytest.mark.parametrize(
    ("language", "finding", "conclusion"),
    [
        ("en", "A mass in the left breast.", "Right breast mass."),
        ("it", "Nodulo della mammella sinistra.", "Nodulo mammario destro."),
        ("es", "Nódulo en la mama izquierda.", "Nódulo en la mama derecha."),
        ("fr", "Nodule du sein gauche.", "Nodule du sein droit."),
        ("de", "Rundherd im linken Oberlappen.", "Rundherd rechts."),
        ("en", "Left pleural effusion and right basal scar.", "Right pleural effusion and right basal scar."),
    ],
)
@pytest.mark.parametrize("linked", [True, False])
def test_a_flipped_side_is_noted_even_where_the_model_drew_no_link(language, finding, conclusion, linked):
    assert kinds(finding, conclusion, linked, language) == ["side"]


@pytest.mark.parametrize(
    ("finding", "conclusion", "expected"),
    [
        ("Effusions on both sides.", "Left effusion.", []),
        ("Disc protrusion at L4-5.", "L4-L5 disc protrusion.", []),
        ("Disc protrusion at L3-4.", "L4-L5 disc protrusion.", ["level"]),
        ("Fracture of L1.", "Fractures of L1 and L2.", []),
        ("A 1.2 x 0.8 cm nodule.", "12 mm nodule.", []),
        ("A 3.8 cm mass.", "4 cm mass.", []),
        ("A 12 mm nodule.", "12 cm nodule.", ["size"]),
        ("A 32 mm mass.", "23 mm mass.", ["size"]),
        ("No pneumothorax.", "Small pneumothorax.", ["negation"]),
        ("An old rib fracture.", "No acute fracture.", ["positive"]),
        ("No large effusion.", "Small effusion.", []),
        ("No left effusion.", "Right effusion.", []),
    ],
)
def test_linked_sentences_are_compared(finding, conclusion, expected):
    assert kinds(finding, conclusion) == expected


@pytest.mark.parametrize(
    ("finding", "expected"),
    [
        ("There is a 9 mm nodule.", ["positive"]),
        ("A calcified nodule is unchanged.", ["minor"]),
        ("Pneumothorax cannot be excluded.", ["critical"]),
        ("No effusion, but there is a pneumothorax.", ["critical"]),
        ("An old fracture and a tiny pneumothorax.", ["critical"]),
        ("The pneumothorax has resolved.", []),
        ("Views were taken to exclude a fracture.", []),
        ("The collecting system is normal.", []),
        ("There are scattered fibroglandular densities.", []),
    ],
)
def test_what_counts_as_a_finding(finding, expected):
    assert kinds(finding, "No acute disease.", linked=False) == expected


def test_a_stray_link_does_not_hide_a_critical_finding():
    assert kinds("Embolism in the right lower lobe.", "Basal pneumonia.") == ["critical"]
    assert kinds("A spiculated outline.", "Probable carcinoma.") == []


def test_a_short_word_is_not_taken_for_a_term():
    assert kinds("Algo más evidente que antes.", "Estudio normal.", False, "es") == []


def test_a_finding_is_covered_by_a_link_or_by_its_name_in_the_same_place():
    assert kinds("Consolidation at the base.", "Likely infection.") == []
    assert kinds("The heart is enlarged.", "Cardiomegaly.", linked=False) == []
    document = report(["A mass in the liver.", "A mass in the kidney."], ["Liver mass."])
    assert [note[:3] for note in check_completeness(document, [(0, 2)])] == [("positive", 1, None)]


def test_the_history_supports_a_conclusion_but_need_not_be_concluded():
    document = report(["Clear lungs."], ["Known sarcoidosis."], history=["Carcinoma and sarcoidosis."])
    assert check_completeness(document, [(0, 2)]) == []


@pytest.mark.parametrize(
    ("conclusion", "expected"),
    [
        ("Moderate splenomegaly.", ["unsupported"]),
        ("Follow-up is recommended.", []),
        ("BI-RADS 5: Highly suggestive of malignancy.", []),
        ("No acute disease.", []),
    ],
)
def test_only_a_conclusion_that_asserts_something_needs_a_finding(conclusion, expected):
    assert kinds("The lungs are clear.", conclusion, linked=False) == expected


def test_a_report_without_a_conclusion_gets_one_note_for_its_critical_findings():
    [note] = check_completeness(report(["A nodule.", "An abscess.", "A fracture and an abscess."], []), [])
    assert note == (
        "critical",
        1,
        None,
        "No conclusion was found, and the findings state “abscess”, “fracture”.",
    )


def test_a_description_under_the_conclusion_header_is_not_queried_line_by_line():
    assert check_completeness(report(["Single fetus."], ["Cervix closed."] * 12), []) == []


def test_a_normal_level_is_not_held_against_an_abnormal_one():
    assert kinds("No herniation at L1-2.", "Disc bulge at L4-5.") == []


def test_the_critical_terms_can_be_edited():
    terms = read_term_lines("retained swab; gossypiboma\n\n")
    assert kinds("Two RETAINED SWABS.", "Normal.", False, terms=terms) == ["critical"]
    assert kinds("A retained swab.", "Gossypiboma.", False, terms=terms) == []
    assert kinds("No retained swab.", "Normal.", False, terms=terms) == []
    assert kinds("A rib fracture.", "Normal.", False, terms=terms) == ["positive"]


def test_a_term_without_words_is_refused_with_its_line():
    with pytest.raises(InputError, match="Line 2"):
        read_term_lines("abscess\n.*")


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_default_critical_term_is_found(language):
    lines = default_critical_terms(language)
    assert read_term_lines("\n".join(lines)) == lines
    assert len(lines) > 20
    for term in ", ".join(lines).split(", "):
        assert [note.kind for note in check_completeness(report([term], [], language), [])] == ["critical"], (
            term
        )


def test_notes_come_most_urgent_first_and_quote_the_report():
    document = report(["A small Cyst.", "An Abscess.", "A 5 mm stone."], ["8 mm stone."])
    assert [(note.kind, note.message) for note in check_completeness(document, [(2, 3)])] == [
        ("critical", "No conclusion covers “Abscess”."),
        ("size", "The finding says 5 mm; the conclusion says 8 mm."),
        ("minor", "No conclusion covers “Cyst”."),
    ]


PIECES = [
    "no",
    "left",
    "right",
    "both",
    "mass",
    "fracture",
    "L4-5",
    "T12",
    "3 cm",
    "0 mm",
    ",",
    "é",
    "😀",
    "if",
]
SENTENCES = st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map(" ".join), max_size=3)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(SENTENCES, SENTENCES, st.sampled_from(sorted(LANGUAGES)), st.integers(1, 4))
def test_notes_always_point_at_sentences_of_the_right_section(findings, conclusions, language, step):
    document = report(findings, conclusions, language)
    for note in check_completeness(document, document.pairs[::step]):
        assert note.kind in KINDS
        assert note.finding in (None, *document.findings)
        assert note.conclusion in (None, *document.conclusions)
