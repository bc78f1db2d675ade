"""The live part of the Berkeley Function Calling Leaderboard (Apache-2.0): its users' own functions and requests.

The source offers a few functions with each request, and here they are pooled into one catalogue. Of several functions
with one name, the first is kept. A case says whether that is the one that it was written for (`same_definition`), and
whether its arguments' names fit it (`arguments_fit`).
"""

from collections.abc import Iterator

from sets.rows import Files, Row, case
from sets.sources import Clones, Commit, Source

GORILLA = Source("ShishirPatil/gorilla", "6ea57973c7a6097fd7c5915698c54c17c5b1b6c8")
"""Its data is that of bfcl-eval 2026.3.23."""
DATA = "berkeley-function-call-leaderboard/bfcl_eval/data"
TYPES = {"dict": "object", "float": "number", "tuple": "array"}


def build(clones: Clones) -> Files:
    source = clones.open(GORILLA)
    tasks = [*answered(source, "live_simple"), *answered(source, "live_multiple")]
    skills: dict[str, Row] = {}
    for task in tasks:
        for function in task["function"]:
            skills.setdefault(function["name"], as_skill(function))
    return {"skills": list(skills.values()), "test": [_case(task, skills) for task in tasks]}


def answered(source: Commit, category: str) -> Iterator[Row]:
    """The tasks, each with its `ground_truth`."""
    tasks, answers = (source.json_lines(f"{DATA}/{at}BFCL_v4_{category}.json") for at in ("", "possible_answer/"))
    return (answer | task for task, answer in zip(tasks, answers, strict=True))


def as_skill(function: Row) -> Row:
    schema = json_schema(function["parameters"])
    return {"name": function["name"], "description": function["description"], "input_schema": schema}


def json_schema(schema: Row) -> Row:
    """The source names types as Python does."""
    converted = dict(schema)
    if schema.get("type") == "any":
        del converted["type"]
    elif schema.get("type") in TYPES:
        converted["type"] = TYPES[schema["type"]]
    if "properties" in schema:
        converted["properties"] = {name: json_schema(each) for name, each in schema["properties"].items()}
    if isinstance(schema.get("items"), dict):
        converted["items"] = json_schema(schema["items"])
    return converted


def _case(task: Row, skills: dict[str, Row]) -> Row:
    said = {message["role"]: message["content"] for message in task["question"][0]}
    [(name, arguments)] = task["ground_truth"][0].items()
    offered = {function["name"]: as_skill(function) for function in task["function"]}
    schema = skills[name]["input_schema"]
    return case(
        said["user"],
        name,
        arguments=arguments,
        **({"system": said["system"]} if "system" in said else {}),
        id=task["id"],
        offered=list(offered),
        same_definition=offered[name] == skills[name],
        arguments_fit=set(schema.get("required", ())) <= set(arguments) <= set(schema["properties"]),
    )
