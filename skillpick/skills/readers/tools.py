"""Lists of skills: our own, and the tool lists of OpenAI, Anthropic, Gemini, Bedrock and MCP."""

from typing import Any

from skillpick.schema.dialects.drafts import as_json_schema

LISTS = ("skills", "tools", "functions", "functionDeclarations", "function_declarations")
_ENVELOPES = ("result", "toolConfig")
_WRAPPERS = ("function", "custom", "toolSpec")
_SCHEMAS = {
    "parameters": "input_schema",
    "inputSchema": "input_schema",
    "parametersJsonSchema": "input_schema",
    "parameters_json_schema": "input_schema",
    "outputSchema": "output_schema",
    "responseJsonSchema": "output_schema",
    "response_json_schema": "output_schema",
}
_HINTS = {"readOnlyHint": "read_only", "idempotentHint": "idempotent"}
_FOREIGN = frozenset({*_WRAPPERS, *_SCHEMAS, "type", "annotations", "arguments"})
_NOT_TOOLS = ({"cachePoint"}, {"googleSearch"}, {"google_search"}, {"codeExecution"}, {"code_execution"})
_GEMINI_TYPES = ("OBJECT", "ARRAY", "STRING", "NUMBER", "INTEGER", "BOOLEAN", "NULL")


def tool_entries(data: Any) -> list[Any]:
    """The entries of a list, out of any envelopes and groups. Anything else is a single entry."""
    if isinstance(data, list):
        return [entry for item in data for entry in tool_entries(item)]
    if not isinstance(data, dict):
        return [] if data is None else [data]
    lists = [data[key] for key in filter(data.__contains__, LISTS) if isinstance(data[key], list)]
    # A skill may have a field that lists the tools it uses, by name.
    if lists and (groups := [group for group in lists if not ("name" in data and _only_names(group))]):
        return tool_entries(groups)
    if "name" in data:
        return [data]
    for key in _ENVELOPES:
        if isinstance(data.get(key), dict):
            return tool_entries(data[key])
    return [] if _is_built_in(data) else [data]


def tool_fields(entry: dict[str, Any]) -> dict[str, Any]:
    """A tool's definition under our field names."""
    if _FOREIGN.isdisjoint(entry):
        return entry
    fields = dict(entry)
    for key in _WRAPPERS:
        if "name" not in fields and isinstance(fields.get(key), dict):
            fields |= fields.pop(key)
    if fields.get("type") == "function":
        del fields["type"]
    for theirs, ours in _SCHEMAS.items():
        if isinstance(fields.get(theirs), dict) and fields.get(ours) is None:
            fields[ours] = _json_schema(fields.pop(theirs))
    if "input_schema" not in fields and _is_docker_arguments(fields.get("arguments")):
        fields["inputs"] = [_docker_input(each) for each in fields.pop("arguments")]
    if isinstance(annotations := fields.get("annotations"), dict):
        fields = {ours: annotations[hint] for hint, ours in _HINTS.items() if hint in annotations} | fields
    return fields


def declares_tools(data: Any) -> bool:
    """Whether the data says of itself that it lists skills, so that it counts even if it does not describe them."""
    return isinstance(data, dict) and any(isinstance(data.get(key), list) for key in LISTS)


def _is_docker_arguments(arguments: Any) -> bool:
    return isinstance(arguments, list) and all(isinstance(each, dict) and "type" in each for each in arguments)


def _docker_input(argument: dict[str, Any]) -> dict[str, Any]:
    """Docker's MCP registry lists arguments almost as skill.yaml does."""
    fields = {"description" if key == "desc" else key: value for key, value in argument.items()}
    return {"required": not fields.pop("optional", False)} | fields


def _only_names(group: list[Any]) -> bool:
    return all(isinstance(item, str) for item in group)


def _is_built_in(entry: dict[str, Any]) -> bool:
    """Whether this is a provider's own tool, such as {"type": "web_search"}, which defines nothing to route to."""
    if entry.get("type") in (None, *_WRAPPERS):
        return entry.keys() in _NOT_TOOLS
    parts = [entry, *(value for value in entry.values() if isinstance(value, dict))]
    return not any(str(key).casefold() == "description" for part in parts for key in part)


def _json_schema(schema: dict[str, Any]) -> Any:
    if schema.keys() == {"json"}:
        return schema["json"]
    return _from_gemini(schema) if schema.get("type") == "OBJECT" else schema


def _from_gemini(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_from_gemini(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    plain = {key: _from_gemini(value) for key, value in schema.items()}
    if plain.get("type") in _GEMINI_TYPES:
        plain["type"] = plain["type"].lower()
    return as_json_schema(plain)
