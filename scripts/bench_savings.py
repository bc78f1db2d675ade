"""The tokens that the proxy and the gateway save, and how often the proxy sends the right tool.

python scripts/bench_savings.py SETS

The model behind the proxy and the server behind the gateway are scripted.
"""

import json
from argparse import ArgumentParser
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from itertools import pairwise
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import uvloop
from doors.clients import Http, Json, Upstream, as_tools, asking, gateway, serving

from skillpick import Router

CONVERSATIONS = 500
MODES = {"`-k 5`": ["-k", "5"], "default": []}


@asynccontextmanager
async def proxied(
    tools: list[Json], options: list[str]
) -> AsyncIterator[Callable[[list[Json]], Awaitable[list[Json]]]]:
    """A new proxy, as a function from messages to the tools that go on with them."""
    with TemporaryDirectory() as folder:
        async with (
            Upstream().running() as upstream,
            serving(Path(folder), "--upstream", f"http://127.0.0.1:{upstream.port}", *options) as port,
        ):
            connection = await Http.to(port)

            async def sent_with(messages: list[Json]) -> list[Json]:
                await connection.chat(messages, tools)
                return upstream.tools

            yield sent_with


def saved(router: Router, tools: list[Json], offers: list[list[Json]]) -> str:
    tokens = {name(tool): tokens_of(router, tool) for tool in tools}
    offered, total = mean(sum(tokens[name(tool)] for tool in offer) for offer in offers), sum(tokens.values())
    return f"{mean(map(len, offers)):.1f} tools, {offered:,.0f} of {total:,} tokens ({1 - offered / total:.1%} saved)"


def tokens_of(router: Router, document: object) -> int:
    return router.count_tokens(json.dumps(document, ensure_ascii=False))


def name(tool: Json) -> str:
    return str(tool["function"]["name"])


async def conversations(folder: Path) -> None:
    """Each case is sent turn by turn, as a client would. Its last turn has the label."""
    router = Router.load(folder / "skills.jsonl")
    tools, cases = as_tools(router.catalogue), rows(folder / "test.jsonl")[:CONVERSATIONS]
    for mode, options in MODES.items():
        offers, changed, found = list[list[Json]](), list[bool](), list[bool]()
        async with proxied(tools, options) as sent_with:
            for case in cases:
                messages = [*case.get("history", ()), *asking(case["request"])]
                ends = (end for end, message in enumerate(messages, 1) if message["role"] == "user")
                sent = [await sent_with(messages[:end]) for end in ends]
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
        async with proxied(tools, options) as sent_with:
            for case in cases:
                offers.append(await sent_with(asking(case["request"])))
                assert len(offers[-1]) < len(tools), "a request that passed whole would count as a success"
                found.append([not set(group).isdisjoint(map(name, offers[-1])) for group in case["groups"]])
        print(f"{folder.name}, {mode}: {saved(router, tools, offers)}")
        print(f"  offered: {mean(map(mean, found)):.1%} of a task's tools, all of them for {mean(map(all, found)):.1%}")


async def searches(folder: Path) -> None:
    router = Router.load(folder / "skills.jsonl")
    with TemporaryDirectory() as scratch:
        async with gateway(Path(scratch), router.catalogue) as client:
            listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in (await client.list_tools()).tools]
            asked = ({"request": case["request"]} for case in rows(folder / "test.jsonl"))
            found = [(await client.call_tool("search_skills", each)).structured_content for each in asked]
    assert all(found), "a search failed"
    print(f"{folder.name}, the gateway: {tokens_of(router, router.tools('mcp')):,} tokens without it")
    print(f"  {tokens_of(router, listed):,} listed, {median(tokens_of(router, each) for each in found):,.0f} a search")


def rows(file: Path) -> list[Json]:
    return list(map(json.loads, file.read_bytes().splitlines()))


async def main(sets: Path) -> None:
    await conversations(sets / "sgd_merged")
    await tasks(sets / "livemcpbench")
    await searches(sets / "livemcpbench")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, help="the folder of public sets")
    uvloop.run(main(parser.parse_args().sets))
