import datetime

import pytest

from annotator.formats.dates import plain_date
from tests.formats.in_memory import as_csv, as_xlsx, read


def column(*dates, **options):
    return read("a.csv", as_csv([["date", "text"], *([date, "Clear."] for date in dates)]), **options)


@pytest.mark.parametrize(
    "spelling",
    [
        *("2024-03-21", "2024/3/21", "20240321", "20240321143005.25+0100", "2024-03-21T23:30:00-05:00"),
        *(
            "2024-03-21 14:30:05.123",
            "21/03/2024",
            "21.3.2024 14:30",
            "3/21/2024 2:30 PM",
            "03-21-24",
            "45372",
        ),
        *("21-MAR-24", "March 21st, 2024", "Thu, 21 Mar 2024 14:30:00 GMT", "21 de marzo de 2024"),
        *("21. März 2024", "21 mars 2024", "21 marzo 2024", "21MAR2024:14:30:00", "21032024"),
    ],
)
def test_usual_spellings(spelling):
    assert plain_date(spelling) == datetime.date(2024, 3, 21)


@pytest.mark.parametrize("spelling", ["March 2024", "2024", "31/02/2024", "1900-01-01", "soon"])
def test_nothing_is_filled_in_and_the_report_is_kept(spelling):
    result = column(spelling)
    assert (result.only.date, result.only.metadata) == (None, {"date_as_typed": spelling})
    assert result.warns("imported without a date")


@pytest.mark.parametrize(("telling", "month"), [("25/12/2024", 2), ("12/25/2024", 1)])
def test_one_date_at_the_end_of_the_column_settles_the_order(telling, month):
    records = column(*["01/02/2024"] * 3000, telling).records
    assert len(records) == 3001
    assert records[0].date.month == month


def test_the_order_is_found_in_a_workbook_and_in_jsonl():
    rows = [["date", "text"], ["01/02/2024", "a"], ["25/12/2024", "b"]]
    lines = "".join(f'{{"date": "{date}", "text": "{text}"}}\n' for date, text in rows[1:])
    for result in (read("a.xlsx", as_xlsx(rows)), read("a.jsonl", lines)):
        assert [str(record.date) for record in result.records] == ["2024-02-01", "2024-12-25"]


@pytest.mark.parametrize("dates", [("01/02/2024", "03/04/2024"), ("01/02/2024", "25/12/2024", "12/25/2024")])
def test_an_order_that_cannot_be_told_is_asked_for_before_any_report_is_given(dates):
    result = column("2024-05-06", *dates)
    assert result.records == []
    assert "--date-order" in result.refusal
    assert column(*dates, date_order="mdy").records[0].date == datetime.date(2024, 1, 2)
