import pytest
from core import date_utils


def test_describe():
    assert date_utils("describe", "2027-01-01") == {"date": "2027-01-01", "weekday": "Friday", "iso_week": 53}


@pytest.mark.parametrize(
    ("start", "days", "months", "end"),
    [
        ("2027-03-01", 30, 0, "2027-03-31"),
        ("2027-01-01", -1, 0, "2026-12-31"),
        ("2028-01-31", 0, 1, "2028-02-29"),
        ("2027-01-31", 0, -2, "2026-11-30"),
        ("2027-11-15", 1, 1, "2027-12-16"),
    ],
)
def test_add(start, days, months, end):
    assert date_utils("add", start, days, months)["date"] == end


def test_difference():
    assert date_utils("difference", "2028-03-01", until="2028-02-01")["days"] == -29
    assert date_utils("difference", "2028-03-01")["status"] == "need_user_input"


def test_illegal_input():
    assert date_utils("describe", "2027-02-29")["error"] == "INVALID_DATE"
    assert date_utils("add", "9999-12-31", days=1)["error"] == "INVALID_DATE"
    assert date_utils("multiply")["error"] == "UNKNOWN_OPERATION"
