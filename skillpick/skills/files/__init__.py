"""Files as plain data that remembers its lines. Knows JSON, YAML, CSV and Excel, not skills or cases."""

from os.path import exists
from pathlib import Path

from skillpick.skills.files.csv_text import parse_csv
from skillpick.skills.files.document import Document, EmptyFile, WrongKindOfFile, read_text
from skillpick.skills.files.json_text import parse_json, parse_json_lines
from skillpick.skills.files.table import Columns

SUFFIXES = (".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".csv", ".tsv", ".xlsx")


def read_document(file: Path, columns: Columns, *, may_be_empty: bool = True) -> Document:
    """The file's data, in the format that its suffix names. `columns` says what to look for in a table."""
    suffix = file.suffix.lower()
    # Excel saves "Unicode Text", a table with tabs, as .txt.
    if suffix not in (*SUFFIXES, ".txt") and exists(file):  # noqa: PTH110 (Path's own raises where it may not look.)
        raise WrongKindOfFile(f"{file}: cannot read this kind of file. Save it as one of {', '.join(SUFFIXES)}.")
    if suffix == ".xlsx":
        from skillpick.skills.files.workbook import read_workbook

        return read_workbook(file, columns)
    text = read_text(file)
    if not may_be_empty and (not text or text.isspace()):
        raise EmptyFile(file)
    match suffix:
        case ".json":
            return parse_json(text, file)
        case ".jsonl" | ".ndjson":
            return parse_json_lines(text, file)
        case ".csv" | ".tsv" | ".txt":
            return parse_csv(text, file, columns)
    from skillpick.skills.files.yaml_text import parse_yaml

    return parse_yaml(text, file)
