"""A stored model keeps its answers, whatever becomes of our word lists and of the starter."""

import hashlib
import json
import lzma
import re
from functools import cache

import numpy as np
import pytest

from annotator.demo.cases import read_cases
from classifier import codes, links, modelfile, word_lists
from classifier.codes.coder import fit_default
from classifier.errors import BadModelFile, InputError
from classifier.links.build_starter import fit_starter
from classifier.links.learner import LinkLearner
from classifier.text.cues import cues_of
from tests.classifier.links.simulation import document_of, simulate
from tests.classifier.model_answers import answers, documents_of
from tests.classifier.package_copy import ROOT, PackageCopy

pytestmark = pytest.mark.one_database

FIXTURES = ROOT / "tests/fixtures"
RECORDED = json.loads(lzma.decompress((FIXTURES / "model-answers-1/answers.json.xz").read_bytes()))
REPORTS = RECORDED["reports"]
DOCUMENTS = documents_of(REPORTS)
OLD_FILES = {
    file.stem: file.read_bytes()
    for folder in ("format-1", "model-answers-1")
    for file in sorted((FIXTURES / folder).glob("*.npz"))
}


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for name in expected:
        for number, (one, other) in enumerate(zip(found[name], expected[name], strict=True)):
            assert one == pytest.approx(other, abs=1e-4), f"{name}, report {number}"


def answers_here(models):
    return {name: _answers(name, data) for name, data in models.items()}


@cache
def _answers(name, data):
    return answers(name, data, DOCUMENTS)


@cache
def new_files():
    cases, scheme = read_cases()[:12], codes.Scheme.acr()
    documents = [case.document for case in cases]
    drawn, given = [case.firm_links for case in cases], [case.code for case in cases]
    models = {
        "links-default": LinkLearner().fit(documents, drawn).model_,
        "links-paper": links.train(documents, drawn, method="paper").model,
        "links-starter": fit_starter(documents, drawn),
        "codes-default": codes.fit(documents, given, scheme),
        "codes-cascade": fit_default(documents, given, scheme, np.arange(12), large=True),
        "codes-paper": codes.fit(documents, given, scheme, method="paper"),
        "codes-titles": codes.title_coder(scheme),
    }
    return {name: model.to_bytes() for name, model in models.items()}


@pytest.fixture
def gutted(tmp_path):
    """Every language has one wrong stop word and nothing else; the outline and the starter are other ones."""
    copy = PackageCopy(tmp_path)
    for file in copy.package.glob("languages/*/*.toml"):
        file.write_text('name = "Gutted"\nstop_words = "cyst"' if file.stem == "text" else "")
    outline = copy.package / "codes/outline.toml"
    outline.write_text(re.sub(r'= ".*"', '= "Left"', outline.read_text("utf-8")), "utf-8")
    (copy.package / "links/data/starter.npz").write_bytes(fit_starter(*simulate(4)).to_bytes())
    return copy


def test_the_words_of_format_1_are_never_edited():
    data = (ROOT / "classifier/format_1_words.json").read_bytes().replace(b"\r\n", b"\n")
    assert (
        hashlib.sha256(data).hexdigest() == "46192d8b9f80fe119f9612149753c7f07c414a490b02726ac1ee681f2bbc27b7"
    )


def test_format_1_answers_as_it_did_when_it_was_written():
    assert len(DOCUMENTS) >= 100 and len({document.language for document in DOCUMENTS}) == 5
    assert_same(answers_here(OLD_FILES), RECORDED["answers"])


def test_format_1_and_the_starter_need_none_of_the_installed_words(gutted):
    starter = {"links-starter": links.starter_bytes()}
    assert_same(gutted.answers(REPORTS, OLD_FILES | starter), RECORDED["answers"] | answers_here(starter))


def test_new_files_need_no_words_but_their_own(gutted):
    (gutted.package / "format_1_words.json").unlink()
    assert_same(gutted.answers(REPORTS, new_files()), answers_here(new_files()))


def test_an_old_file_keeps_its_words_when_it_is_written_again():
    rewritten = {
        "links-default": links.load_model(OLD_FILES["links-default"]).to_bytes(),
        "codes-default": codes.load_coder(OLD_FILES["codes-default"]).to_bytes(),
    }
    assert [modelfile.unpack(data)[0]["format"] for data in rewritten.values()] == [modelfile.FORMAT] * 2
    assert_same(answers_here(rewritten), {name: RECORDED["answers"][name] for name in rewritten})


def with_lists(name, change):
    header, arrays = modelfile.unpack(new_files()[name])
    change(header["word_lists"])
    return modelfile.pack(header["kind"], header, arrays)


@pytest.mark.parametrize(
    "name", ["links-default", "links-paper", "codes-default", "codes-paper", "codes-titles"]
)
def test_the_words_in_a_file_are_the_ones_that_count(name):
    emptied = with_lists(name, lambda lists: lists.update(common={}, languages={}))
    english = DOCUMENTS[:10]
    assert answers(name, emptied, english) != answers(name, new_files()[name], english)


def test_a_model_with_other_words_still_lets_the_starter_read_by_its_own():
    # With all the weight on the starter, the model's answers must be the starter's.
    no_words = word_lists.WordLists({}, {})
    learner = LinkLearner(word_lists=no_words, starter_worth=1e12, blend_strength=1e12).fit(*simulate(6))
    model = links.load_model(learner.model_.to_bytes())
    assert model.word_lists == no_words
    assert_same(
        answers_here({"links-starter": model.to_bytes()}),
        answers_here({"links-starter": links.starter_bytes()}),
    )


def test_a_language_that_nobody_knows_is_refused():
    with pytest.raises(InputError, match='"zz" is not known'):
        links.starter_model().links([document_of(["A cyst."], ["Cyst."], "zz")])


@pytest.mark.parametrize(
    ("name", "entries"),
    [
        ("stemmer", ["klingon"]),
        ("stop_words", "der"),
        ("stop_words", [1]),
        ("stop_words", [["der"]]),
        ("stop_words", ["\ud800"]),
        ("concepts.anatomy.heart", ["h" * 201]),
        ("sizes.between", ["11"]),
        ("sizes.between", ["b" * length + end for length in range(150) for end in "ab"]),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("model", ["links-default", "links-paper", "codes-default", "codes-paper"])
def test_a_damaged_list_is_refused_also_in_a_language_that_opening_does_not_try(model, name, entries):
    data = with_lists(model, lambda lists: lists["languages"]["de"].update({name: entries}))
    with pytest.raises(BadModelFile):
        answers(model, data, [])


def test_entries_are_never_read_as_regular_expressions():
    lists = word_lists.WordLists({"sizes.between": ["(a+)+b", "."], "spine.context": ["("]}, {})
    cues = cues_of(lists.common)
    assert cues.sizes("3 aab 4 mm, 5 z 6 mm, 7 (a+)+b 8 mm") == [4, 6, 7, 8]
    assert cues.levels("D2") == set()


def test_a_file_of_a_later_format_asks_for_an_upgrade():
    with pytest.raises(BadModelFile, match="newer Radloom"):
        links.load_model(modelfile.pack("links", {"format": modelfile.FORMAT + 1}, {}))
