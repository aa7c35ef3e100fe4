import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.document import LINKABLE
from classifier.errors import InputError
from classifier.text import (
    LABEL,
    LANGUAGES,
    SECTION_KINDS,
    normalise_header,
    paragraphs,
    read_document,
    split_report,
)
from tests.shared import known_records, shared_records


def spans(text, **options):
    return [(section, text[start:end]) for start, end, section in split_report(text, **options).sentences]


def test_the_hard_cases_split_as_expected_with_their_language_detected():
    for case in known_records("sections.jsonl"):
        document = read_document(case["text"])
        found = {
            name: [" ".join(document.sentence(index).split()) for index in indexes]
            for name, indexes in (("findings", document.findings), ("conclusion", document.conclusions))
        }
        assert (document.language, found) == (case["language"], case["expected"]), case["id"]


@pytest.mark.parametrize("case", known_records("layouts.jsonl"), ids=lambda case: case["id"])
def test_the_layouts_split_as_expected(case):
    document = read_document(case["text"])
    # A sentence is one stretch of the text, so a page number in its midst stays in it.
    found = {
        name: [" ".join(document.sentence(index).replace("Page 1 of 2", "").split()) for index in indexes]
        for name, indexes in (("findings", document.findings), ("conclusion", document.conclusions))
    }
    assert found == case["expected"]


def test_the_reference_sentences_come_out_the_same_from_text_alone():
    same = expected = found = 0
    for record in shared_records("links/reference.jsonl"):
        theirs = {(s["start"], s["end"], s["section"]) for s in record["sentences"]}
        ours = set(split_report(record["text"]).sentences)
        same, expected, found = same + len(theirs & ours), expected + len(theirs), found + len(ours)
    # The reference counts remarks on the technique and on earlier examinations as findings.
    assert same / expected > 0.98
    assert same / found > 0.98


def test_no_sentence_that_the_reference_links_is_left_out():
    for record in shared_records("links/reference.jsonl"):
        ours = split_report(record["text"]).sentences
        linked = {index for answer in record["annotations"] for link in answer["links"] for index in link}
        for sentence in (record["sentences"][index] for index in linked):
            assert any(start < sentence["end"] and sentence["start"] < end for start, end, _ in ours), record[
                "id"
            ]


def test_sections_say_where_their_header_ends():
    text = "CT CHEST\nTECHNIQUE: Axial.\nFINDINGS: Clear.\nPLAN: None.\nSigned by Reader One"
    found = [
        (s.kind, text[s.start : s.body], text[s.body : s.end].strip()) for s in split_report(text).sections
    ]
    assert found == [
        ("technique", "", "CT CHEST"),
        ("technique", "TECHNIQUE:", "Axial."),
        ("findings", "FINDINGS:", "Clear."),
        ("recommendation", "PLAN:", "None."),
        ("signature", "", "Signed by Reader One"),
    ]


def test_unknown_headers_are_listed_and_organ_labels_are_not():
    text = "FINDINGS:\nLEFT KIDNEY: Cyst.\nL4-5: Bulge.\nBottom line: Cyst.\nOUR VERDICT\nBenign."
    assert split_report(text).unknown_headers == ("bottom line", "our verdict")


def test_a_study_maps_its_own_headers():
    text = "FINDINGS: A cyst.\nBottom line: Cyst.\nOUR VERDICT\nBenign.\nBilling: 123"
    own = {"bottom line": "conclusion", "our verdict": "conclusion", "billing": "other"}
    assert spans(text, headers=own) == [
        ("findings", "A cyst."),
        ("conclusion", "Cyst."),
        ("conclusion", "Benign."),
    ]
    assert split_report(text, headers=own).unknown_headers == ()


def test_a_study_can_make_a_known_header_a_label():
    text = "IMPRESSION: Cyst.\nFollow-up: none needed."
    assert spans(text, headers={"follow up": LABEL})[1] == ("conclusion", "Follow-up: none needed.")
    assert len(spans(text)) == 1


def test_recommendations_can_be_made_linkable():
    text = "IMPRESSION: Mass.\nRECOMMENDATION: Biopsy.\nADDENDUM: Done."
    assert spans(text, also_linkable=["recommendation"]) == [
        ("conclusion", "Mass."),
        ("conclusion", "Biopsy."),
    ]


def test_headers_are_normalised():
    assert normalise_header("** Impresión(es)  DIAGNÓSTICA: **") == "impresion diagnostica"


def test_an_unknown_language_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r'"pt".*de, en, es, fr, it'):
        split_report("", "pt")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("FINDINGS: One. Two.\n\nThree.\nFour.\nIMPRESSION: 1. Five. Six. 2. Seven.", [0, 0, 1, 2, 3, 3, 4]),
        ("FINDINGS: There is a cyst in the\nliver.\nIt is small.\nSPLEEN: Normal.", [0, 0, 1]),
        ("", []),
    ],
)
def test_paragraphs_follow_lines_and_items_but_not_wrapping(text, expected):
    assert paragraphs(text, split_report(text).sentences) == expected


PIECES = [
    *[
        "FINDINGS",
        "Impression",
        "HISTORY",
        "Comparison",
        "ADDENDUM",
        "Befund",
        "Plan",
        "Original report",
        "Name",
    ],
    *[
        "CT CHEST",
        "LIVER",
        "BI-RADS 4a",
        "Signed by",
        "Dr",
        "cyst",
        "No mass",
        "the",
        "der 5",
        "Rippe",
        "e.g",
        "A",
    ],
    *[
        ":",
        ": ",
        ".",
        ". ",
        ".-",
        "?",
        ",",
        " ",
        "  ",
        "\n",
        "\n",
        "\r\n",
        "\n\n",
        "\t",
        "\x00",
        "\u2028",
        "\ufeff",
    ],
    *["1. ", "2)", "(", ")", "- ", "•", "**", "🔹", "é", "ß", "İ", "²", "½", "\x1c", "_", "x" * 40],
]
reports = st.one_of(st.lists(st.sampled_from(PIECES), max_size=60).map("".join), st.text(max_size=80))


@settings(derandomize=True, deadline=None, max_examples=600)
@given(reports, st.sampled_from([None, *LANGUAGES]))
def test_any_text_splits_into_ordered_spans_that_lose_nothing(text, language):
    split = split_report(text, language)
    for start, end, section in split.sentences:
        assert 0 <= start < end <= len(text)
        assert text[start:end] == text[start:end].strip()
        assert section in LINKABLE
        assert any(s.body <= start and end <= s.end and s.kind == section for s in split.sections)
    assert all(above.end <= below.start for above, below in pairwise(split.sentences))
    assert all(s.start <= s.body <= s.end and s.kind in SECTION_KINDS for s in split.sections)
    assert all(above.end <= below.start for above, below in pairwise(split.sections))
    covered = "".join(text[s.start : s.end] for s in split.sections)
    assert re.sub(r"\s", "", covered) == re.sub(r"\s", "", text)
    assert len(paragraphs(text, split.sentences)) == len(split.sentences)


@pytest.mark.parametrize("unit", [".", " ", "(", "1. ", "a:", "A\n", "Dr. ", "-", "Plan: x\n", "BI-RADS 2. "])
def test_long_repetitive_text_is_split_to_its_end(unit):
    text = "FINDINGS: " + unit * (20_000 // len(unit)) + "\n\nIMPRESSION: Normal."
    assert spans(text)[-1] == ("conclusion", "Normal.")
