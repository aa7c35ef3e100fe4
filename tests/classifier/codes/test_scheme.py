import csv
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.codes.scheme import Scheme, TypedCode, too_short
from classifier.errors import InputError
from classifier.text import LANGUAGES
from tests.shared import shared_file
from tests.work import growth

ACR = Scheme.acr()


def rows_of(name):
    with shared_file(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def tree(*rows):
    return Scheme.from_rows(dict(zip(("code", "title", "parent"), row, strict=False)) for row in rows)


def test_a_pathology_lives_under_the_macro_area_of_its_anatomy():
    assert ACR.parts("05.311") == {"anatomy": "05", "pathology": "0311"}
    assert ACR.join({"anatomy": "05", "pathology": "0311"}) == "05.311"
    assert ACR.path("pathology", "0311") == ["0", "03", "031", "0311"]
    with pytest.raises(InputError, match="different macro-areas"):
        ACR.join({"anatomy": "05", "pathology": "4311"})


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("05.311", TypedCode("05.311")),
        ("471.3310", TypedCode("471.3310")),
        ("8.9", TypedCode("80.99", repaired=True)),
        ("4.41", TypedCode("40.41", repaired=True)),
        ("60.1", TypedCode("60.11", repaired=True)),
        ("60.3", TypedCode("60.39", repaired=True)),
        ("60. 771", TypedCode("60.771")),
        ("\u00a0６０．７７１ ", TypedCode("60.771")),
        ("4,414", TypedCode("40.414", repaired=True)),
        ("44,41; 45,42", TypedCode("44.41", others=("45.42",))),
        ("60.2324 et 60.3122", TypedCode("60.2324", others=("60.3122",))),
        ("6.11,66.76,60.782", TypedCode("60.11", repaired=True, others=("66.76", "60.782"))),
        ("337.74, 415.74, 45.7", TypedCode("337.74", others=("415.74", "45.7"))),
        ("118.3310, 118.3452,", TypedCode("118.3310", others=("118.3452",))),
        ("60.21 .341", TypedCode("60.21", others=(".341",))),
        ("  ", TypedCode()),
    ],
)
def test_codes_are_read_as_people_type_them(typed, expected):
    assert ACR.read(typed) == expected


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("-1.-1", "unknown"),
        ("7.-1", "unknown"),
        ("-1.3", "unknown"),
        ("331.", "no pathology part"),
        ("331., 44.41", "no pathology part"),
        ("2313", "no pathology part"),
        (".341", "no anatomy part"),
        ("R91.1", "not an ACR code"),
        ("12.03.2024", "not an ACR code"),
        ("٠٥.٣١١", "not an ACR code"),
        ("45.310000000000002", "more pathology digits"),
        (",", "no code"),
    ],
)
def test_an_unreadable_code_is_reported_with_its_cause(typed, cause):
    assert ACR.read(typed).code is None
    assert cause in ACR.read(typed).problem


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("0123456789.,;- et\n", max_size=14) | st.text(max_size=8))
def test_any_cell_gives_a_legal_code_or_a_reason(typed):
    for scheme in (ACR, tree(("1", "One"))):
        read = scheme.read(typed)
        if read.code is None:
            assert read.problem or not typed.strip()
        else:
            assert scheme.check(read.code) == read.code


def test_medpix_has_41_legal_591_short_and_39_unknown_codes():
    read = [ACR.read(row["code"]) for row in rows_of("codes/medpix.csv")]
    assert sum(r.code is not None and not r.repaired for r in read) == 41
    assert sum(r.repaired for r in read) == 591
    assert sum("unknown" in r.problem for r in read) == 39


def test_only_two_of_casimages_typed_cells_lack_a_principal_code():
    cells = [row["code"] for row in rows_of("codes/casimage_as_typed.csv")]
    assert {cell for cell in cells if ACR.read(cell).code is None} == {"2313", "331."}


def test_check_accepts_an_unlisted_code_and_never_repairs():
    assert ACR.check(" 4524.4852") == "4524.4852"
    with pytest.raises(InputError, match="two digits on each side"):
        ACR.check("8.9")


def test_four_words_are_too_few():
    assert too_short("Esame non eseguito oggi - .")
    assert not too_short("Esame non eseguito per claustrofobia")


def test_the_outline_is_unofficial_and_leaves_unknown_digits_untitled():
    assert not ACR.official
    assert ACR.title("pathology", "441") == "Fracture"
    assert ACR.title("pathology", "07") == ACR.title("anatomy", "62") == ""
    assert all(ACR.keywords("anatomy", "45", language) for language in LANGUAGES)


def test_the_tree_grows_from_data_without_changing_the_original():
    grown = ACR.with_codes(["7631.4852"]).with_title("anatomy", "763", " Bile  ducts ")
    assert grown.children("anatomy", "763") == ["7631"]
    assert Scheme.from_json(json.loads(json.dumps(grown.to_json()))).title("anatomy", "763") == "Bile ducts"
    assert ACR.children("anatomy", "76") == ["762"]


@pytest.mark.parametrize(
    ("axis", "query", "within", "first"),
    [
        ("anatomy", "45", None, "45"),
        ("anatomy", "EPAULE", None, "41"),
        ("anatomy", "ginocc", None, "45"),
        ("pathology", "0311", None, "0311"),
        ("pathology", "05.311", None, "0311"),
        ("pathology", "41", "3", "341"),
        ("pathology", ".41", "4", "441"),
        ("pathology", "spine fracture", None, "341"),
    ],
)
def test_search_finds_digits_and_words(axis, query, within, first):
    assert ACR.search(axis, query, 5, within=within)[0] == first


def test_a_sites_own_index_replaces_the_outline_and_shares_area_titles():
    own = Scheme.from_rows(
        [
            {"Axis": "Anatomy", "Code": "0", "Title": "Seno"},
            {"Axis": "pathology", "Code": "0.311", "Title": "F"},
        ]
    )
    assert own.is_acr and own.official
    assert own.nodes("pathology") == ["0", "03", "031", "0311"]
    assert own.title("pathology", "0") == "Seno"
    assert Scheme.from_rows(own.to_rows()).to_json() == own.to_json()


def test_a_plain_tree_follows_parents_or_else_prefixes_and_repairs_nothing():
    assert tree(("b", "", "a"), ("a", "", "")).path("code", "b") == ["a", "b"]
    icd = tree(("786", "Symptoms"), ("786.2", "Cough"), ("V13", ""), ("left, upper", ""))
    assert icd.axes == ("code",)
    assert icd.path("code", "786.21") == ["786", "786.2", "786.21"]
    assert icd.read("786.2; 486") == TypedCode("786.2", others=("486",))
    assert icd.read("left, upper") == TypedCode("left, upper")
    assert icd.check("v13") == "V13"


def test_the_cmc_scheme_is_one_tree():
    assert Scheme.from_rows(rows_of("codes/cmc2007_scheme.csv")).path("code", "277.00") == [
        "277",
        "277.0",
        "277.00",
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "no codes"),
        ([{"id": "1"}], "no column named code"),
        ([{"code": "1"}, {"code": "", "title": "x"}], "Row 3.*empty"),
        ([{"code": "1", "title": "a"}, {"code": "1", "title": "b"}], "Row 3.*also in row 2"),
        ([{"code": "1", "parent": "9"}], "no row of its own"),
        ([{"code": "1", "parent": "2"}, {"code": "2", "parent": "1"}], "its own ancestor"),
        ([{"code": "05", "axis": "anatomy"}, {"code": "06", "axis": ""}], "Row 3.*anatomy or pathology"),
        ([{"code": ".311", "axis": "pathology"}], "macro-area digit"),
    ],
)
def test_a_faulty_scheme_names_the_row_and_the_cause(rows, message):
    with pytest.raises(InputError, match=message):
        Scheme.from_rows(rows)


def chain(levels):
    return [(f"n{level}", "Step", f"n{level - 1}" if level else "") for level in range(levels)]


@pytest.mark.parametrize("order", [list, reversed])
def test_a_scheme_can_have_a_hundred_levels(order):
    assert len(tree(*order(chain(100))).path("code", "n99")) == 100
    with pytest.raises(InputError, match='"n100" is on level 101, and a scheme can have 100'):
        tree(*order(chain(3000)))


def test_a_chain_of_parents_is_read_in_proportion_to_its_length():
    assert growth(lambda levels: tree(*chain(levels)), 25) < 4.2


def test_a_deeper_scheme_that_is_stored_opens_and_is_worked_on_in_proportion():
    def work(levels):
        rows = [[code, parent or None, title] for code, title, parent in chain(levels)]
        scheme = Scheme.from_json({"official": True, "axes": {"code": rows}})
        codes = scheme.nodes("code")
        assert (
            scheme.with_codes(codes).with_titles({("code", code): "" for code in codes}).nodes("code")
            == codes
        )
        assert scheme.search("code", "n0") == ["n0"]

    assert growth(work, 200) < 4.5
