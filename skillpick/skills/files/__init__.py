"""Files as plain data that remembers its lines. Knows JSON, YAML and CSV, not skills or cases."""

from os.path import exists
from pathlib import Path

from skillpick.skills.files.document import Document, WrongKindOfFile, read_text
from skillpick.skills.files.json_text import parse_json, parse_json_lines
from skillpick.skills.files.table import Columns, parse_table

SUFFIXES = (".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".csv", ".tsv")


def read_document(file: Path, columns: Columns) -> Document:
    """The file's data, in the format that its suffix names. `columns` says what to look for in a table."""
    suffix = file.suffix.lower()
    if suffix not in SUFFIXES and exists(file):  # noqa: PTH110 (Path's own raises where it may not look.)
        raise WrongKindOfFile(f"{file}: cannot read this kind of file. Save it as one of {', '.join(SUFFIXES)}.")
    text = read_text(file)
    match suffix:
        case ".json":
            return parse_json(text, file)
        case ".jsonl" | ".ndjson":
            return parse_json_lines(text, file)
        case ".csv" | ".tsv":
            return parse_table(text, file, columns)
    from skillpick.skills.files.yaml_text import parse_yaml

    return parse_yaml(text, file)
