"""skillpick as Claude's tool search: every tool is declared, but only those that the router finds are read.

python examples/integrations/anthropic_tool_search.py MODEL "book a room for 3 pm"
"""

import sys
from pathlib import Path

from anthropic import Anthropic
from anthropic.types import MessageParam, ToolParam, ToolResultBlockParam, ToolUseBlock

from skillpick import Router

MAX_TURNS = 5
SEARCH: ToolParam = {
    "name": "find_tools",
    "description": "Finds the tools for a task. Describe the task in a sentence.",
    "input_schema": {"type": "object", "properties": {"task": {"type": "string"}}, "required": ["task"]},
}


def first_calls(client: Anthropic, model: str, router: Router, request: str) -> list[tuple[str, object]]:
    """The skills that Claude calls, with their arguments, once it has searched."""
    tools = [tool | {"defer_loading": not router.skill(tool["name"]).core} for tool in router.tools("anthropic")]
    messages: list[MessageParam] = [{"role": "user", "content": request}]
    for _ in range(MAX_TURNS):
        reply = client.messages.create(model=model, max_tokens=1024, tools=[SEARCH, *tools], messages=messages)
        calls = [block for block in reply.content if block.type == "tool_use"]
        chosen = [call for call in calls if call.name != SEARCH["name"]]
        if chosen or not calls:
            return [(router.skill(call.name).name, router.arguments(call.name, call.input)) for call in chosen]
        messages.append({"role": "assistant", "content": reply.content})
        messages.append({"role": "user", "content": [search(router, call) for call in calls]})
    return []


def search(router: Router, call: ToolUseBlock) -> ToolResultBlockParam:
    found = router.route(str(call.input["task"])).tools("anthropic")
    deferred = [tool["name"] for tool in found if not router.skill(tool["name"]).core]
    return {
        "type": "tool_result",
        "tool_use_id": call.id,
        "content": [{"type": "tool_reference", "tool_name": name} for name in deferred],
    }


if __name__ == "__main__":
    print(
        first_calls(Anthropic(), sys.argv[1], Router.load(Path(__file__).parents[1] / "workplace/skills"), sys.argv[2])
    )
