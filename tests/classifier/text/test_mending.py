import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.document import Section, Sentence
from classifier.errors import InputError
from classifier.text import mending, split_report
from classifier.text.mending import Move, Piece
from tests.work import growth

TEXT = "EXAM: CT.\nFINDINGS:\nLiver:\n- Cyst and stone\n- No mass\nIMPRESSION: 1. Cyst. 2. Stone.\nPLAN: Wait. Rescan."
SPLIT = split_report(TEXT)
PIECES = mending.pieces_of(TEXT, SPLIT.sentences, SPLIT.sections, "en")


def shown(pieces):
    return [(TEXT[start:end], kind) for start, end, kind in pieces]


def move_to(pieces):
    return Move(TEXT, SPLIT.sentences, mending.split_of(TEXT, pieces)[0])


def test_all_but_the_list_markers_is_in_some_piece():
    assert [text for text, _ in shown(PIECES)] == [
        *["EXAM:", "CT.", "FINDINGS:", "Liver:", "Cyst and stone", "No mass"],
        *["IMPRESSION:", "Cyst.", "Stone.", "PLAN:", "Wait.", "Rescan."],
    ]
    assert mending.split_of(TEXT, PIECES)[0] == list(SPLIT.sentences)


def test_a_cut_undoes_a_merge_and_leaves_the_marker_out():
    merged = mending.merge(PIECES, TEXT.index("Stone"))
    assert ("Cyst. 2. Stone.", "conclusion") in shown(merged)
    assert mending.cut(TEXT, merged, TEXT.index("2."), "en") == PIECES


def test_a_whole_section_changes_kind_and_keeps_its_header():
    pieces = mending.set_kind(PIECES, TEXT.index("PLAN"), "conclusion", whole_section=True)
    assert shown(pieces)[-3:] == [("PLAN:", "header"), ("Wait.", "conclusion"), ("Rescan.", "conclusion")]


def test_a_lost_space_can_be_cut_at_but_a_decimal_point_cannot():
    text = "A 1.5 cm cyst.no mass"
    assert [text[at:][:3] for at in mending.cut_points(text, Piece(0, len(text), "findings"))] == [
        "1.5", "cm ", "cys", "no ", "mas",
    ]  # fmt: skip


def test_a_link_goes_to_both_halves_of_a_cut_sentence():
    move = move_to(mending.cut(TEXT, PIECES, TEXT.index("and stone"), "en"))
    assert move.pairs_changed
    assert move.links([(0, 2), (1, 3)]) == {(0, 3), (1, 3), (2, 4)}


def test_a_link_is_dropped_when_its_finding_becomes_a_conclusion():
    move = move_to(mending.set_kind(PIECES, TEXT.index("No mass"), "conclusion"))
    assert move.pairs_changed
    assert move.links([(0, 2), (1, 3)]) == {(0, 2)}


def test_calling_a_finding_history_changes_no_pair():
    assert not move_to(mending.set_kind(PIECES, TEXT.index("No mass"), "history")).pairs_changed


@pytest.mark.parametrize(
    "pieces", [[(0, 999, "other")], [(0, 5, "other"), (4, 8, "other")], [(0, 5, "nonsense")]]
)
def test_pieces_that_do_not_fit_are_refused(pieces):
    with pytest.raises(InputError):
        mending.check_pieces(TEXT, [Piece(*piece) for piece in pieces])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.tuples(st.sampled_from(["cut", "merge", *mending.PIECE_KINDS]), st.integers(0, len(TEXT))))
)
def test_any_steps_leave_a_sound_split_and_legal_links(steps):
    pieces = PIECES
    for step, at in steps:
        start = pieces[at % len(pieces)].start
        if step == "cut":
            pieces = mending.cut(TEXT, pieces, at, "en")
        else:
            pieces = (
                mending.merge(pieces, start) if step == "merge" else mending.set_kind(pieces, start, step)
            )
    mending.check_pieces(TEXT, pieces)
    sentences, sections = mending.split_of(TEXT, pieces)
    assert "".join(TEXT[section.start : section.end] for section in sections) == TEXT
    for finding, conclusion in move_to(pieces).links([(0, 2), (1, 3)]):
        assert sentences[finding].section != "conclusion" == sentences[conclusion].section


def test_pieces_and_moves_cost_in_proportion_to_the_sentences_and_sections():
    def mend(size):
        text = "A: Cyst. " * size
        sentences = [Sentence(at + 3, at + 8, "findings") for at in range(0, len(text), 9)]
        sections = [_Watched(at, at + 2, at + 9, "findings") for at in range(0, len(text), 9)]
        assert len(mending.pieces_of(text, sentences, sections, "en")) == 2 * size
        assert Move(text, sentences, sentences).sentences([size - 1]) == [size - 1]

    assert growth(mend, 100) < 6


class _Watched(Section):
    """Looking at it counts as a call."""

    end = property(lambda section: section[2])
