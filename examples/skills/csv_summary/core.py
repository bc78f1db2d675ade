import csv
import math
from array import array
from pathlib import Path
from statistics import median

NUMERIC_PERCENT = 80
EMPTY = {"", "na", "n/a", "nan", "null", "none"}


def csv_summary(path: str, columns: list[str] | None = None) -> dict:
    try:
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            rows = csv.reader(file, strict=True)
            header = [name.strip() for name in next(rows, [])]
            if not header or len(set(header)) < len(header):
                return {"error": "INVALID_CSV", "message": f"{path} needs a header row of distinct names."}
            if unknown := [name for name in columns or () if name not in header]:
                return {"error": "UNKNOWN_COLUMN", "message": f'There is no "{unknown[0]}" among {", ".join(header)}.'}
            count, numeric = _numeric_columns(header, rows)
    except OSError as error:
        return {"error": "FILE_NOT_FOUND", "message": f"{path} cannot be read: {error.strerror}."}
    except (csv.Error, ValueError) as error:
        return {"error": "INVALID_CSV", "message": f"{path} is not a CSV file in UTF-8: {error}."}

    if text := [name for name in columns or () if name not in numeric]:
        return {"error": "NOT_NUMERIC", "message": f'Under {NUMERIC_PERCENT}% of "{text[0]}" is numbers.'}
    return {"rows": count, "columns": {name: _summary(numeric[name], count) for name in columns or numeric}}


def _numeric_columns(header, rows):
    numbers, filled, count = [array("d") for _ in header], [0] * len(header), 0
    for row in rows:
        # In a file of one column, a blank line is a missing value.
        count += bool(row) or len(header) == 1
        if len(row) > len(header):
            raise ValueError(f"line {rows.line_num} has more cells than the header")
        for index, cell in enumerate(row):
            if cell.strip().lower() not in EMPTY:
                filled[index] += 1
                if (number := _number(cell)) is not None:
                    numbers[index].append(number)
    return count, {
        name: values
        for name, values, total in zip(header, numbers, filled, strict=True)
        if values and 100 * len(values) >= NUMERIC_PERCENT * total
    }


def _number(cell):
    try:
        number = float(cell)
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in cell else None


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
