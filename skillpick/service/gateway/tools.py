"""The tools that the gateway has of its own. A search never changes them, so a client's prompt stays cached."""

from collections.abc import Iterable

from mcp.types import Tool, ToolAnnotations

MOST_FOUND = 50
INSTRUCTIONS = (
    "This server has many more skills than it lists as tools. Before you say that something cannot be done, "
    "look for a skill with search_skills, and then call it as the result says."
)

_CALL = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "description": "The skill's name, as search_skills gave it."},
        "arguments": {
            "type": "object",
            "additionalProperties": True,
            "description": "The arguments, as the skill's inputSchema describes them.",
        },
    },
    "required": ["name"],
}

SEARCH = Tool(
    name="search_skills",
    description="Finds the skills for a task, among many that are not listed. Gives each one's name, description and "
    "inputSchema, and the tool to call it with. Use it whenever no listed tool fits.",
    input_schema={
        "type": "object",
        "properties": {
            "request": {"type": "string", "description": "What is to be done, in a plain sentence."},
            "top_k": {"type": "integer", "minimum": 1, "maximum": MOST_FOUND, "description": "How many to give."},
        },
        "required": ["request"],
    },
    annotations=ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False),
)
CALL = Tool(
    name="call_skill",
    description="Calls a skill that search_skills found. It may change or delete things.",
    input_schema=_CALL,
    annotations=ToolAnnotations(read_only_hint=False, destructive_hint=True),
)
# Clients approve by the tool's name, so calls that change nothing need a name of their own.
READ = Tool(
    name="call_read_only_skill",
    description="Calls a skill that search_skills found and that changes nothing. It refuses any other skill.",
    input_schema=_CALL,
    annotations=ToolAnnotations(read_only_hint=True),
)
OWN = {tool.name: tool for tool in (SEARCH, CALL, READ)}


def search_among(servers: Iterable[str]) -> Tool:
    """The search tool, which says what there is to find."""
    if not (names := ", ".join(servers)):
        return SEARCH
    more = f" It has the tools of these MCP servers: {names}. Name a server in the request to find its tools."
    return SEARCH.model_copy(update={"description": f"{SEARCH.description}{more}"})
