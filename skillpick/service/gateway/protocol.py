"""The gateway as a server of the MCP SDK."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any

from mcp.server import Server, ServerRequestContext
from mcp.types import CallToolRequestParams, CallToolResult, ListToolsResult, Tool

from skillpick.service.gateway.tools import INSTRUCTIONS

Context = ServerRequestContext[Any, Any]


def server(
    tools: Callable[[Context], Awaitable[list[Tool]]],
    call: Callable[[Context, str, dict[str, Any]], Awaitable[CallToolResult]],
    **handlers: Any,
) -> Server[Any]:
    async def list_tools(context: Context, _: object) -> ListToolsResult:
        return ListToolsResult(tools=await tools(context))

    async def call_tool(context: Context, params: CallToolRequestParams) -> CallToolResult:
        return await call(context, params.name, params.arguments or {})

    return Server(
        "skillpick",
        version=version("skillpick"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        **handlers,
    )
