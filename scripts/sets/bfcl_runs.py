"""The multi-turn tasks of the Berkeley Function Calling Leaderboard (Apache-2.0), as whole runs of an agent.

The source has the user's messages and the right calls, but no results or replies. So each result here is `{}`, and each
turn ends with "Done.". Of every four tasks, the first two are train, the third is val and the fourth is test.
"""

import ast
import json

from sets import bfcl_live
from sets.bfcl_live import DATA, answered, as_skill, json_schema
from sets.rows import Files, Row
from sets.sources import Clones

APIS = (
    "gorilla_file_system",
    "math_api",
    "message_api",
    "posting_api",
    "ticket_api",
    "trading_bot",
    "travel_booking",
    "vehicle_control",
)


def build(clones: Clones) -> Files:
    source = clones.open(bfcl_live.GORILLA)
    skills: list[Row] = [
        as_skill(function) | {"output_schema": json_schema(function["response"]), "tags": [api]}
        for api in APIS
        for function in source.json_lines(f"{DATA}/multi_turn_func_doc/{api}.json")
    ]
    parameters = {skill["name"]: list(skill["input_schema"]["properties"]) for skill in skills}
    runs = [_run(task, parameters) for task in answered(source, "multi_turn_base")]
    return {"skills": skills, "test": runs[3::4], "train": runs[0::4] + runs[1::4], "val": runs[2::4]}


def _run(task: Row, parameters: dict[str, list[str]]) -> Row:
    messages: list[Row] = []
    for asked, calls in zip(task["question"], task["ground_truth"], strict=True):
        messages += asked
        for code in calls:
            call = {"id": f"call_{len(messages)}", "type": "function", "function": _function(code, parameters)}
            messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": "{}"})
        messages.append({"role": "assistant", "content": "Done."})
    return {"id": task["id"], "messages": messages}


def _function(code: str, parameters: dict[str, list[str]]) -> Row:
    """The source writes a call in Python, such as `sort('report.pdf')`. It is parsed, and never run."""
    call = ast.parse(code, mode="eval").body
    assert isinstance(call, ast.Call), code
    name = ast.unparse(call.func)
    given = [*zip(parameters[name], call.args, strict=False), *((each.arg, each.value) for each in call.keywords)]
    return {"name": name, "arguments": json.dumps({key: ast.literal_eval(value) for key, value in given})}
