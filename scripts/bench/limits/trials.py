"""Each limit with an input of any size for it."""

import json
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import yaml

from bench.limits.capped import Attempt, Service, command

MB = 2**20
INTEGERS = {"type": "array", "items": {"type": "integer"}}
FIELDS = {
    name: {"type": "string", "description": f"The {name} to look for, as the ledger spells it."} for name in "abcd"
}
SCHEMA = {"type": "object", "properties": FIELDS, "required": ["a"]}
SERVER = """import json, sys
tools = [{"name": f"t{n}", "inputSchema": {"type": "object"}} for n in range(1000)]
for asked in map(json.loads, sys.stdin):
    page = int((asked.get("params") or {}).get("cursor") or 0)
    about = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
    about |= {"serverInfo": {"name": "a", "version": "1"}}
    listed = {"tools": [each | {"name": f"{each['name']}_{page}"} for each in tools]}
    listed |= {"nextCursor": str(page + 1)} if (page + 1) * 1000 < int(sys.argv[1]) else {}
    result = {"initialize": about, "tools/list": listed}.get(asked["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
    "id" in asked and print(json.dumps({"jsonrpc": "2.0", "id": asked["id"]} | answer), flush=True)
"""


class Trial(NamedTuple):
    """`attempt` must work at the size `below`. At `above`, it must be refused in words that hold `refusal`."""

    title: str
    attempt: Callable[[int], Attempt]
    below: int | None
    above: int | None = None
    refusal: str = "limit"


def write(name: str, content: object) -> str:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return name


def skills(count: int) -> list[dict[str, object]]:
    return [{"name": f"find_{n}", "description": f"Finds entry {n}.", "input_schema": SCHEMA} for n in range(count)]


def lines(rows: Iterable[object]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)


def listed(name: str, content: object, *more: str) -> Attempt:
    return command("list", "-c", write(name, content), *more)


def large_file(megabytes: int) -> Attempt:
    write("a.jsonl", lines({"name": f"s{n}", "body": "x" * MB} for n in range(min(megabytes, 255))))
    with Path("a.jsonl").open("a") as file:
        file.truncate(megabytes * MB if megabytes > 255 else None)
    return command("list", "-c", "a.jsonl")


def in_yaml(count: int) -> Attempt:
    one = yaml.safe_dump([skills(1)[0] | {"name": "find_NUMBER"}])
    return listed("a.yaml", "".join(one.replace("NUMBER", str(n)) for n in range(count)))


def in_csv(count: int) -> Attempt:
    cell = json.dumps(SCHEMA).replace('"', '""')
    return listed("a.csv", "name,input_schema\n" + "".join(f'find_{n},"{cell}"\n' for n in range(count)))


def in_folders(count: int) -> Attempt:
    for n in range(count):
        write(f"folders/s{n}/SKILL.md", f"---\ndescription: Finds entry {n}.\n---\n{'Look it up. ' * 100}")
    return command("list", "-c", "folders")


def aliases(levels: int) -> Attempt:
    tenfold = "".join(f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 10)}]\n" for n in range(levels))
    return listed("a.yaml", f"name: a\nk0: &k0 word\n{tenfold}")


def api(operations: int, fields: int, links: int) -> Attempt:
    """Each of 500 schemas has `fields` of its own, and `links` to others."""
    own = {f"f{n}": {"type": "string"} for n in range(fields)}
    schemas = {
        f"s{n}": {"properties": own | {f"l{m}": {"$ref": f"#/s/s{(n * 7 + m) % 500}"} for m in range(links)}}
        for n in range(500 if links else 1)
    }
    post = {"requestBody": {"content": {"application/json": {"schema": {"$ref": "#/s/s0"}}}}}
    return listed(
        "a.json", {"openapi": "3", "s": schemas, "paths": {f"/{n}": {"post": post} for n in range(operations)}}
    )


def stale_overlay(count: int) -> Attempt:
    overlay = write("overlay.yaml", "".join(f"fnid_{n}: {{core: true}}\n" for n in range(count)))
    return listed("a.jsonl", lines(skills(count)), "--overlay", overlay)


def exported(schema: object) -> Attempt:
    return command("export", "--format", "gemini", "-c", write("a.json", {"name": "a", "input_schema": schema}))


def references(count: int, times: int) -> dict[str, object]:
    """A schema in which each definition refers so many `times` to the next."""
    definitions = {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * times} for n in range(count)}
    return {"properties": {"x": {"$ref": "#/$defs/0"}}, "$defs": definitions | {str(count): {"type": "integer"}}}


def ran(arguments: str, schema: object = None, returns: str = "1") -> Attempt:
    write("echo/skill.yaml", {"input_schema": schema or {"properties": {"x": {}}}})
    write("echo/core.py", f"def echo(x=None):\n    return {{'got': {returns}}}\n")
    return command("run", "echo", "-c", "echo", "--args", "-", given=arguments)


def recursive_union(depth: int) -> Attempt:
    again = {"$ref": "#/$defs/x"}
    branches = [{"type": "object", "properties": {"a": again}, "title": title} for title in "ab"]
    schema = {"properties": {"x": again}, "$defs": {"x": {"anyOf": [*branches, {"type": "integer"}]}}}
    return ran('{"x":' + '{"a":' * depth + '"1"' + "}" * (depth + 1), schema)


def planned(steps: int) -> Attempt:
    ran("{}")
    plan = write("plan.json", {"steps": [{"id": f"s{n}", "skill": "echo"} for n in range(steps)]})
    return command("task", "--plan", plan, "-c", "echo")


def snapshot(servers: int, tools: int) -> Attempt:
    entry = {"command": sys.executable, "args": ["-S", "-c", SERVER, str(tools)]}
    file = write("servers.json", {"mcpServers": {f"s{n}": entry for n in range(servers)}})
    return command("snapshot", "--servers", file, "-o", f"snapshot-{servers}")


def words(length: int) -> str:
    return " ".join(f"Find entry {n} in the ledger." for n in range(length // 24 + 1))[:length]


def routed(request: str, history: int = 0) -> Attempt:
    turns = write("history.json", [{"role": "user", "content": words(100)}] * history)
    return command("route", "-", "-c", write("a.json", skills(10)), "--history", turns, given=request)


def nested(depth: int) -> str:
    return "[" * depth + "]" * depth


COMMANDS = [
    Trial("file, MB", large_file, 255, 10_000),
    Trial("file without an end", lambda _: command("route", "a", "--history", "/dev/zero", "-c", "."), None, 1),
    Trial("skills in JSON Lines", lambda n: listed("a.jsonl", lines(skills(n))), 100_000),
    Trial("skills in JSON", lambda n: listed("a.json", json.dumps(skills(n), indent=2)), 100_000),
    Trial("skills in YAML", in_yaml, 100_000),
    Trial("skills in CSV", in_csv, 100_000),
    Trial("skills in folders", in_folders, 100_000),
    Trial("skill's name", lambda n: listed("a.json", {"name": "n" * n}), 1000, 10**7),
    Trial("JSON levels", lambda n: listed("a.json", f'{{"name": "a", "x": {nested(n)}}}', "--json"), 199, 10**7),
    Trial("YAML levels", lambda n: listed("a.yaml", f"name: a\nx: {nested(n)}"), 99, 10**7),
    Trial("YAML aliases, tenfold levels", aliases, 5, 50),
    Trial("OpenAPI, interlinked operations", partial(api, fields=20, links=5), 20_000),
    Trial("OpenAPI, operations of 10,000 fields", partial(api, fields=10_000, links=0), 100, 100_000),
    Trial("stale overlay entries", stale_overlay, 100_000),
    Trial("export, references", lambda n: exported(references(n, 2)), 20_000),
    Trial(
        "export, branches",
        lambda n: exported({"oneOf": [{"properties": {"a": {"const": m}}} for m in range(n)]}),
        20_000,
    ),
    Trial("request", lambda n: routed(words(n)), 200_000, 10**8),
    Trial("history", lambda n: routed("yes please", n), 100_000),
    Trial("arguments, MB", lambda n: ran(json.dumps({"x": "x" * n * MB})), 15, 200),
    Trial("arguments, levels", lambda n: ran(f'{{"x": {nested(n)}}}'), 199, 10**6),
    Trial("data, MB", lambda n: ran("{}", returns=f"'x' * {n * MB}"), 15, 200),
    Trial("repairs", lambda n: ran(json.dumps({"x": ["1"] * n}), {"properties": {"x": INTEGERS}}), 200_000, 3 * 10**6),
    Trial("repairs, levels of a recursive union", recursive_union, 10, 150),
    Trial("schema, references in a row", lambda n: ran('{"x": "1"}', references(n, 1)), 99, 20_000),
    Trial("schema, doubling references", lambda n: ran('{"x": "1"}', references(n, 2)), 14, 90),
    Trial("plan, steps", planned, 1000, 100_000, "1000"),
    Trial("MCP servers", partial(snapshot, tools=1), 32, 100_000),
    Trial("MCP tools", partial(snapshot, 1), 100_000, 10**9),
]


def over_http(service: Service) -> list[Trial]:
    def route(**fields: object) -> Attempt:
        return service.post("/v1/route", {"request": "find it"} | fields)

    def chat(tools: int = 30, text: str = "find it", turns: int = 1) -> Attempt:
        listing = [{"type": "function", "function": {"name": f"find_{n}"}} for n in range(tools)]
        messages = [{"role": "user", "content": f"{n} {text}"} for n in range(turns)]
        return service.post("/v1/chat/completions", {"messages": messages, "tools": listing})

    def many_tools(count: int) -> Attempt:
        """On a busy machine the first request may go on whole, while the list is still being indexed."""
        first = chat(count)
        return chat(count) if first.said.strip() == "failed" else first

    def batch(count: int) -> Attempt:
        return service.post("/v1/route/batch", {"requests": ["find it"] * count})

    def evaluation(count: int) -> Attempt:
        cases = [{"request": f"find {n % 100}", "expected": "find_1"} for n in range(count)]
        return service.post("/v1/evaluations", {"cases": cases})

    def search(length: int) -> Attempt:
        call = {"name": "search_skills", "arguments": {"request": words(length)}}
        return service.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})

    turn = {"role": "user", "content": "find it"}
    return [
        Trial("HTTP headers", lambda n: service.post("/v1/route", {"request": "a"}, padding=n), 700_000, 10**8),
        Trial("HTTP body", lambda n: service.post("/v1/route", '{"request": "a"}'.ljust(n)), 4 * 10**6, 10**8),
        Trial("HTTP body, levels", lambda n: service.post("/v1/route", nested(n)), None, 10**6),
        Trial("HTTP request", lambda n: route(request=words(n)), 200_000, 3 * 10**6, "200000"),
        Trial("HTTP history", lambda n: route(history=[turn] * n), 10_000, 90_000, "10000"),
        Trial("HTTP only", lambda n: route(only=["find_1"] * n), 10_000, 300_000, "10000"),
        Trial("HTTP only, a long name", lambda n: route(only=["find " * n]), None, 700_000, "only"),
        Trial("HTTP unknown fields", lambda n: route(**dict.fromkeys(map(str, range(n)), 0)), None, 300_000, '"0"'),
        Trial(
            "HTTP wrong items",
            lambda n: service.post("/v1/evaluations", {"cases": [{"request": "a", "expected": [None] * n}]}),
            None,
            600_000,
            "expected",
        ),
        Trial("HTTP batch", batch, 1000, 300_000, "1000"),
        Trial("HTTP evaluation", evaluation, 20_000, 80_000, "20000"),
        Trial("HTTP callers at once", service.crowd, 100, 900, "busy"),
        Trial("MCP search", search, 200_000, 3 * 10**6),
        Trial("proxy body", lambda n: chat(text=words(1000) * (n // 1000)), 63 * 10**6, 3 * 10**8),
        Trial("proxy tools", many_tools, 10_000, 250_000, "too_large"),
        Trial("proxy turns", lambda n: chat(turns=n), 2000, 10**6, "too_large"),
    ]
