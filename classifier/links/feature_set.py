"""What a default model reads reports by."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from classifier.document import Document
from classifier.links.instances import Description, Instances
from classifier.word_lists import WordLists


class FeatureSet(NamedTuple):
    """A model file names its `columns`, and is read by the set that has just those."""

    columns: list[str]
    topics: tuple[str, ...]
    """The word lists that the features rest on."""
    describe: Callable[[Document, WordLists], Description]
    context: Callable[[Instances, np.ndarray], np.ndarray]
    """The second pass's further columns, from the first pass's margins."""
