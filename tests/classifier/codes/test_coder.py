"""Both of the default method's learners: ridge for few reports, and the cascade for many."""

import pickle
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from joblib import parallel_config

from classifier import modelfile
from classifier.codes import CodeSuggestion, Scheme, first_choice, fit, load_coder, suggest_in_parallel
from classifier.codes.coder import fit_default
from classifier.codes.ridge import _solve
from classifier.codes.terms import placed_tokens, tokens
from classifier.document import Document
from classifier.errors import BadModelFile
from classifier.text import LANGUAGES, read_document
from classifier.text.words import fold_accents
from tests.classifier.codes.invented import WORDS, coded_documents, text_of

ACR = Scheme.acr()
either_learner = pytest.mark.parametrize("large", [False, True], ids=["ridge", "cascade"])


def fitted(documents, codes, scheme=ACR, *, large):
    return fit_default(documents, codes, scheme, np.arange(len(codes)), large=large)


@pytest.fixture(scope="module", params=[False, True], ids=["ridge", "cascade"])
def coder(request):
    return fitted(*coded_documents(240), large=request.param)


@pytest.mark.parametrize("language", LANGUAGES)
def test_three_dozen_examples_teach_it_in_every_language(language):
    coder = fit(*coded_documents(36, language), ACR)
    documents, codes = coded_documents(24, language, seed=1)
    assert [suggestion.code for suggestion in coder.suggest(documents)] == codes


def test_new_reports_get_their_codes_and_short_ones_none(coder):
    documents, codes = coded_documents(24, seed=1)
    short = Document("Knee fracture - not examined.")
    suggestions = coder.suggest([short, *documents, Document("")])
    assert [suggestion and suggestion.code for suggestion in suggestions] == [None, *codes, None]
    assert coder.suggest([]) == []


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.lists(st.lists(st.sampled_from(WORDS["en"].split()) | st.text(max_size=6), max_size=12), max_size=8)
)
def test_any_text_gets_a_legal_code_whose_axes_agree(coder, texts):
    documents = [Document(" ".join(words)) for words in texts]
    for suggestion in filter(None, coder.suggest(documents)):
        assert ACR.check(suggestion.code) == suggestion.code
        assert (
            suggestion.ranked["anatomy"][0][0][0]
            == suggestion.ranked["pathology"][0][0][0]
            == suggestion.code[0]
        )
        assert 0 <= suggestion.confidence <= 1
        assert CodeSuggestion.from_json(suggestion.to_json()) == suggestion
    for axis, probabilities in coder.probabilities(documents).items():
        assert probabilities.shape == (len(documents), len(coder.codes[axis]))
        assert probabilities.sum(axis=1) == pytest.approx(np.ones(len(documents)), abs=1e-4)


def test_the_marked_words_are_those_that_tell_the_code(coder):
    document = read_document("🦴 İ " + text_of("45.41"), "en")

    def marked(code):
        return {document.text[start:end].lower() for start, end in coder.evidence(document, code)}

    assert marked("45.41") == {"knee", "fracture"}
    assert "fracture" not in marked("45.32")
    assert "knee" not in marked("05.311")
    assert coder.evidence(Document("..."), "45.41") == []


def test_typical_words_keep_their_accents_and_leave_out_names():
    documents, codes = coded_documents(36, "es")
    documents[3] = Document(documents[3].text + " Zubizarreta", language="es")
    coder = fit(documents, codes, ACR)
    assert coder.typical_words("anatomy", "81")[0] == "riñón"
    assert coder.typical_words("pathology", "421")[0] == "infección"
    assert coder.typical_words("anatomy", "05") == []
    assert "zubizarreta" not in str(modelfile.unpack(coder.to_bytes())[0]).lower()


@either_learner
def test_confidence_follows_the_noise_in_the_labels(large):
    documents, codes = coded_documents(900)
    random = np.random.default_rng(0)
    # Three in ten get one of the other two diseases, so no coder can be right more often than 0.7.
    others = {"41": ["32", "21"], "32": ["41", "21"], "21": ["41", "32"]}
    noisy = [code[:3] + random.choice(others[code[3:]]) if random.random() < 0.3 else code for code in codes]
    suggestions = fitted(documents, noisy, large=large).suggest(coded_documents(120, seed=1)[0])
    assert np.mean([suggestion.confidence for suggestion in suggestions]) == pytest.approx(0.7, abs=0.1)


@either_learner
def test_an_unsure_coder_stops_at_the_node_that_it_is_sure_of(large):
    documents = [Document(text_of("45.41", seed=0))] * 200
    codes = [f"45{number % 5 + 1}.415" for number in range(200)]
    (suggestion,) = fit_default(documents, codes, ACR, np.arange(200), large=large).suggest(documents[:1])
    assert suggestion.code == "45.415"
    assert re.fullmatch(r"45[1-5]\.415", first_choice(suggestion, ACR))


def test_a_pathology_learned_in_one_area_is_offered_in_another():
    diseases = {"786": "protrusion", "565": "algodystrophy", "761": "chondrocalcinosis"}
    sites = {"45": "knee", "31": "cervical spine", "60": "lung"}
    cases = [(site, disease) for site in sites for disease in diseases] * 6

    def report(site, disease, number):
        return read_document(
            f"FINDINGS: View {number} of the {sites[site]}.\nIMPRESSION: {diseases[disease]}.", "en"
        )

    taught = [case for case in cases if case != ("31", "761")]
    coder = fit(
        [report(*case, number) for number, case in enumerate(taught)], [".".join(c) for c in taught], ACR
    )
    assert first_choice(coder.suggest([report("31", "761", 0)])[0], ACR) == "31.761"


@either_learner
def test_any_tree_can_be_the_scheme(large):
    rows = [("bone", ""), ("soft", ""), ("broken", "bone"), ("mass", "soft"), ("pus", "soft")]
    scheme = Scheme.from_rows({"code": code, "parent": parent, "title": ""} for code, parent in rows)
    names = {"41": "broken", "32": "mass", "21": "soft"}
    documents, codes = coded_documents(120)
    coder = load_coder(fitted(documents, [names[code[3:]] for code in codes], scheme, large=large).to_bytes())
    documents, codes = coded_documents(12, seed=1)
    suggestions = coder.suggest(documents)
    assert [suggestion.code for suggestion in suggestions] == [names[code[3:]] for code in codes]
    assert list(suggestions[0].ranked) == ["code"]


@either_learner
@pytest.mark.parametrize("text", ["1001 2002 3003 4004 5005", "One and the same report."])
def test_one_code_and_nothing_to_learn_from_still_make_a_coder(large, text):
    documents = [Document(text)] * 30
    coder = fit_default(documents, ["05.311"] * 30, ACR, np.zeros(30, int), large=large)
    assert 0 <= load_coder(coder.to_bytes()).suggest(documents[:1])[0].confidence <= 1


def test_a_coder_is_the_same_from_its_file_and_in_a_worker(coder):
    documents = coded_documents(12, seed=2)[0]
    expected = coder.suggest(documents)
    assert load_coder(coder.to_bytes()).suggest(documents) == expected
    assert pickle.loads(pickle.dumps(coder)).suggest(documents) == expected
    assert load_coder(coder.to_bytes()).typical_words("anatomy", "45")[0] == "knee"


def test_sharing_reports_out_changes_nothing(coder):
    documents = [Document("Too short."), *coded_documents(49, seed=2)[0]] * 42
    with parallel_config(backend="threading", n_jobs=2):
        assert suggest_in_parallel(coder, documents) == coder.suggest(documents)


def test_a_file_with_a_missing_or_misfitting_part_is_refused(coder):
    header, arrays = modelfile.unpack(coder.to_bytes())
    for name, array in arrays.items():
        without = {key: value for key, value in arrays.items() if key != name}
        for damaged in (without, {**without, name: array[:-1]}):
            with pytest.raises(BadModelFile):
                load_coder(modelfile.pack(header["kind"], header, damaged))
    with pytest.raises(BadModelFile, match="does not hold a model for codes"):
        load_coder(modelfile.pack("links", header, arrays))


def test_ridges_held_out_scores_equal_those_of_refitting_without_the_group():
    random = np.random.default_rng(0)
    X, targets = random.normal(size=(9, 5)), np.eye(3, dtype=np.float32)[random.integers(3, size=9)]
    groups = np.array([0, 0, 1, 2, 3, 3, 3, 4, 5])
    _, scores = _solve((X @ X.T).astype(np.float32), targets, groups, penalty=0.5)
    for row, group in enumerate(groups):
        rest = groups != group
        weights = np.linalg.solve(X[rest].T @ X[rest] + 0.5 * np.eye(5), X[rest].T @ targets[rest])
        assert scores[row] == pytest.approx(X[row] @ weights, abs=1e-4)


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(codec="cp1252")) | st.text())
def test_the_quick_reading_of_words_equals_the_plain_one(text):
    assert tokens(text) == re.findall(r"[^\W_]+", fold_accents(text).lower())


def test_words_are_placed_in_the_text_as_it_is():
    text = "L’œdème re\u0301nal, Größe"
    found = [(word, text[start:end]) for word, (start, end) in placed_tokens(text)]
    assert found == [("l", "L"), ("oedeme", "œdème"), ("renal", "re\u0301nal"), ("grosse", "Größe")]
