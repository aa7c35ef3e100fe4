"""A model file, however it is damaged, is either refused in plain words or works on real reports."""

import copy
import io
import json
import zipfile
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from classifier import codes, links, modelfile
from classifier.codes.learner import CodeLearner
from classifier.errors import BadModelFile
from classifier.links.learner import LinkLearner
from classifier.word_lists import WordLists
from tests.classifier import memory
from tests.classifier.codes.invented import coded_documents
from tests.classifier.links.simulation import simulate

FIXTURES = Path(__file__).parents[1] / "fixtures/format-1"
DOCUMENTS, CODES = coded_documents(12)
TREE = codes.Scheme.from_rows({"code": code, "title": ""} for code in ("4", "45", "44", "6", "8"))
FEW_WORDS = WordLists(
    {"concepts.anatomy.lung": ["lung*"], "sizes.between": ["by"]},
    {"en": {"stemmer": ["english"], "negation.before": ["no"], "outline.area.6": ["lung"]}},
)


def sound_file(name):
    if name == "codes-cascade":
        learner = CodeLearner(most_for_ridge=0, word_lists=FEW_WORDS)
        return learner.fit(*coded_documents(48), codes.Scheme.acr()).model_.to_bytes()
    if name == "codes-tree":
        learner = CodeLearner(word_lists=FEW_WORDS)
        return learner.fit(DOCUMENTS, [code[:2] for code in CODES], TREE).model_.to_bytes()
    if name == "links-format-2":
        starter = (
            LinkLearner(starter=False, basis_size=4, word_lists=WordLists({}, {})).fit(*simulate(3)).model_
        )
        return (
            LinkLearner(starter=starter, basis_size=4, word_lists=FEW_WORDS)
            .fit(*simulate(3))
            .model_.to_bytes()
        )
    return (FIXTURES / f"{name}.npz").read_bytes()


def load(name, data):
    model = links.load_model(data) if name.startswith("links") else codes.load_coder(data)
    modelfile.training_texts(data)
    return model


def use(model):
    """All that pages ask of a model. The answers must be fit to store."""
    if isinstance(model, codes.Model):
        suggestions = model.suggest(DOCUMENTS)
        answers = [each.to_json() for each in suggestions]
        answers += [found.tolist() for found in model.probabilities(DOCUMENTS).values()]
        model.evidence(DOCUMENTS[0], suggestions[0].code)
        for axis, node in model.scheme.parts(suggestions[0].code).items():
            ", ".join(model.typical_words(axis, node))
    else:
        answers = [list(each.values()) for each in model.probabilities(DOCUMENTS)]
        model.has_seen(DOCUMENTS[0])
    json.dumps(answers, allow_nan=False)


def changed_arrays(array):
    yield from (array[:-1], array[..., None], array.astype(str), np.zeros_like(array))
    for value in (np.nan, 1e300) if array.dtype.kind == "f" else (-1, 2**31 - 1):
        for place in (array.size // 2, -1) if array.size else ():
            changed = array.astype(type(value))
            changed.flat[place] = value
            yield changed


def changed_values(value):
    """Copies of a JSON value, each wrong in one place."""
    yield from (None, "9", float("nan"), [[]])
    if isinstance(value, dict | list):
        for key in (list(value) if isinstance(value, dict) else range(len(value))[-2:])[:16]:
            for changed in changed_values(value[key]):
                whole = copy.copy(value)
                whole[key] = changed
                yield whole


def damaged_parts(data):
    """A kind, a header and arrays, wrong in one place."""
    header, arrays = modelfile.unpack(data)
    for name, array in arrays.items():
        for changed in changed_arrays(array):
            yield header["kind"], header, arrays | {name: changed}
    for changed in changed_values(header):
        if isinstance(changed, dict):
            yield header["kind"], changed, arrays


def load_and_use(name, data):
    use(load(name, data))


def count_refusals(name, sound, step=1):
    refused = 0
    for parts in islice(damaged_parts(sound), 0, None, step):
        data = modelfile.pack(*parts)
        try:
            model = load(name, data)
        except BadModelFile:
            refused += 1
        else:
            use(model)
    return refused


@pytest.mark.parametrize(
    "name",
    [
        "links-default",
        "links-paper",
        "links-format-2",
        "codes-default",
        "codes-paper",
        "codes-cascade",
        "codes-tree",
    ],
)
def test_a_file_with_a_changed_part_is_refused_or_works(name, in_full):
    if in_full:
        refused, peak = memory.peak(load_and_use, count_refusals, name, sound_file(name))
        assert refused > 50 and peak < 150 << 20
    else:
        assert count_refusals(name, sound_file(name), step=7) > 7


def test_a_flipped_bit_is_refused_or_changes_nothing():
    data = modelfile.with_training_texts(modelfile.pack("links", {}, {"weights": np.arange(3)}), ["ab"])

    def read(data):
        header, arrays = modelfile.unpack(data)
        return header, arrays["weights"].tolist(), modelfile.training_texts(data)

    for place in range(len(data)):
        for bit in range(8):
            try:
                found = read(data[:place] + bytes([data[place] ^ 1 << bit]) + data[place + 1 :])
            except BadModelFile:
                continue
            assert found == read(data)


def test_a_scheme_that_loops_is_refused():
    header, arrays = modelfile.unpack(sound_file("codes-tree"))
    header["scheme"]["axes"]["code"][0][1] = "45"
    with pytest.raises(BadModelFile):
        codes.load_coder(modelfile.pack(header["kind"], header, arrays))


@pytest.mark.parametrize("member", ["header", "platt", "trained_on"])
def test_a_small_file_that_unpacks_to_much_is_refused_unread(member):
    buffer = io.BytesIO()
    archive = zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open(f"{member}.npy", "w") as file:
        np.lib.format.write_array(file, np.zeros(200 << 20, np.uint8))

    def refuse():
        with pytest.raises(BadModelFile, match="unpacks to"):
            links.load_model(buffer.getvalue())

    _, peak = memory.traced_peak(refuse)
    assert peak < 10 << 20
