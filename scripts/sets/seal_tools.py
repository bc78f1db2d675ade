"""Seal-Tools (github.com/fairyshine/Seal-Tools; Apache-2.0): tools and requests that a model invented.

The source's dev and test files are pooled. Requests for one tool go to `test`, and those for several to `multi`.
"""

from sets.rows import Files, Row, case, marked
from sets.sources import Clones, Source

SOURCE = Source("fairyshine/Seal-Tools", "ce753ecd60ed08dd376984035de531ab8421f1c6")
TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}


def build(clones: Clones) -> Files:
    source = clones.open(SOURCE)
    cases = [
        case(row["query"].strip(), *_called(row), split=split, labelled_by="model")
        for split in ("dev", "test_in_domain", "test_out_domain")
        for row in source.json_lines(f"Seal-Tools_Dataset/{split}.jsonl")
    ]
    return {
        "skills": [_skill(tool) for tool in source.json_lines("Seal-Tools_Dataset/tool.jsonl")],
        "test": [each for each in cases if len(each["expected"]) == 1],
        "multi": marked((each for each in cases if len(each["expected"]) > 1), needs_all=True),
    }


def _called(row: Row) -> list[str]:
    return list(dict.fromkeys(call["api"] for call in row["calling"]))


def _skill(tool: Row) -> Row:
    properties = {
        name: {"type": TYPES[parameter["type"]], "description": parameter["description"]}
        for name, parameter in tool["parameters"].items()
    }
    schema = {"type": "object", "properties": properties, "required": tool["required"]}
    return {"name": tool["api_name"], "description": tool["api_description"], "input_schema": schema}
