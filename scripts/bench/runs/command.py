"""Replays bfcl_runs through the proxy's policy: the tools offered, a model that searches, a peer, and the bill."""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from statistics import mean, median
from typing import Annotated

import uvloop
from typer import Option

from bench.runs.agent import Agent
from bench.runs.bill import PRICES, dollars
from bench.shared.clients import Http, Upstream, as_tools, asking
from bench.shared.data import ROOT, OnSplit, Row, Sets, SetsFolder, Split
from bench.shared.processes import serving
from bench.shared.tables import print_table
from skillpick import Router
from skillpick.eval.runs import Player, RunEvaluation
from skillpick.skills.case import Run, RunCase

NAME = "bfcl_runs"
LARGE, HUGE = 527, 4000
RECALL = ("policy", "tools", "learnt", "call_recall", "run_recall", "tools_offered", "searches a run", "after searches")
BILL = ("tools", "learnt", "prices", "cents a run", "with every tool", "share", "share, if that list is cached already")


def routers(sets: Sets, count: int) -> Iterator[tuple[str, Router]]:
    """Over tools as the proxy gets them, without tags or output schemas. livemcpbench's make up the number."""
    own = sets.rows(NAME, "skills")
    taken = {skill["name"] for skill in own}
    others = (skill for skill in sets.rows("livemcpbench", "skills") if skill["name"] not in taken)
    tools = as_tools([*own, *others][:count])
    yield "none", Router.load(tools)
    yield "100", Router.load(tools, examples=sets.file(NAME, "train"))


def peer_row(sets: Sets, k: int) -> Sequence[object]:
    from bench.peers.command import CACHES, QUIET
    from bench.peers.environments import LLAMA_INDEX

    command = [LLAMA_INDEX.python, "-m", "bench.runs.peer", sets.folder / NAME, sets.split, str(k)]
    printed = subprocess.check_output(command, cwd=ROOT / "scripts", env=os.environ | QUIET | CACHES, text=True)
    settings, calls, runs = json.loads(printed.splitlines()[-1])
    return f"LlamaIndex, {', '.join(settings.values())}", 128, "none", f"{calls:.1%}", f"{runs:.0%}", k, "", ""


def report(sets: Sets, runs: list[Run], *, peer: bool) -> None:
    recall: list[Sequence[object]] = [RECALL]
    bills: list[Sequence[object]] = [BILL]
    for count in (128, LARGE):
        for learnt, router in routers(sets, count):
            replayed = RunEvaluation(router, list(map(Player(router).replay, runs)))
            calls, whole_runs, offered = (figure or 0 for figure in replayed.metrics.values())
            played = list(map(Agent(router).play, runs))
            searched = f"{mean(each.searches for each in played):.2f}", f"{mean(each.found_all for each in played):.0%}"
            recall.append(
                ("skillpick", count, learnt, f"{calls:.1%}", f"{whole_runs:.0%}", f"{offered:.1f}", *searched)
            )
            if peer and (count, learnt) == (128, "none"):
                recall.append(peer_row(sets, round(offered + 0.5)))
            for model, prices in PRICES.items():
                ours = 100 * mean(dollars(each.trimmed, prices) for each in played)
                cold, warm = (100 * mean(dollars(each.whole, prices, warm=w) for each in played) for w in (False, True))
                bills.append(
                    (count, learnt, model, f"{ours:.1f}", f"{cold:.1f}", f"{ours / cold:.0%}", f"{ours / warm:.0%}")
                )
    print_table(recall)
    print_table(bills)


async def one_new_tool(skills: list[Row]) -> None:
    async with Upstream().running() as upstream:
        with serving("--upstream", upstream.url) as proxy:
            connection, times = await Http.to(proxy.port), []
            for number in range(12):
                tools = as_tools([*skills, {"name": f"feed_cat_{number}", "description": f"Feed cat {number}."}])
                reply = await connection.chat(asking("What is the weather in Paris?"), tools)
                assert number == 0 or b"x-skillpick-outcome: trimmed" in reply.head, reply.head
                times.append(reply.seconds)
    print(f"One new tool among {len(skills):,}: {1000 * median(times[1:]):,.0f} ms")


def main(
    sets: SetsFolder,
    split: OnSplit = Split.test,
    peer: Annotated[bool, Option(help="Install LlamaIndex, as `bench peers` does, and measure it too.")] = True,
    speed: Annotated[bool, Option("--speed", help="Only time a request whose list has one new tool.")] = False,
) -> None:
    data = Sets(sets, split)
    if speed:
        uvloop.run(one_new_tool(data.rows("seal_tools", "skills")[:HUGE]))
    else:
        report(data, list({case.run: None for case in data.cases(NAME) if isinstance(case, RunCase)}), peer=peer)
