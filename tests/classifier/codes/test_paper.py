import pytest

from classifier import modelfile
from classifier.codes.paper import fit_paper, load_paper, terms
from classifier.codes.scheme import Scheme
from classifier.document import Document
from classifier.errors import BadModelFile, TooLittleData
from classifier.word_lists import installed

TEXTS = {
    "45.41": "The knee shows a displaced fracture today",
    "45.42": "The knee shows a displaced dislocation today",
    "41.41": "The shoulder shows a displaced fracture today",
    "05.311": "The nipple shows a displaced fibroadenoma today",
}
DOCUMENTS = [Document(text) for text in TEXTS.values()]


@pytest.fixture(scope="module")
def coder():
    return fit_paper(DOCUMENTS * 3, list(TEXTS) * 3, Scheme.acr(), rounds=10)


def test_terms_are_stems_without_stop_words_or_numbers():
    assert terms(Document("The 2 Fractures of 1.5, and the fracture."), installed()) == {"fractur"}


def test_the_axes_combine_into_a_code_never_seen(coder):
    unseen, short = coder.suggest([Document("A shoulder with a dislocation"), Document("Knee fracture")])
    assert unseen.code == "41.42"
    assert unseen.ranked["pathology"][0][0] == "442"
    assert short is None


def test_the_pivots_are_the_evidence(coder):
    text = TEXTS["45.42"]
    assert {text[start:end] for start, end in coder.evidence(Document(text), "45.42")} == {
        "knee",
        "dislocation",
    }
    assert coder.typical_words("anatomy", "45") == ["knee"]
    assert coder.typical_words("anatomy", "459") == []


def test_a_saved_model_answers_alike_and_a_damaged_one_is_refused(coder):
    header, arrays = modelfile.unpack(coder.to_bytes())
    assert load_paper(header, arrays).suggest(DOCUMENTS) == coder.suggest(DOCUMENTS)
    with pytest.raises(BadModelFile):
        load_paper(header, {**arrays, "anatomy_parents": arrays["anatomy_parents"][::-1]})


def test_a_plain_tree_works_too():
    scheme = Scheme.from_rows([{"code": "bone"}, {"code": "break", "parent": "bone"}, {"code": "soft"}])
    codes = ["break", "bone", "break", "soft"]
    assert [s.code for s in fit_paper(DOCUMENTS, codes, scheme, rounds=10).suggest(DOCUMENTS)] == codes


def test_reports_of_numbers_alone_are_too_little():
    with pytest.raises(TooLittleData):
        fit_paper([Document("1 2 3 4 5")], ["05.311"], Scheme.acr())
