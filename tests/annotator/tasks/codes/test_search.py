"""The coding page's search, once a macro-area has been chosen."""

import pytest

from annotator.tasks.codes.search import find_codes
from classifier.codes import Scheme
from classifier.word_lists import installed


def pathologies(query, area):
    found = dict(find_codes(Scheme.acr(), installed(), query, area, []).found)
    return [option.node for option in found["pathology"]]


@pytest.mark.parametrize(("query", "node"), [("stone", "8811"), ("infarct", "1781"), ("embolism", "6721")])
def test_not_classified_does_not_hide_the_node_of_another_area(query, node):
    found = pathologies(query, "7")
    assert found[0] == "799" and node in found


def test_an_area_that_has_the_finding_lists_only_its_own():
    assert {node[0] for node in pathologies("cyst", "7")} == {"7"}
