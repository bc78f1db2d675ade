"""Times `skillpick mcp` through the real client, in front of a scripted server that answers at once.

python scripts/bench_gateway.py TOOLS.json    # the answer to a tools/list
"""

import argparse
import asyncio
import json
import os
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from mcp import Client, StdioServerParameters

from skillpick import Router

SCRIPTED = Path(__file__).parent.parent / "tests/service/gateway/scripted_server.py"
PING = {"name": "ping", "description": "Answers at once.", "inputSchema": {"type": "object"}}
REQUESTS = [
    "open a pull request",
    "list the open issues",
    "why did the last workflow run fail?",
    "star this repository",
]


async def milliseconds(client, tool, arguments):
    times = []
    for each in arguments * (300 // len(arguments)):
        start = perf_counter()
        result = await client.call_tool(tool, each)
        times.append(1000 * (perf_counter() - start))
        assert not result.is_error, result
    return median(times)


async def measure(tools, folder, count_tokens):
    (script := folder / "server.json").write_text(json.dumps({"first": {"tools": [*tools, PING]}}))
    entry = {"command": sys.executable, "args": [str(SCRIPTED), str(script)]}
    (servers := folder / "mcp.json").write_text(json.dumps({"mcpServers": {"scripted": entry}}))
    command = ["-m", "skillpick", "mcp", "--servers", str(servers)]
    gateway = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ), cwd=folder)
    searches = [{"request": request} for request in REQUESTS]

    async with Client(StdioServerParameters(**entry)) as client:
        direct = await milliseconds(client, "ping", [{}])
    async with Client(gateway) as client:  # Fills the cache.
        while (await client.call_tool("search_skills", searches[0])).is_error:
            pass

    start = perf_counter()
    async with Client(gateway) as client:
        handshake = perf_counter() - start
        listed = (await client.list_tools()).tools
        found = [(await client.call_tool("search_skills", searches[0])).content[0].text]
        first_search = perf_counter() - start
        found += [(await client.call_tool("search_skills", each)).content[0].text for each in searches[1:]]
        search = await milliseconds(client, "search_skills", searches)
        call = await milliseconds(client, "call_skill", [{"name": "ping"}])

    shown = ("name", "description", "inputSchema", "annotations")
    whole, ours = (
        count_tokens(json.dumps([{key: tool.get(key) for key in shown} for tool in each]))
        for each in (tools, [tool.model_dump(by_alias=True, exclude_none=True) for tool in listed])
    )
    print(
        f"{len(tools):,} tools: handshake {handshake:.1f} s, first search {first_search:.1f} s, "
        f"search {search:.1f} ms, call {call:.1f} ms against {direct:.1f} ms directly; "
        f"tokens: {whole:,} without, {ours:,} listed, {median(map(count_tokens, found)):,.0f} for a search"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", type=Path)
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
    arguments = parser.parse_args()
    tools = json.loads(arguments.tools.read_text())["tools"]
    count_tokens = Router.load(PING).count_tokens
    for copies in arguments.copies:
        many = [tool | {"name": f"{tool['name']}{copy or ''}"} for copy in range(copies) for tool in tools]
        with TemporaryDirectory() as folder:
            asyncio.run(measure(many, Path(folder), count_tokens))


if __name__ == "__main__":
    main()
