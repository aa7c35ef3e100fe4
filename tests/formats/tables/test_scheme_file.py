import io
from pathlib import Path

import pytest

from annotator.formats.tables.scheme_file import read_scheme
from classifier.codes.scheme import Scheme
from classifier.errors import InputError
from tests.shared import shared_file


def read(text, **options):
    return read_scheme(io.BytesIO(text.encode()), "scheme.csv", **options)


def listing(codes):
    return "code,title\n" + "".join(f"{code},Title\n" for code in codes.split())


@pytest.mark.parametrize(
    "header",
    [
        "Code,Description,Parent",
        "ICD-10 code,Long description,Parent code",
        "ICD10,Label,broader",
        "Diagnosis code,Diagnosis,parent_id",
        "CodeValue,CodeMeaning,ParentCode",
        "concept_code,concept_name,parent",
        "ID,Preferred term,Parent ID",
        "Codice,Descrizione,Codice padre",
        "Código CIE-10,Descripción del código,Código padre",
        "Code CIM,Libellé,Code père",
        "Schlüsselnummer,Bezeichnung,Übergeordneter Code",
    ],
)
def test_columns_are_known_by_their_usual_names(header):
    scheme, warnings = read(f"{header}\nA,Lungs,\nJ18,Pneumonia,A\n")
    assert scheme.to_rows()[1] == {"code": "J18", "title": "Pneumonia", "parent": "A"}
    assert warnings == []


def test_the_best_column_is_read_and_the_others_are_named():
    scheme, (warning,) = read("ID,Chapter title,Parent name,Description,Title,Code\n1,X,Y,Long,Short,J18\n")
    assert scheme.to_rows() == [{"code": "J18", "title": "Short", "parent": ""}]
    assert warning.endswith("not read: ID, Chapter title, Parent name, Description.")


def test_axes_are_known_in_other_languages():
    scheme, _ = read("Eje;Código;Término\nAnatomía;05;Pezón\nPatología;0311;Fibroadenoma\n")
    assert (scheme.title("anatomy", "05"), scheme.title("pathology", "0311")) == ("Pezón", "Fibroadenoma")


def test_whole_acr_codes_join_the_two_trees():
    scheme, (warning,) = read((Path(__file__).parents[1] / "cases/scheme-whole-acr-codes.csv").read_text())
    assert scheme.title("pathology", "0311") == "Fibroadenoma of nipple"
    assert scheme.title("pathology", "621") == "Pneumonia"
    assert scheme.title("anatomy", "6") == Scheme.acr().title("anatomy", "6") != ""
    assert "read as whole ACR codes" in warning


def test_a_list_may_mix_whole_codes_with_single_sides():
    own = Scheme.acr().with_title("anatomy", "452", "Ours")
    rows = "64,Lobe\n.3,Tumour\n6x.21,Infection\n61.21,Upper\n62.21,Lower\n01.3119,A\n02.3119,B\n"
    scheme, (warning,) = read(f"code,title\n{rows}", current=own)
    assert [scheme.title("anatomy", node) for node in ("64", "452")] == ["Lobe", "Ours"]
    titles = [scheme.title("pathology", node) for node in ("43", "621", "03119")]
    assert (titles, scheme.has("pathology", "03119")) == (["Tumour", "Infection", ""], True)
    assert "titles differ: 1." in warning


@pytest.mark.parametrize("codes", ["60.21 87.44", "05.311 60.21 other"])
def test_codes_that_could_be_either_raise_a_question(codes):
    with pytest.raises(InputError, match="Say which they are"):
        read(listing(codes))
    assert read(listing(codes), kind="tree")[0].axes == ("code",)


def test_the_answer_that_they_are_acr_codes_is_followed():
    assert read(listing("60.21"), kind="acr")[0].title("pathology", "621") == "Title"
    with pytest.raises(InputError, match=r'Row 3 .* "J18" is not an ACR code'):
        read(listing("60.21 J18"), kind="acr")


@pytest.mark.parametrize(
    ("codes", "warned"),
    [("786.50 789.00", True), ("87.4 87.44", True), ("786.50 V13.02", False), ("1 1.1 1.2", False)],
)
def test_other_numbers_make_one_tree_unasked(codes, warned):
    scheme, warnings = read(listing(codes))
    assert (scheme.nodes("code"), bool(warnings)) == (codes.split(), warned)


def test_a_real_icd_9_list_makes_one_tree_with_no_warning():
    scheme, warnings = read(shared_file("codes/cmc2007_scheme.csv").read_text())
    assert (scheme.path("code", "786.50"), warnings) == (["786", "786.5", "786.50"], [])
