import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.checks import check_completeness, default_critical_terms
from classifier.checks.critical import read_term_lines
from classifier.checks.kinds import KINDS, Note
from classifier.checks.reviews import is_same_note
from classifier.document import Document, Sentence
from classifier.errors import InputError
from classifier.lexicon.additions import Addition, extended
from classifier.links import starter_model
from classifier.text import LANGUAGES, read_document
from classifier.word_lists import installed
from tests.shared import known_records
from tests.work import growth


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
        ("An old rib fracture.", "No acute fracture.", ["minor"]),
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
        ("An old fracture and a pneumothorax.", ["critical"]),
        ("A tiny pneumothorax.", ["positive"]),
        ("A left frontal subcutaneous hematoma.", ["minor"]),
        ("A left frontal hematoma.", ["critical"]),
        ("No improvement in the large pneumothorax.", ["critical"]),
        ("Hemorrhage: there is no blood or mass.", []),
        ("Dense tissue may obscure a mass.", []),
        ("There is no demonstrated solid, cystic or fatty mass.", []),
        ("No acute, displaced rib fractures identified.", []),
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
    document = report(["A mass in the liver.", "A 3 cm mass in the spleen."], ["Liver mass."])
    assert [note[:3] for note in check_completeness(document, [(0, 2)])] == [("positive", 1, None)]


def test_the_history_supports_a_conclusion_but_need_not_be_concluded():
    document = report(["Clear lungs."], ["Known sarcoidosis."], history=["Carcinoma and sarcoidosis."])
    assert check_completeness(document, [(0, 2)]) == []


@pytest.mark.parametrize(
    ("conclusion", "expected"),
    [
        ("Right lower lobe pneumonia.", ["unsupported"]),
        ("Early pneumonia cannot be excluded.", []),
        ("Follow-up is recommended.", []),
        ("No acute disease.", []),
    ],
)
def test_only_a_conclusion_that_asserts_something_needs_a_finding(conclusion, expected):
    assert kinds("The lungs are clear.", conclusion, linked=False) == expected


def test_a_missed_header_is_no_reason_for_a_note():
    assert (
        check_completeness(report(["A nodule.", "An abscess.", "Opinion is that of an abscess."], []), [])
        == []
    )


def test_a_missed_link_is_no_reason_for_a_note():
    document = report(["The parenchyma looks like a starry sky."], ["Acute hepatitis."])
    assert check_completeness(document, []) == []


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
    for term in (line.partition(", ")[0] for line in lines):
        assert kinds(term, "0", False, language) == ["critical"], term


def test_notes_come_most_urgent_first_and_quote_the_report():
    document = report(["A small Cyst.", "An Abscess.", "A 5 mm stone."], ["8 mm stone."])
    assert [(note.kind, note.message) for note in check_completeness(document, [(2, 3)])] == [
        ("critical", "No conclusion covers “Abscess”."),
        ("size", "The finding says 5 mm; the conclusion says 8 mm."),
        ("minor", "No conclusion covers “small Cyst”."),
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


def noted(text, language="en"):
    """With no links at all, and without the minor notes."""
    return [note for note in check_completeness(read_document(text, language), []) if note.kind != "minor"]


def kinds_of(findings, conclusion, above="", language="en"):
    return [
        note.kind for note in noted(f"{above}\nFINDINGS:\n{findings}\nIMPRESSION:\n{conclusion}", language)
    ]


CASES = {case["id"]: case["text"] for case in known_records("reading.jsonl")}

PLANTED = {
    "CT abdomen": [("critical", "3.1 cm enhancing solid mass")],
    "CTPA nodule": [
        ("critical", "“9 mm spiculated solid nodule in the left upper lobe”"),
        ("positive", "ascending aorta measures 4.9 cm"),
    ],
    "chest CT side": [("side", "The finding says right")],
    "brain MRI": [],
    "breast MRI": [("birads", "mass with washout"), ("size", "23 mm; the conclusion says 32 mm")],
    "template": [("critical", "aorta 5.6 cm"), ("critical", "free air"), ("positive", "18 mm cystic lesion")],
    "mammo": [
        ("birads", "pleomorphic calcifications"),
        ("birads", "A biopsy is recommended"),
        ("critical", "architectural distortion in the left breast"),
    ],
    "CXR clean": [],
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("with_links", [True, False])
def test_whole_reports_get_a_note_for_each_planted_fault_and_no_other(name, with_links):
    document = read_document(CASES[name])
    notes = check_completeness(document, starter_model().links([document])[0] if with_links else [])
    serious = [note for note in notes if note.kind != "minor" or (name == "brain MRI" and with_links)]
    assert [note.kind for note in serious] == [kind for kind, _ in PLANTED[name]]
    for note, (_, words) in zip(serious, PLANTED[name], strict=True):
        assert words in note.message


@pytest.mark.parametrize(
    ("above", "findings", "conclusion", "expected"),
    [
        ("MRI LEFT KNEE", "The medial meniscus is torn.", "Meniscal tear of the right knee.", ["side"]),
        ("MRI LEFT KNEE", "The medial meniscus is torn.", "Meniscal tear of the left knee.", []),
        ("MRI LEFT KNEE", "An effusion in the right knee.", "Effusion.", ["side"]),
        ("MRI LEFT KNEE", "An effusion, larger than in the right knee.", "Effusion.", []),
        ("HISTORY: Left wrist pain.", "A scaphoid fracture.", "Fracture of the right scaphoid.", ["side"]),
        ("HISTORY: Left arm weakness.", "An acute infarct.", "Right frontal infarct.", []),
        ("", "LEFT BREAST: A cyst in the right breast.", "Cyst.", ["side"]),
        ("", "Left kidney: A 9 mm stone.\nRight kidney: Normal.", "Right renal stone.", ["side"]),
        ("", "A left renal stone. A right renal cyst.", "Right renal stone. Right renal cyst.", ["side"]),
        ("", "A left renal stone and a right renal cyst.", "Right renal cyst and left renal stone.", []),
        ("", "A pneumothorax at the right apex.", "Left pneumothorax at the right apex.", ["side"]),
    ],
)
def test_sides_are_compared_lesion_by_lesion_and_with_the_examination(above, findings, conclusion, expected):
    assert kinds_of(findings, conclusion, above) == expected


@pytest.mark.parametrize(
    ("findings", "conclusion", "expected"),
    [
        ("A stone in the gallbladder.", "No cholelithiasis.", ["negation"]),
        ("No gallstones.", "Findings suggest cholelithiasis.", ["negation"]),
        ("The portal vein is patent.", "The portal vein is not patent.", ["negation"]),
        ("Mucosal thickening in the right maxillary sinus.", "No right maxillary sinusitis.", ["negation"]),
        ("There is no 14 mm nodule in the left lower lobe.", "Normal chest.", ["negation"]),
        ("There is a pneumothorax. No pneumothorax.", "Pneumothorax.", ["negation"]),
        ("No nodule larger than 4 mm.", "Normal chest.", []),
        ("The previous 14 mm nodule is no longer seen.", "Normal chest.", []),
        ("A left pneumothorax. No right pneumothorax.", "Left pneumothorax.", []),
        ("A rib fracture.", "Rib fracture. No other fracture.", []),
        ("A stable lung nodule.", "No new lung nodule.", []),
        ("A cyst in the liver.", "No renal cyst.", []),
        ("No fracture is seen.", "An occult fracture cannot be excluded.", []),
    ],
)
def test_a_denial_conflicts_only_with_the_same_thing_in_the_same_place(findings, conclusion, expected):
    assert kinds_of(findings, conclusion) == expected


@pytest.mark.parametrize(
    ("findings", "conclusion", "expected"),
    [
        ("The abdominal aorta measures 5.6 cm.", "Gallstones.", ["critical"]),
        ("The aorta measures 5.6 cm.", "Gallstones.", ["critical"]),
        ("The spleen measures 17 cm.", "Gallstones.", ["positive"]),
        ("The abdominal aorta measures 5.6 cm.", "Aortic aneurysm.", []),
        ("The abdominal aorta measures 2.1 cm.", "Gallstones.", []),
        ("The ascending aorta measures 3.4 cm.", "Gallstones.", []),
        ("The catheter ends 5.6 cm from the abdominal aorta.", "Gallstones.", []),
        ("A 5.6 cm cyst abuts the abdominal aorta.", "Cyst.", []),
        ("The appendix is 60 x 5 mm.", "Gallstones.", []),
    ],
)
def test_a_part_that_is_too_large_must_be_concluded(findings, conclusion, expected):
    assert kinds_of(f"Gallstones. {findings}", f"Gallstones. {conclusion}") == expected


MASS = "An irregular mass in the left breast."


@pytest.mark.parametrize(
    ("findings", "conclusion", "expected"),
    [
        (MASS, "Left breast mass. BI-RADS 2.", ["birads"]),
        (MASS, "Left breast mass. BI-RADS: right 4, left 2.", ["birads"]),
        (MASS, "Left breast mass. BI-RADS 2 right, BI-RADS 4 left. Biopsy is recommended.", []),
        (
            MASS,
            "Left breast mass. Right BI-RADS 1, routine screening. Left BI-RADS 5, biopsy is advised.",
            [],
        ),
        (MASS, "Left breast mass. BI-RADS 5. Routine screening in one year.", ["birads"]),
        ("A stable distortion at the left lumpectomy scar.", "BI-RADS 2.", []),
        ("A breast cyst.", "Cyst. BI-RADS 2.\nRECOMMENDATION: Biopsy is recommended.", ["birads"]),
        ("A breast cyst.", "Cyst. BI-RADS 2. Biopsy is not recommended.", []),
        ("A breast cyst.", "Cyst. BI-RADS 2. If it grows, biopsy is recommended.", []),
    ],
)
def test_each_breasts_category_must_fit_its_findings_and_the_advice(findings, conclusion, expected):
    assert kinds_of(findings, conclusion, "MAMMOGRAM") == expected


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Befund: Zyste der linken Mamma.\nBeurteilung: Zyste, BI-RADS 2. Stanzbiopsie empfohlen."),
        ("fr", "Résultats : Masse spiculée du sein gauche.\nConclusion : Masse du sein gauche, ACR 2."),
        (
            "es",
            "Hallazgos: Nódulo espiculado en mama izquierda.\nConclusión: Nódulo. BI-RADS 5. Control anual.",
        ),
        ("it", "Referto: Cisti della mammella destra.\nConclusioni: Cisti, BI-RADS 2. Si consiglia biopsia."),
    ],
)
def test_categories_are_checked_in_every_language(language, text):
    assert [note.kind for note in noted(text, language)] == ["birads"]


def test_a_finding_is_covered_by_what_it_is_a_sign_of_with_the_sentences_that_go_on_about_it():
    findings = "A mass in the right upper lobe. It is spiculated and necrotic."
    assert kinds_of(findings, "Right lung cancer.") == []
    assert kinds_of(f"{findings} Gallstones.", "Gallstones.")[0] == "critical"


@pytest.mark.parametrize(
    ("findings", "conclusion", "expected"),
    [
        ("No mass. No distortion. The skin is normal.", "No malignancy. BI-RADS 1: Negative.", []),
        ("The liver is diffusely bright, with no focal lesion.", "Fatty liver.", []),
        (
            "A left renal stone. The right kidney is normal. The bladder is empty.",
            "Renal stone. Splenomegaly.",
            ["unsupported"],
        ),
        (
            "A left renal stone. The spleen reaches the pelvis. The bladder is empty.",
            "Renal stone. Splenomegaly.",
            [],
        ),
    ],
)
def test_a_conclusion_is_unsupported_only_by_the_findings_own_words(findings, conclusion, expected):
    assert kinds_of(findings, conclusion) == expected


@pytest.mark.parametrize(
    ("finding", "quote"),
    [
        (
            "There is a 14 mm lesion in the sternum, suspicious for a metastasis.",
            "14 mm lesion in the sternum, suspicious for a metastasis",
        ),
        (
            "A fracture of the medial, lateral, and upper walls of the orbit is seen.",
            "fracture of the medial, lateral, and upper walls of the orbit",
        ),
    ],
)
def test_a_note_quotes_the_lesion_and_a_breasts_category_covers_nothing_elsewhere(finding, quote):
    [note] = noted(f"FINDINGS: {finding}\nIMPRESSION: BI-RADS 6: Known malignancy.")
    assert (note.kind, note.message) == ("critical", f"No conclusion covers “{quote}”.")


def test_a_link_shows_a_wrong_side_where_the_words_differ():
    assert kinds("A popcorn pattern on the left.", "Right fibroadenoma.") == ["side"]
    assert kinds("A popcorn pattern on the left.", "Right fibroadenoma.", linked=False) == []


def test_a_minor_conclusion_does_not_excuse_a_lump_in_the_same_organ():
    assert kinds_of(
        "A 14 mm mass in the left breast. Vascular calcifications.", "Vascular calcifications of the breasts."
    ) == ["positive"]


def test_a_listed_term_holds_its_kinds_and_a_struck_one_leaves_the_rest():
    assert kinds("A renal cyst.", "Normal.", False, terms=["cyst"]) == ["critical"]
    rest = [line for line in default_critical_terms("en") if not line.startswith("pneumothorax")]
    assert kinds("A pneumothorax.", "Normal.", False, terms=rest) == ["positive"]
    assert kinds("A rib fracture.", "Normal.", False, terms=rest) == ["critical"]


def test_a_studys_own_word_for_a_concept_is_read():
    document = report(["A lucent rind."], ["Normal chest."])
    lexicon = extended(installed().lexicon, [Addition("lucent rind", "en", "pneumothorax")])
    notes = check_completeness(document, [], word_lists=installed().with_lexicon(lexicon))
    assert "lucent rind" in notes[0].message and notes[0].kind == "critical"


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        (("critical", 1, None, "“spiculated”"), ("critical", 1, None, "“9 mm spiculated nodule”"), True),
        (("critical", 1, None, "“nodule”"), ("positive", 1, None, "“stable nodule”"), True),
        (("positive", 1, None, "“nodule”"), ("critical", 1, None, "“9 mm nodule”"), False),
        (("critical", 1, None, "“abscess”"), ("critical", 1, None, "“abscess” or “free air”"), False),
        (("critical", 1, None, "“abscess”"), ("critical", 2, None, "“abscess”"), False),
        (("negation", 1, 5, "“cyst”"), ("negation", 2, 5, "“renal cyst”"), True),
        (("side", 1, 5, ""), ("size", 1, 5, ""), False),
    ],
)
def test_a_note_is_known_again_unless_it_has_something_new(earlier, later, expected):
    assert is_same_note(Note(*earlier), Note(*later)) == expected


@pytest.mark.parametrize("joint", [". ", ", "])
def test_work_is_linear_in_the_length_of_the_findings(joint):
    def check(count):
        items = (f"A {size} mm left lung nodule{joint}No right pneumothorax{joint}" for size in range(count))
        text = f"FINDINGS: {''.join(items)}\nIMPRESSION: No left nodule. Right pneumothorax."
        check_completeness(read_document(text, "en"), [])

    assert growth(check, 50) < 6


def is_left_out(sentence, language):
    """Whether the sentence's pneumothorax is noted, beside a conclusion that says nothing."""
    notes = check_completeness(report([sentence], ["0"], language), [])
    return any(note.kind == "critical" and re.search("neumot", note.message, re.I) for note in notes)


@pytest.mark.parametrize("case", known_records("denials.jsonl"), ids=lambda case: case["sentence"])
def test_known_denials_decide_the_critical_note(case):
    assert is_left_out(case["sentence"], case["language"]) != case["denied"]


# Model-written. In each language the first seven state the pneumothorax, and the last three deny it.
DENIALS = {
    "de": """Großer Pneumothorax, in der Voruntersuchung nicht nachweisbar.
        In der Voraufnahme nicht sichtbar war der jetzt große Pneumothorax.
        Der Pneumothorax hat sich nicht vollständig zurückgebildet.
        Keine Rippenfraktur als Ursache des großen Pneumothorax.
        Kein Pleuraerguss, großer Pneumothorax rechts.
        Keine Besserung des großen Pneumothorax rechts.
        Es zeigt sich keine Rippenfraktur und es besteht ein großer Pneumothorax rechts.
        Pneumothorax: Nein.
        Kein Infiltrat, Erguss oder Pneumothorax.
        Ein Pneumothorax lässt sich nicht nachweisen.""",
    "es": """Gran neumotórax, no visible en el estudio previo.
        No se veía en la placa previa el gran neumotórax actual.
        El neumotórax no se ha resuelto por completo.
        No hay fractura costal que explique el gran neumotórax.
        Sin derrame pleural, gran neumotórax derecho.
        Sin mejoría del gran neumotórax derecho.
        No se observa fractura costal y existe un gran neumotórax derecho.
        Neumotórax: No.
        Sin consolidación, derrame ni neumotórax.
        Las imágenes no logran demostrar neumotórax.""",
    "fr": """Volumineux pneumothorax, non visible précédemment.
        Non visible sur le cliché précédent, il existe un volumineux pneumothorax.
        Le pneumothorax n'a pas complètement régressé.
        Pas de fracture costale expliquant le volumineux pneumothorax.
        Pas d'épanchement pleural, volumineux pneumothorax droit.
        Pas d'amélioration du volumineux pneumothorax droit.
        Il n'y a pas de fracture costale et il existe un volumineux pneumothorax droit.
        Pneumothorax : non.
        Pas de condensation, d'épanchement ni de pneumothorax.
        Les images ne mettent pas en évidence de pneumothorax.""",
    "it": """Ampio pneumotorace, non presente nel precedente esame.
        Non visibile nel precedente radiogramma, si osserva un ampio pneumotorace.
        Il pneumotorace non si è completamente risolto.
        Non fratture costali che giustifichino l'ampio pneumotorace.
        Non versamento pleurico, ampio pneumotorace destro.
        Nessun miglioramento dell'ampio pneumotorace destro.
        Non si osservano fratture costali ed è presente un ampio pneumotorace destro.
        Pneumotorace: no.
        Non addensamenti, versamento o pneumotorace.
        Le immagini non dimostrano pneumotorace.""",
}


@pytest.mark.parametrize(
    ("language", "sentence", "is_stated"),
    [
        (language, line.strip(), number < 7)
        for language, lines in DENIALS.items()
        for number, line in enumerate(lines.splitlines())
    ],
)
def test_denials_of_the_same_kinds_in_the_other_languages(language, sentence, is_stated):
    assert is_left_out(sentence, language) == is_stated


CROWDED = "A renal cyst. Diverticulosis. Spondylosis. Appendicitis."


@pytest.mark.parametrize(
    ("finding", "expected"),
    [
        ("Gallstones.", []),
        ("A small pleural effusion.", []),
        ("A 7 mm thyroid nodule.", []),
        ("Surgical clips lie along the plane of dissection.", []),
        ("Postoperative change at the site of dissection.", []),
        ("A pleural effusion.", ["positive"]),
        ("Severe emphysema.", ["positive"]),
        ("A 20 mm thyroid nodule.", ["positive"]),
    ],
)
def test_beside_the_answer_only_what_is_grave_measured_or_unexplained_is_missed(finding, expected):
    assert kinds_of(f"{CROWDED}\n\n{finding}", "Appendicitis.") == expected


@pytest.mark.parametrize(
    ("findings", "conclusion", "expected"),
    [
        ("Liver metastases.", "Stable appearances.", []),
        ("Liver metastases.", "No progression.", []),
        ("A 12 mm lung nodule.", "Findings as above.", []),
        ("New liver metastases.", "Stable appearances.", ["critical"]),
        ("A pneumothorax.", "Stable appearances.", ["critical"]),
        ("Liver metastases.", "Stable position of the catheter.", ["critical"]),
    ],
)
def test_a_conclusion_that_sums_up_stands_for_what_lasts(findings, conclusion, expected):
    assert kinds_of(findings, conclusion) == expected


@pytest.mark.parametrize(
    ("finding", "conclusion", "expected"),
    [
        ("A frontal lobe mass with midline shift.", "Frontal lobe mass.", ["critical"]),
        ("A frontal lobe mass with midline shift.", "Frontal lobe mass with mass effect.", []),
        ("There is midline shift.", "Subdural hematoma.", []),
        ("There is midline shift.", "Possible subdural hematoma.", ["critical"]),
        ("Active extravasation in the spleen.", "Liver laceration.", ["critical"]),
        ("The femoral artery is occluded.", "Femoral artery: TASC D.", []),
    ],
)
def test_a_complication_is_covered_only_by_what_is_as_urgent_and_in_its_place(finding, conclusion, expected):
    assert kinds(finding, conclusion) == expected


@pytest.mark.parametrize(
    ("findings", "conclusion", "expected"),
    [
        ("No streaks to suggest intracranial hemorrhage.", "Intracranial hemorrhage.", ["negation"]),
        ("A goitre.", "No sonographically appreciable diffuse goitre.", ["negation"]),
        ("The gallbladder is normal. A renal cyst.", "Abnormal gallbladder.", ["negation"]),
        ("The gallbladder is folded. The gallbladder is otherwise normal.", "Abnormal gallbladder.", []),
    ],
)
def test_unknown_words_do_not_excuse_an_outright_contradiction(findings, conclusion, expected):
    assert kinds_of(findings, conclusion) == expected
