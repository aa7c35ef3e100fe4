"""Opening link models: a file from anywhere, and the starter that ships with Radloom."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from classifier import modelfile
from classifier.document import CONCLUSION, FINDINGS, Document, Sentence
from classifier.errors import BadModelFile
from classifier.links import default_features
from classifier.links.default import DefaultModel
from classifier.links.model import KIND, LinkModel
from classifier.links.paper import PaperModel
from classifier.translation import gettext as _
from classifier.word_lists import installed

STARTER_FILE = files("classifier.links") / "data" / "starter.npz"

_READERS: dict[str, Callable[[Mapping[str, Any]], LinkModel]] = {
    "default": DefaultModel.from_parts,
    "paper": PaperModel.from_parts,
}
_TRIAL = Document(
    "Cyst. Mass. Cyst.", (Sentence(0, 5, FINDINGS), Sentence(6, 11, FINDINGS), Sentence(12, 17, CONCLUSION))
)


def load_model(data: bytes) -> LinkModel:
    """Open what `LinkModel.to_bytes` wrote. A damaged file fails here, not later under a reader."""
    header, arrays = modelfile.unpack(data)
    if header.get("kind") != KIND:
        raise BadModelFile(_("This model file is not for linking sentences. Choose a link model's file."))
    with modelfile.refusing_damage():
        model = _READERS[header["method"]]({**header, **arrays})
        (probabilities,) = model.probabilities([_TRIAL])
        modelfile.require(np.isfinite([model.threshold, *probabilities.values()]).all())
        model.has_seen(_TRIAL)
    return model


@cache
def starter_bytes() -> bytes:
    """The starter's file. Its weights suit any language, so it is given the lists of those added since."""
    shipped = STARTER_FILE.read_bytes()
    header, arrays = modelfile.unpack(shipped)
    starter = DefaultModel.from_parts({**header, **arrays})
    word_lists = starter.word_lists.with_new_languages(installed().only(default_features.TOPICS))
    if word_lists == starter.word_lists:
        return shipped
    widened = replace(starter, word_lists=word_lists)
    return modelfile.with_training_texts(widened.to_bytes(), modelfile.training_texts(shipped))


@cache
def starter_model() -> DefaultModel:
    """The model for a study that has no labels yet. It learned from model-labelled reports."""
    header, arrays = modelfile.unpack(starter_bytes())
    return DefaultModel.from_parts({**header, **arrays})
