import csv
import math
import re
from array import array
from itertools import islice
from pathlib import Path
from statistics import median
from unicodedata import normalize

NUMERIC_PERCENT = 80
EMPTY = {"", "na", "n/a", "nan", "null", "none"}
TOTALS = {"total", "totals", "grand total", "subtotal", "合计", "总计"}
SEPARATORS = "\t;|,"  # The comma loses a tie, since it is also found in names and numbers.
NUMBER = re.compile(r"[-+]?(([1-9]\d{0,2}([, ']\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
# For each decimal mark, what turns a number into the form that NUMBER matches.
SPELLINGS = {".": str.maketrans("−", "-"), ",": str.maketrans("−,.", "-.,")}


def csv_summary(path: str, columns: list[str] | None = None, decimal: str | None = None) -> dict:
    try:
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            separator = _separator(file)
            rows = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
            header = next(filter(None, map(_cells, rows)), [])
            if not header or len(set(header)) < len(header):
                return {"error": "INVALID_CSV", "message": f"{path} needs a header row of distinct names."}
            if unknown := [name for name in columns or () if name not in header]:
                return {"error": "UNKNOWN_COLUMN", "message": f'There is no "{unknown[0]}" among {", ".join(header)}.'}
            count, numeric = _numeric_columns(header, rows, decimal or ".,")
    except OSError as error:
        return {"error": "FILE_NOT_FOUND", "message": f"{path} cannot be read: {error.strerror}."}
    except UnicodeError:
        return {"error": "INVALID_CSV", "message": f"{path} is not in UTF-8. Save it as CSV UTF-8."}
    except (csv.Error, ValueError) as error:
        return {"error": "INVALID_CSV", "message": f"{path} is not a CSV file: {error}."}

    summaries = {}
    for name in columns or numeric:
        if name not in numeric:
            return {"error": "NOT_NUMERIC", "message": f'Under {NUMERIC_PERCENT}% of "{name}" is numbers.'}
        values, *others = numeric[name]
        # Where commas separate the cells, a point is the decimal mark.
        if separator != "," and any(other != values for other in others):
            message = f'In "{name}", the points or commas could mark thousands or fractions.'
            return {"error": "AMBIGUOUS_NUMBERS", "message": message, "suggestion": 'Give "decimal" as "." or ",".'}
        summaries[name] = _summary(values, count)
    return {"rows": count, "columns": summaries}


def _separator(file):
    """The one that Excel's "sep=;" line names, or else the one that splits the most of the first rows."""
    if named := re.fullmatch(r"sep=(.)\s*", file.readline()):
        return named[1]
    file.seek(0)
    lines = list(islice(file, 50))
    file.seek(0)
    split = {each: sum(len(row) > 1 for row in csv.reader(lines, delimiter=each)) for each in SEPARATORS}
    return max(split, key=split.get) if any(split.values()) else ","


def _cells(row):
    """Without the empty ones at the end, which spreadsheets add."""
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _numeric_columns(header, rows, marks):
    """For each such column, its values by each decimal mark that reads the most of them."""
    numbers, filled, count = [{mark: array("d") for mark in marks} for _ in header], [0] * len(header), 0
    for row in map(_cells, rows):
        if row and row[0].lower().rstrip(":") in TOTALS:
            continue
        # In a file of one column, a blank line is a missing value.
        count += bool(row) or len(header) == 1
        if len(row) > len(header):
            raise ValueError(f"line {rows.line_num} has more cells than the header, which must be the first row")
        for index, cell in enumerate(row):
            if cell.lower() not in EMPTY:
                filled[index] += 1
                for mark, values in numbers[index].items():
                    if (number := _number(cell, mark)) is not None:
                        values.append(number)
    numeric = {}
    for name, readings, total in zip(header, numbers, filled, strict=True):
        if (most := max(map(len, readings.values()))) and 100 * most >= NUMERIC_PERCENT * total:
            numeric[name] = [values for values in readings.values() if len(values) == most]
    return count, numeric


def _number(cell, mark):
    text = normalize("NFKC", cell).translate(SPELLINGS[mark])
    number = float(re.sub("[, ']", "", text)) if NUMBER.fullmatch(text) else math.nan
    return number if math.isfinite(number) else None


def _summary(values, rows):
    """A value that is no number counts as missing."""
    return {
        "rows": rows,
        "non_null": len(values),
        "missing": rows - len(values),
        "mean": math.fsum(values) / len(values),
        "median": median(values),
        "min": min(values),
        "max": max(values),
    }
