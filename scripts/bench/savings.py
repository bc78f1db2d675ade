"""The tokens that the proxy and the gateway save, and how often the proxy sends the right tool.

The model behind the proxy and the server behind the gateway are scripted.
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from itertools import pairwise
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import uvloop

from bench.shared.clients import Http, Upstream, as_tools, asking, gateway
from bench.shared.data import Row, Sets, SetsFolder
from bench.shared.processes import serving
from skillpick import Router

CONVERSATIONS = 500
MODES = {"`-k 5`": ["-k", "5"], "default": []}


@asynccontextmanager
async def proxied(tools: list[Row], options: list[str]) -> AsyncIterator[Callable[[list[Row]], Awaitable[list[Row]]]]:
    """A new proxy, as a function from messages to the tools that go on with them."""
    async with Upstream().running() as upstream:
        with serving("--upstream", upstream.url, *options) as proxy:
            connection = await Http.to(proxy.port)

            async def sent_with(messages: list[Row]) -> list[Row]:
                await connection.chat(messages, tools)
                return upstream.tools

            yield sent_with


def saved(router: Router, tools: list[Row], offers: list[list[Row]]) -> str:
    """The proxy's search tool counts among those offered."""
    sent = {name_of(tool): tool for offer in offers for tool in offer}
    tokens = {name_of(tool): tokens_of(router, tool) for tool in [*tools, *sent.values()]}
    offered, total = (
        mean(sum(tokens[name_of(tool)] for tool in offer) for offer in offers),
        sum(tokens[name_of(tool)] for tool in tools),
    )
    return f"{mean(map(len, offers)):.1f} tools, {offered:,.0f} of {total:,} tokens ({1 - offered / total:.1%} saved)"


def tokens_of(router: Router, document: object) -> int:
    return router.count_tokens(document)


def name_of(tool: Row) -> str:
    return str(tool["function"]["name"])


async def conversations(sets: Sets, name: str) -> None:
    """Each case is sent turn by turn, as a client would. Its last turn has the label."""
    router = sets.router(name)
    tools, cases = as_tools(sets.rows(name, "skills")), sets.rows(name)[:CONVERSATIONS]
    for mode, options in MODES.items():
        offers, changed, found = list[list[Row]](), list[bool](), list[bool]()
        async with proxied(tools, options) as sent_with:
            for case in cases:
                messages = [*case.get("history", ()), *asking(case["request"])]
                ends = (end for end, message in enumerate(messages, 1) if message["role"] == "user")
                sent = [await sent_with(messages[:end]) for end in ends]
                offers += sent
                changed += [before != after for before, after in pairwise(sent)]
                found.append(any(name_of(tool) in case["expected"] for tool in sent[-1]))
        print(f"{name}, {mode}: {saved(router, tools, offers)}, recall {mean(found):.1%}")
        print(f"  {mean([len(each) >= len(tools) for each in offers]):.1%} of the lists went whole, and count as found")
        print(f"  the list changed on {mean(changed):.1%} of {len(changed):,} later turns")


async def tasks(sets: Sets, name: str) -> None:
    """Most need several tools. Only the opening request is sent, without what an agent would say on its way."""
    router = sets.router(name)
    tools, cases = as_tools(sets.rows(name, "skills")), sets.rows(name)
    for mode, options in MODES.items():
        offers, found = list[list[Row]](), list[list[bool]]()
        async with proxied(tools, options) as sent_with:
            for case in cases:
                offers.append(await sent_with(asking(case["request"])))
                assert len(offers[-1]) < len(tools), "a request that passed whole would count as a success"
                found.append([not set(group).isdisjoint(map(name_of, offers[-1])) for group in case["groups"]])
        print(f"{name}, {mode}: {saved(router, tools, offers)}")
        print(f"  offered: {mean(map(mean, found)):.1%} of a task's tools, all of them for {mean(map(all, found)):.1%}")


async def searches(sets: Sets, name: str) -> None:
    router = sets.router(name)
    with TemporaryDirectory() as scratch:
        async with gateway(Path(scratch), sets.rows(name, "skills")) as client:
            listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in (await client.list_tools()).tools]
            asked = ({"request": case["request"]} for case in sets.rows(name))
            results = [await client.call_tool("search_skills", each) for each in asked]
    failed = [each.content for each in results if each.is_error]
    assert not failed, failed[0]
    found = [each.structured_content for each in results]
    print(f"{name}, the gateway: {tokens_of(router, router.tools('mcp')):,} tokens without it")
    print(f"  {tokens_of(router, listed):,} listed, {median(tokens_of(router, each) for each in found):,.0f} a search")


def main(sets: SetsFolder) -> None:
    uvloop.run(conversations(Sets(sets), "sgd_merged"))
    uvloop.run(tasks(Sets(sets), "livemcpbench"))
    uvloop.run(searches(Sets(sets), "livemcpbench"))
