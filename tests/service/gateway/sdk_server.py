"""A server on the official SDK: on stdio, or with a transport and a port, over HTTP and behind a token."""

import sys

import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import ElicitRequest, ElicitRequestFormParams, InputRequiredResult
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


@server.tool()
async def greet(context: Context) -> str | InputRequiredResult:
    """Asks for a name, as servers do since 2026."""
    if not context.client_capabilities.elicitation:
        return "Hello, stranger"
    if not context.input_responses:
        question = ElicitRequestFormParams(message="Who?", requested_schema={"type": "object", "properties": {}})
        return InputRequiredResult(input_requests={"who": ElicitRequest(params=question)}, request_state="Hello")
    await context.report_progress(1, 2, "Greeting")
    await context.notify_resource_updated("sums://last")
    return f"{context.request_state}, {context.input_responses['who'].content['name']}"


@server.resource("sums://last")
def last() -> str:
    return "5"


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
