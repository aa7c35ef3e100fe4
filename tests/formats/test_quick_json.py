import json

import numpy as np
import pytest

from annotator.formats.quick_json import as_json
from classifier.document import Sentence


@pytest.mark.parametrize(
    "value",
    [(Sentence(0, 5, "findings"),), {"Città": "Forlì"}, [np.float64(0.25), None], "\ud800", {1: 2**70}],
)
def test_it_writes_what_the_standard_library_does(value):
    assert as_json(value) == json.dumps(value, separators=(",", ":"))


def test_a_number_that_is_none_is_left_for_the_database_to_refuse():
    assert as_json([float("nan")]) == "[NaN]"
