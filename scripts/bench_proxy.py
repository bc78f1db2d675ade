"""What the proxy costs and saves, against a scripted upstream on loopback that answers at once.

python scripts/bench_proxy.py SETS GITHUB_TOOLS [--only overhead|recall]

GITHUB_TOOLS is the `tools/list` result of GitHub's MCP server.
"""

import asyncio
import json
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from itertools import count, cycle, islice, pairwise
from pathlib import Path
from statistics import mean, median
from typing import Any

import uvloop
from bench_service import Reply, connect, ms, timed

from skillpick import Router
from skillpick.skills.skill import Skill
from skillpick.skills.sources import load_catalogue

ROUNDS, PER_ROUND = 10, 50
CONVERSATIONS = 500
MODES = {"`-k 5`": ["-k", "5"], "default": []}
Json = dict[str, Any]
Chat = Callable[[list[Json], list[Json]], Awaitable[Reply]]


class Upstream:
    last = b""

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError):
            while head := (await reader.readuntil(b"\r\n\r\n")).lower():
                self.last = await reader.readexactly(int(head.partition(b"content-length:")[2].partition(b"\r")[0]))
                writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}")
        writer.close()

    @property
    def tools(self) -> list[Json]:
        return json.loads(self.last)["tools"]


async def chatting(port: int) -> Chat:
    call = await connect(port)
    return lambda messages, tools: call(
        "POST /v1/chat/completions", {"model": "m", "messages": messages, "tools": tools}
    )


@asynccontextmanager
async def proxied(options: list[str]) -> AsyncIterator[tuple[Chat, Chat, Upstream]]:
    """A client of a new proxy, and one that goes straight to its upstream."""
    upstream = Upstream()
    server = await asyncio.start_server(upstream.answer, "127.0.0.1", limit=2**22)
    port = server.sockets[0].getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        arguments = ["--upstream", f"http://127.0.0.1:{port}", "--port", "0", "--store", f"{folder}/store.db", *options]
        process = subprocess.Popen([sys.executable, "-m", "skillpick", "serve", *arguments], cwd=folder, stderr=log)
        try:
            while '"url"' not in (said := Path(log.name).read_text()):
                if process.poll() is not None:
                    sys.exit(said)
                await asyncio.sleep(0.1)
            url = next(line["url"] for line in map(json.loads, said.splitlines()) if "url" in line)
            yield await chatting(int(url.rpartition(":")[2])), await chatting(port), upstream
        finally:
            process.terminate()
            process.wait()
            server.close()


def as_tools(skills: Iterable[Skill]) -> list[Json]:
    fields = ({"name": s.name, "description": s.description, "parameters": s.input_schema} for s in skills)
    return [{"type": "function", "function": function} for function in fields]


def asking(request: str) -> list[Json]:
    return [{"role": "user", "content": request}]


def saved(router: Router, tools: list[Json], offers: list[list[Json]]) -> str:
    tokens = {name(tool): router.count_tokens(json.dumps(tool, ensure_ascii=False)) for tool in tools}
    offered, total = mean(sum(tokens[name(tool)] for tool in offer) for offer in offers), sum(tokens.values())
    return f"{mean(map(len, offers)):.1f} tools, {offered:,.0f} of {total:,} tokens ({1 - offered / total:.1%} saved)"


def name(tool: Json) -> str:
    return tool["function"]["name"]


async def overhead(github: list[Skill], copies: int) -> None:
    """No request repeats, so none is answered from memory. In rounds, so that other work falls on all three alike."""
    skills = [
        skill.revised(name=f"{skill.name}_{copy}" if copy else skill.name) for copy in range(copies) for skill in github
    ]
    tools, router = as_tools(skills), Router(load_catalogue(skills), transient=True)
    titles = cycle(skill.description.partition(".")[0][:60] for skill in github)
    requests = (f"{title} in acme/shop{number}" for number, title in zip(count(), titles))
    inside, direct, through, offers = list[float](), list[float](), list[float](), list[list[Json]]()
    async with proxied(["-k", "5"]) as (proxy, straight, upstream):
        first = await proxy(asking(next(requests)), tools)
        if b"outcome: trimmed" not in first.head:
            sys.exit(f"The first request was not trimmed after {first.seconds:.0f} s. Is the machine busy?")
        for _ in range(ROUNDS):
            inside += [timed(router, request) for request in islice(requests, PER_ROUND)]
            direct += [(await straight(asking(request), tools)).seconds for request in islice(requests, PER_ROUND)]
            for request in islice(requests, PER_ROUND):
                through.append((await proxy(asking(request), tools)).seconds)
                offers.append(upstream.tools)
    added = median(through) - median(direct)
    print(f"{len(tools):,} tools, {len(json.dumps(tools)) / 1000:,.0f} KB: {saved(router, tools, offers)}")
    print(f"  in-process route: {ms(inside)}\n  straight to the upstream: {ms(direct)}\n  proxied: {ms(through)}")
    print(f"  added: {added * 1000:.2f} ms, {added / median(inside):.1f} routes; first request: {first.seconds:.1f} s")


async def conversations(folder: Path) -> None:
    """Each case is sent turn by turn, as a client would. Its last turn has the label."""
    router = Router.load(folder / "skills.jsonl")
    tools, cases = as_tools(router.catalogue), rows(folder / "test.jsonl")[:CONVERSATIONS]
    for mode, options in MODES.items():
        offers, changed, found = list[list[Json]](), list[bool](), list[bool]()
        async with proxied(options) as (proxy, _, upstream):
            for case in cases:
                messages, sent = [*case.get("history", ()), *asking(case["request"])], []
                for end in (end for end, message in enumerate(messages, 1) if message["role"] == "user"):
                    await proxy(messages[:end], tools)
                    sent.append(upstream.tools)
                assert len(sent[-1]) < len(tools), "a request that passed whole would count as a success"
                offers += sent
                changed += [before != after for before, after in pairwise(sent)]
                found.append(any(name(tool) in case["expected"] for tool in sent[-1]))
        print(f"{folder.name}, {mode}: {saved(router, tools, offers)}, recall {mean(found):.1%}")
        print(f"  the list changed on {mean(changed):.1%} of {len(changed):,} later turns")


async def tasks(folder: Path) -> None:
    """Most need several tools. Only the opening request is sent, without what an agent would say on its way."""
    router = Router.load(folder / "skills.jsonl")
    tools, cases = as_tools(router.catalogue), rows(folder / "test.jsonl")
    for mode, options in MODES.items():
        offers, found = list[list[Json]](), list[list[bool]]()
        async with proxied(options) as (proxy, _, upstream):
            for case in cases:
                await proxy(asking(case["request"]), tools)
                offers.append(upstream.tools)
                assert len(offers[-1]) < len(tools), "a request that passed whole would count as a success"
                found.append([not set(group).isdisjoint(map(name, offers[-1])) for group in case["groups"]])
        print(f"{folder.name}, {mode}: {saved(router, tools, offers)}")
        print(f"  offered: {mean(map(mean, found)):.1%} of a task's tools, all of them for {mean(map(all, found)):.1%}")


def rows(file: Path) -> list[Json]:
    return list(map(json.loads, file.read_bytes().splitlines()))


async def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("github_tools", type=Path)
    parser.add_argument("--only", choices=["overhead", "recall"])
    arguments = parser.parse_args()
    if arguments.only != "recall":
        for copies in (1, 10):
            await overhead(list(load_catalogue([arguments.github_tools])), copies)
    if arguments.only != "overhead":
        await conversations(arguments.sets / "sgd_merged")
        await tasks(arguments.sets / "livemcpbench")


if __name__ == "__main__":
    uvloop.run(main())
