"""Calling a skill that is an MCP server's tool."""

from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from mcp import MCPError
from mcp.types import CallToolResult, InputRequiredResult, TextContent

from skillpick.clients.mcp.connection import NoAnswer
from skillpick.clients.mcp.requester import Requester
from skillpick.clients.mcp.servers import Servers
from skillpick.runtime.result import Failure, Success
from skillpick.runtime.secrets import Secrets
from skillpick.schema.values import parsed


@dataclass
class Relayed:
    """Whoever sets `relayed` to one before a run speaks to the server as `requester`, and gets its own answer."""

    requester: Requester = field(default_factory=Requester)
    answer: CallToolResult | InputRequiredResult | MCPError | None = None


relayed: ContextVar[Relayed] = ContextVar("relayed")


async def call_tool(
    servers: Servers, secrets: Secrets, server: str, tool: str, arguments: dict[str, Any]
) -> Success | Failure:
    call = relayed.get(None) or Relayed()
    try:
        answer = await servers.request(server, "tools/call", {"name": tool, "arguments": arguments}, call.requester)
    except NoAnswer as error:
        suggestion = "Try again later, or use another skill." if error.code == "UNREACHABLE" else ""
        return Failure(code=error.code, message=str(error), suggestion=suggestion)
    except MCPError as error:
        call.answer = error
        return Failure(code="MCP_ERROR", message=f"The server answered with the error {error.code}: {error.message}")
    finally:
        if connection := servers.connections.get(server):
            secrets.add(connection.access_token)
    call.answer = answer
    if isinstance(answer, InputRequiredResult):
        return Failure(code="INPUT_REQUIRED", message="The server asked the client for input.")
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
