"""The tools of LangChain, pydantic-ai and the OpenAI Agents SDK, known by their attributes so that none is imported."""

from typing import Any


def framework_tools(source: Any) -> list[dict[str, Any]] | None:
    """The definitions in a tool or a set of tools. None if it is no framework's."""
    packages = {each.__module__.partition(".")[0] for each in type(source).__mro__}
    if "langchain_core" in packages and hasattr(source, "tool_call_schema"):
        return [_definition(source.name, source.description, _langchain_schema(source))]
    if "pydantic_ai" in packages:
        if isinstance(tools := getattr(source, "tools", None), dict):
            return [definition for tool in tools.values() for definition in framework_tools(tool) or ()]
        if hasattr(tool := getattr(source, "tool_def", source), "parameters_json_schema"):
            return [_definition(tool.name, tool.description, tool.parameters_json_schema, tool.return_schema)]
    if "agents" in packages:
        if hasattr(source, "params_json_schema"):
            return [_definition(source.name, source.description, source.params_json_schema)]
        if hasattr(source, "input_json_schema"):  # A hand-off.
            return [_definition(source.tool_name, source.tool_description, source.input_json_schema)]
        if type(source).__module__ == "agents.tool":  # The provider's own, such as web search.
            return []
    return None


def _langchain_schema(tool: Any) -> Any:
    """Without the arguments that LangChain injects. A `Tool` that has no schema takes one text."""
    from skillpick.skills.readers.function import schema_of

    if not tool.args_schema and hasattr(tool, "func"):
        return {"type": "object", "properties": {"__arg1": {"type": "string"}}, "required": ["__arg1"]}
    schema = tool.tool_call_schema
    if not isinstance(schema, dict):
        schema = schema_of(schema) if hasattr(schema, "model_json_schema") else schema.schema()
    return {key: value for key, value in schema.items() if key not in ("title", "description")}


def _definition(name: str, description: str | None, inputs: Any, outputs: Any = None) -> dict[str, Any]:
    return {"name": name, "description": description or "", "input_schema": inputs, "output_schema": outputs or None}
