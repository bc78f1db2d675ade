"""skillpick as the tool search of OpenAI's Responses API: the model starts with no tools and asks for them.

python examples/integrations/openai_tool_search.py MODEL "book a room for 3 pm"
"""

import json
import sys
from pathlib import Path
from typing import Any

from openai import OpenAI
from openai.types.responses import ResponseInputItemParam, ToolSearchToolParam

from skillpick import Router

MAX_TURNS = 5
SEARCH: ToolSearchToolParam = {
    "type": "tool_search",
    "execution": "client",
    "description": "Finds the tools for a task. Describe the task in a sentence.",
    "parameters": {
        "type": "object",
        "properties": {"task": {"type": "string"}},
        "required": ["task"],
        "additionalProperties": False,
    },
}


def first_calls(client: OpenAI, model: str, router: Router, request: str) -> list[tuple[str, object]]:
    """The skills that the model calls, with their arguments, once it has searched."""
    items: list[Any] = [{"role": "user", "content": request}]
    for _ in range(MAX_TURNS):
        output = client.responses.create(model=model, tools=[SEARCH], input=items).output
        calls = [item for item in output if item.type == "function_call"]
        searches = [item for item in output if item.type == "tool_search_call"]
        if calls or not searches:
            return [(router.skill(call.name).name, json.loads(call.arguments)) for call in calls]
        items += [*output, *(search(router, item.call_id, item.arguments) for item in searches)]
    return []


def search(router: Router, call_id: str | None, arguments: Any) -> ResponseInputItemParam:
    tools = router.route(arguments["task"]).tools("openai-responses")
    return {"type": "tool_search_output", "execution": "client", "call_id": call_id, "tools": tools}


if __name__ == "__main__":
    model, request = sys.argv[1:]
    print(first_calls(OpenAI(), model, Router.load(Path(__file__).parents[1] / "workplace" / "skills"), request))
