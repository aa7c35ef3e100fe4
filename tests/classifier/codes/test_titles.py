import pytest

from classifier.codes import Scheme, fit, load_coder, title_coder
from classifier.text import LANGUAGES, read_document
from tests.classifier.codes.invented import coded_documents, text_of

CODER = title_coder(Scheme.acr())
TITLED = Scheme.from_rows(
    [{"code": "A", "title": "Pleural effusion"}, {"code": "B", "title": "Pneumothorax"}]
)


def suggested(text, language="en", coder=CODER):
    return coder.suggest([read_document(text, language)])[0]


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_outline_codes_a_plain_report_in_every_language(language):
    suggestion = suggested(text_of("45.41", language), language)
    assert (suggestion.code, CODER.method) == ("45.41", "titles")
    assert 0.3 < suggestion.confidence <= 0.8


def test_a_german_compound_counts_for_its_parts():
    assert (
        suggested("Befund: Es zeigt sich eine frische Kniegelenksfraktur links am Ellenbogen.", "de").code[
            -3:
        ]
        == ".41"
    )


def test_what_a_report_denies_speaks_for_nothing():
    text = "FINDINGS: Two views of the knee. No fracture or dislocation.\n\nIMPRESSION: No fracture."
    assert suggested(text).code == "45.11"
    marked = [text[start:end] for start, end in CODER.evidence(read_document(text, "en"), "45.41")]
    assert marked == ["knee"]


def test_a_finding_that_no_title_names_is_not_called_normal():
    text = "FINDINGS: The knee's ligaments are normal.\n\nIMPRESSION: Large popliteal ganglion."
    assert suggested(text).code == "45.99"


def test_a_sites_own_titles_are_used_and_travel_in_the_file():
    coder = load_coder(title_coder(TITLED).to_bytes())
    assert suggested("There is a small effusion, but no pneumothorax is seen.", coder=coder).code == "A"


def test_a_scheme_without_titles_gives_no_guess():
    coder = title_coder(Scheme.from_rows([{"code": "486", "title": ""}]))
    assert suggested("Pneumonia in the right lower lobe.", coder=coder) is None


def test_a_trained_coder_still_reaches_titled_codes_that_it_never_saw():
    coder = fit(*coded_documents(24), Scheme.acr())
    suggestion = suggested("FINDINGS: Views of the elbow.\n\nIMPRESSION: Fracture of the elbow.", coder=coder)
    assert any(node.startswith("42") for node in suggestion.ranked_nodes("anatomy"))
