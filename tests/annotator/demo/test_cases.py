from collections import Counter

import pytest

from annotator.demo.cases import parse_case, read_cases
from classifier.checks.completeness import check_completeness
from classifier.codes.scheme import Scheme

HEAD = "X-1\ndate: 2024-01-01\nmodality: CT\ncode: 60.29 or 60.99\n\n"


def test_tags_become_links_and_leave_the_text():
    case = parse_case(HEAD + "FINDINGS: A cyst.{a} It is new.{a?} Clear lungs.\nIMPRESSION: Cyst.{A}")
    assert case.document.text == "FINDINGS: A cyst. It is new. Clear lungs.\nIMPRESSION: Cyst."
    assert (case.firm_links, case.arguable_links) == ({(0, 3)}, {(1, 3)})
    assert (case.code, case.other_codes) == ("60.29", ("60.99",))


def test_a_tag_in_the_wrong_section_is_refused():
    with pytest.raises(ValueError, match="X-1"):
        parse_case(HEAD + "FINDINGS: A cyst.{A}\nIMPRESSION: Cyst.{a}")


def test_the_reports_are_many_different_and_legally_coded():
    cases = read_cases()
    assert len({case.id for case in cases}) == len({case.document.text for case in cases}) == len(cases) >= 72
    assert min(Counter(case.date.year for case in cases).values()) > 20
    for case in cases:
        assert bool(case.firm_links) == bool(case.document.conclusions) == (case.flaw != "no conclusion")
        for code in filter(None, (case.code, case.miscoded, *case.other_codes)):
            Scheme.acr().check(code)


def test_the_completeness_check_finds_the_planted_flaws_and_no_other_serious_one():
    expected = {"": set(), "no conclusion": set(), "omission": {"critical"}}
    for case in read_cases():
        kinds = {note.kind for note in check_completeness(case.document, case.firm_links)}
        if case.id == "MG-13":
            kinds.remove("birads")  # What it leaves out does not fit its category either.
        assert kinds - {"positive", "minor"} == expected.get(case.flaw, {case.flaw}), case.id
