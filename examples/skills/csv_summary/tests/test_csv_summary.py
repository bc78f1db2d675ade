from pathlib import Path

import pytest
from core import csv_summary

SALES = str(Path(__file__).with_name("sales.csv"))


@pytest.fixture
def summary(tmp_path):
    def summary(content, **options):
        (file := tmp_path / "data.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return csv_summary(str(file), **options)

    return summary


def test_numeric_columns_are_summarised():
    found = csv_summary(SALES)
    assert (found["rows"], list(found["columns"])) == (4, ["units", "price"])
    units = {"rows": 4, "non_null": 3, "missing": 1, "mean": 20, "median": 20, "min": 10, "max": 30}
    assert found["columns"]["units"] == units


def test_chosen_columns():
    assert list(csv_summary(SALES, ["price"])["columns"]) == ["price"]


def test_80_percent_is_enough_and_75_is_not(summary):
    assert summary("a\n1\n2\n3\n4\nx\n")["columns"]["a"]["missing"] == 1
    assert summary("a\n1\n2\n3\nx\n")["error"] == "NOT_NUMERIC"


def test_a_header_alone(summary):
    assert summary("a,b\n") == {"rows": 0, "columns": {}}


def test_as_a_spreadsheet_saves_it(summary):
    assert summary('\ufeff名称,数量\r\n"甲,乙",-1e2\r\n丙\r\n')["columns"]["数量"]["min"] == -100


@pytest.mark.parametrize(
    "content",
    [
        "item;price\na;1.5\nb;1000.5\nTotal;1002\n",
        "item, size;price\na, big;1,5\nb;1.000,5\n;\n",
        "\nitem\tprice\t\na\t1.5\t\nb\t1 000.5\t\n",
        "item;price\na;1,5 €\nb;1.000,5 €\n",
        'item,price\na,$1.5\nb,"$1,000.5"\n',
        "price\n1,5\n1000,5\n",
        "Sales report;\n\nitem;price\na;1,5\nb;1000,5\n",
        "item\tprice\r\na\t1.5\r\nb\t1000.5\r\n".encode("utf-16"),
        "sep=|\nitem|price\na|1,5\nb|1000,5\n",
        'item,price\na;b,1.5\nb,"1,000.5"\n',
    ],
)
def test_other_separators_and_decimal_marks(summary, content):
    found = summary(content)
    assert (found["rows"], list(found["columns"]), found["columns"]["price"]["mean"]) == (2, ["price"], 501)


def test_currencies_are_not_added_up(summary):
    assert summary("a;b\nx;1 €\ny;$2\n")["error"] == "MIXED_UNITS"


def test_thousands_or_a_fraction(summary):
    assert summary("a;b\nx;1.234\n")["error"] == "AMBIGUOUS_NUMBERS"
    assert [summary("a;b\nx;1.234\n", decimal=mark)["columns"]["b"]["max"] for mark in ".,"] == [1.234, 1234]


@pytest.mark.parametrize("content", ["", "a,a\n1,2\n", "a\nx,2\ny,3\n", "a,b\n1,2,3\n", 'a\n"1', b"a\n\xff\n"])
def test_bad_files(summary, content):
    assert summary(content)["error"] == "INVALID_CSV"


def test_bad_arguments():
    assert csv_summary("no-such.csv")["error"] == "FILE_NOT_FOUND"
    assert csv_summary(SALES, ["cost"])["error"] == "UNKNOWN_COLUMN"
    assert csv_summary(SALES, ["region"])["error"] == "NOT_NUMERIC"
