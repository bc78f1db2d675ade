"""Calling a skill that is an MCP server's tool."""

from contextlib import suppress
from contextvars import ContextVar
from typing import Any

from mcp import MCPError
from mcp.types import CallToolResult, TextContent

from skillpick.clients.mcp.connection import NoAnswer
from skillpick.clients.mcp.servers import Servers
from skillpick.runtime.result import Failure, Success
from skillpick.schema.values import parsed

answers: ContextVar[list[CallToolResult | MCPError]] = ContextVar("answers")
"""Whoever sets this to a list before a run finds the server's own answer in it afterwards."""


async def call_tool(servers: Servers, server: str, tool: str, arguments: dict[str, Any]) -> Success | Failure:
    try:
        answer = await servers.call(server, tool, arguments)
    except NoAnswer as error:
        suggestion = "Try again later, or use another skill." if error.code == "UNREACHABLE" else ""
        return Failure(code=error.code, message=str(error), suggestion=suggestion)
    except MCPError as error:
        answers.get([]).append(error)
        return Failure(code="MCP_ERROR", message=f"The server answered with the error {error.code}: {error.message}")
    answers.get([]).append(answer)
    if answer.is_error:
        said = " ".join(block.text for block in answer.content if isinstance(block, TextContent))
        return Failure(code="SKILL_FAILED", message=said or "The tool failed, and did not say why.")
    return Success(data=_data(answer))


def _data(answer: CallToolResult) -> Any:
    if answer.structured_content is not None:
        return answer.structured_content
    match answer.content:
        case [TextContent(text=text)]:
            # Most servers put their data into the text, where a later step could not get at its fields.
            with suppress(ValueError):
                if isinstance(data := parsed(text), dict | list):
                    return data
            return text
    return [block.model_dump(mode="json", by_alias=True, exclude_none=True) for block in answer.content]
