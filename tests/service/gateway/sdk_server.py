"""A server on the official SDK: on stdio, or with a transport and a port, over HTTP and behind a token."""

import sys

import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from starlette.responses import Response

server = MCPServer("sums", log_level="ERROR")


@server.tool()
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


@server.tool()
async def learn(context: Context) -> str:
    """Teaches the server a trick."""
    server.add_tool(lambda word: word[::-1], name="reverse", description="Spells a word backwards.")
    await context.notify_tools_changed()
    return "learnt"


def guarded(app):
    async def check(scope, receive, send):
        allowed = scope["type"] != "http" or (b"authorization", b"Bearer open-sesame") in scope["headers"]
        await (app if allowed else Response(status_code=401))(scope, receive, send)

    return check


if sys.argv[1:]:
    app = server.sse_app() if sys.argv[1] == "sse" else server.streamable_http_app()
    uvicorn.run(guarded(app), port=int(sys.argv[2]), log_level="critical")
else:
    server.run()
