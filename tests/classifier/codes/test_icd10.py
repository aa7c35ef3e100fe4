import json
import pickle

import pytest

from classifier.codes import Scheme, icd10
from classifier.errors import InputError

ICD = Scheme.icd10()


def test_a_code_lies_under_its_category_block_and_chapter():
    assert ICD.is_icd10 and not ICD.is_acr and ICD.axes == ("code",)
    assert ICD.path("code", "K35.80") == ["K00-K95", "K35-K38", "K35", "K35.8", "K35.80"]
    assert ICD.path("code", "C50") == ["C00-D49", "C50-C50", "C50"]
    assert ICD.title("code", "K35-K38") == "Diseases of appendix"
    assert len(ICD.children("code")) == 22


def test_the_list_is_the_packages():
    import simple_icd_10_cm as package

    categories = {code for code in package.get_all_codes() if package.is_category(code)}
    assert {node for node in ICD.nodes("code") if len(node) == 3} == categories
    assert all(len(ICD.path("code", code)) == ICD.least_depth("code") for code in categories)
    assert ICD.title("code", "S72.001") == package.get_description("S72.001")


@pytest.mark.parametrize(
    ("typed", "code", "others"),
    [
        ("k358", "K35.8", ()),
        ("K35", "K35", ()),
        ("K35.-", "K35", ()),
        ("K35,8", "K35.8", ()),
        ("G01*", "G01", ()),
        ("S72001A", "S72.001A", ()),
        ("r10.9, K760; n20", "R10.9", ("K76.0", "N20")),
        ("I26.9 J90", "I26.9", ("J90",)),
        ("['I26.9', 'J90']", "I26.9", ("J90",)),
        ("S22.0 Fracture of T12; J90 Effusion", "S22.0", ("J90",)),
    ],
)
def test_codes_are_read_as_they_are_typed(typed, code, others):
    read = ICD.read(typed)
    assert (read.code, read.others, read.problem) == (code, others, "")


@pytest.mark.parametrize("typed", ["K35-K38", "appendicitis", "60.21", "K3", "K35.12345"])
def test_what_is_no_code_is_refused(typed):
    assert typed in ICD.read(typed).problem
    assert not ICD.is_legal("code", typed)
    with pytest.raises(InputError):
        ICD.check(typed)


def test_a_code_of_another_edition_is_kept_under_the_nearest_listed_one():
    assert ICD.check("i64") == "I64"
    assert ICD.path("code", "I64") == ["I00-I99", "I60-I69", "I64"]
    assert ICD.path("code", "I84.1")[-2:] == ["I84", "I84.1"]
    assert ICD.path("code", "S72.001A")[-2:] == ["S72.001", "S72.001A"]
    grown = ICD.with_codes(["I64"])
    assert "I64" in grown.children("code", "I60-I69")
    assert not grown.without([("code", "I64")]).has("code", "I64")


def test_a_stored_scheme_is_small_and_keeps_its_codes_when_the_list_changes(monkeypatch):
    scheme = ICD.with_codes(["K35.80", "I64"]).with_title("code", "J90", "Erguss")
    stored = json.dumps(scheme.to_json())
    assert len(stored) < 1500 and len(pickle.dumps(scheme)) < 1500
    tree = {node: entry for node, entry in icd10.listing().tree.items() if not node.startswith("K3")}
    monkeypatch.setattr(icd10, "listing", lambda: icd10.Listing(tree, {}))
    opened = Scheme.from_json(json.loads(stored))
    assert opened.is_icd10 and opened.has("code", "N20.0")
    assert opened.path("code", "K35.80") == scheme.path("code", "K35.80")
    assert opened.title("code", "K35.80") == "Unspecified acute appendicitis"
    assert opened.title("code", "J90") == "Erguss"
