import pytest

from classifier.agreement.consensus import code_dispute, link_dispute, majority_code, majority_links

A, B, C = (0, 3), (1, 3), (2, 3)


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([{A, B}, {A, C}, {B}], {A, B}),
        ([{A}, {B}, {C}], set()),
        ([{A}], {A}),
        ([set(), set()], set()),
        ([{A, B}, {A}], None),
        ([{A}, {A}, {A, B}, {B}], None),
        ([], None),
    ],
)
def test_majority_is_per_sentence_pair_and_a_tie_gives_none(answers, expected):
    assert majority_links(answers) == expected


@pytest.mark.parametrize(
    ("codes", "expected"),
    [("aab", "a"), ("a", "a"), ("ab", None), ("aabc", None), ("aabcd", None), ("", None)],
)
def test_a_code_needs_more_than_half(codes, expected):
    assert majority_code(list(codes)) == expected


def test_link_dispute_is_one_minus_f():
    assert link_dispute([{A, B}, {A}]) == pytest.approx(1 / 3)
    assert link_dispute([{A}, set()]) == link_dispute([{A}, {B}, {C}]) == 1
    assert link_dispute([set(), set()]) == link_dispute([{A}]) == 0


def test_codes_that_part_deeper_dispute_less():
    others = ["05.311", "05.312", "05.321", "04.321", "04.21", "45.311"]
    disputes = [code_dispute(["05.311", other]) for other in others]
    assert disputes == sorted(set(disputes))
    assert (disputes[0], disputes[-1]) == (0, 1)
