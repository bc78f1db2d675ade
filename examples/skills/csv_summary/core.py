import codecs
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
TOTALS = {"total", "totals", "grand total", "subtotal", "sum", "summe", "合计", "总计"}
SEPARATORS = "\t;|,"  # The comma loses a tie, since it is also found in names and numbers.
NUMBER = re.compile(r"[-+]?(([1-9]\d{0,2}([, ']\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
UNIT = re.compile(r"\s*([$¢£¥%\u20a0-\u20c0])\s*")  # A currency or a percent sign.
# For each decimal mark, what turns a number into the form that NUMBER matches.
SPELLINGS = {".": str.maketrans("−", "-"), ",": str.maketrans("−,.", "-.,")}


def csv_summary(path: str, columns: list[str] | None = None, decimal: str | None = None) -> dict:
    try:
        with Path(path).open(encoding=_encoding(path), newline="") as file:
            separator, has_columns = _separator(file)
            rows = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
            header = _header(rows, has_columns)
            if not header or len(set(header)) < len(header):
                return {"error": "INVALID_CSV", "message": f"{path} needs a header row of distinct names."}
            if unknown := [name for name in columns or () if name not in header]:
                return {"error": "UNKNOWN_COLUMN", "message": f'There is no "{unknown[0]}" among {", ".join(header)}.'}
            count, numeric, units = _numeric_columns(header, rows, decimal or ".,")
    except OSError as error:
        return {"error": "FILE_NOT_FOUND", "message": f"{path} cannot be read: {error.strerror}."}
    except UnicodeError:
        return {"error": "INVALID_CSV", "message": f"{path} is not in UTF-8. Save it as CSV UTF-8."}
    except (csv.Error, ValueError) as error:
        return {"error": "INVALID_CSV", "message": f"{path} is not a CSV file: {error}."}

    if count and not numeric:
        return {"error": "NOT_NUMERIC", "message": f"None of {', '.join(header)} is {NUMERIC_PERCENT}% numbers."}
    summaries = {}
    for name in columns or numeric:
        if name not in numeric:
            return {"error": "NOT_NUMERIC", "message": f'Under {NUMERIC_PERCENT}% of "{name}" is numbers.'}
        if len(units[name]) > 1:
            return {"error": "MIXED_UNITS", "message": f'"{name}" mixes {" and ".join(sorted(units[name]))}.'}
        values, *others = numeric[name]
        # Where commas separate the cells, a point is the decimal mark.
        if separator != "," and any(other != values for other in others):
            message = f'In "{name}", the points or commas could mark thousands or fractions.'
            return {"error": "AMBIGUOUS_NUMBERS", "message": message, "suggestion": 'Give "decimal" as "." or ",".'}
        summaries[name] = _summary(values, count)
    return {"rows": count, "columns": summaries}


def _encoding(path):
    with Path(path).open("rb") as file:
        return "utf-16" if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"


def _separator(file):
    """The one that Excel's "sep=;" line names or that splits the most of the first rows, and whether it splits most."""
    if named := re.fullmatch(r"sep=(.)\s*", file.readline()):
        separators = named[1]
    else:
        separators = SEPARATORS
        file.seek(0)
    start = file.tell()
    lines = [line.strip("\r\n") for line in islice(iter(file.readline, ""), 50) if line.strip()]
    file.seek(start)
    split = {each: sum(len(_cells(row)) > 1 for row in csv.reader(lines, delimiter=each)) for each in separators}
    best = max(split, key=split.get)
    if not split[best]:
        return next((each for each in separators if lines and lines[0].endswith(each)), separators[-1]), False
    # Under a header of one cell, "19,99" is a number.
    if best == "," and all(_number(line, ",") is not None or _number(line, ".") for line in lines if "," in line):
        return ";", False
    return best, 2 * split[best] >= len(lines)


def _header(rows, has_columns):
    """The first row, or the first of several names if a title stands above it."""
    filled = filter(None, map(_cells, rows))
    header = next(filled, [])
    if has_columns and len(header) == 1:
        header = next((row for row in filled if len(row) > 1), [])
        return [] if any(_number(cell, mark) is not None for cell in header for mark in ".,") else header
    return header


def _cells(row):
    """Without the empty ones at the end, which spreadsheets add."""
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _numeric_columns(header, rows, marks):
    """For each such column, its values by each decimal mark that reads the most of them, and their units."""
    units = {name: set() for name in header}
    numbers, filled, count = [{mark: array("d") for mark in marks} for _ in header], [0] * len(header), 0
    for row in map(_cells, rows):
        if row and row[0].lower().rstrip(":") in TOTALS:
            continue
        # In a file of one column, a blank line is a missing value.
        count += bool(row) or len(header) == 1
        if len(row) > len(header):
            raise ValueError(f"line {rows.line_num} has more cells than the header. Quote any that holds the separator")
        for index, cell in enumerate(row):
            if cell.lower() not in EMPTY:
                filled[index] += 1
                for mark, values in numbers[index].items():
                    if (number := _number(cell, mark)) is not None:
                        values.append(number)
                        units[header[index]].update(UNIT.findall(normalize("NFKC", cell)))
    numeric = {}
    for name, readings, total in zip(header, numbers, filled, strict=True):
        if (most := max(map(len, readings.values()))) and 100 * most >= NUMERIC_PERCENT * total:
            numeric[name] = [values for values in readings.values() if len(values) == most]
    return count, numeric, units


def _number(cell, mark):
    before, *rest = UNIT.split(normalize("NFKC", cell).translate(SPELLINGS[mark]), maxsplit=1)
    after = rest[1] if rest else ""
    text = before + after if before in ("", "-") or not after else ""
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
