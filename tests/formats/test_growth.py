"""Files whose reading once grew by the square of their size."""

import io

import pytest

from annotator.formats.tables.scheme_file import scheme_reading
from tests.benchmarks.growth.files import FILES
from tests.formats.in_memory import read
from tests.work import growth


def test_a_wide_row_of_a_word_table_costs_in_proportion():
    (file,) = [file for file in FILES if file.file_name == "table-cells.docx"]
    assert growth(lambda cells: file.prepared(cells)(), 250) < 5


def test_joined_rows_keep_each_answer_once_at_a_cost_in_proportion():
    def join(rows):
        table = "id,text,annotator,code\n" + "".join(f"r,Cyst.,a{n // 2},05.31\n" for n in range(2 * rows))
        assert len(read("a.csv", table, repeats="join").only.annotations) == rows

    assert growth(join, 150) < 4.5


def test_a_wrapped_title_does_not_take_lines_without_end():
    lines = [f"K{n}Z Cyst" for n in range(200)] + ["    with thin septa"] * 300
    reading = scheme_reading(io.BytesIO("\n".join(lines).encode()), "a.txt")
    assert 1000 < len(reading.scheme.title("code", "K199Z")) < 1020
    assert reading.unread


@pytest.mark.parametrize(
    ("selector", "element", "usual", "too_many"),
    [(".x ~ p ~ p ~ p", "<p>Cyst.</p>", 30, 1000), (".x" + " div" * 9, "<div>Cyst.", 15, 100)],
)
def test_a_selector_whose_search_would_never_end_is_refused(selector, element, usual, too_many):
    page = f"<html><style>{selector} {{display: none}}</style><body>"
    assert read("a.html", page + element * usual).only.text.count("Cyst.") == usual
    assert "far more parts or levels" in read("a.html", page + element * too_many).refusal
