"""The generated parts of docs/peers.md, each under the name of its marker."""

import os
from collections.abc import Sequence
from dataclasses import astuple

from bench.peers.accuracy import Best, Score
from bench.peers.contenders import BARE, KEYWORDS, OURS, PEERS, RATEL, TUNED, Contender, Entry
from bench.peers.measure import IN_FULL, Standing, Timing
from bench.peers.processor import processor
from bench.peers.task import Task
from bench.shared.tables import Table, markdown, rounded

ERROR_SHARE, SPEED_UP, OVER_ENCODER = 0.5, 3, 1.3


def parts(outcomes: list[Standing]) -> dict[str, str]:
    tables = accuracy, latency, costs, settings, losses
    return {table.__name__: "\n".join(markdown(table(outcomes))) for table in tables} | {"load": load()}


def accuracy(outcomes: list[Standing]) -> Table:
    yield ["top1 / recall at 5", OURS.name, *(peer.name for peer in PEERS), "our errors, of the best peer's", "goal"]
    for each in outcomes:
        scores = [each.ours, *(chosen.test for chosen in each.peers.values())]
        ours, theirs = 100 - each.ours.top1, 100 - max(score.top1 for score in scores[1:])
        met = ours <= ERROR_SHARE * theirs if each.task.taught else ours < theirs
        share = f"{ours / theirs:.2f}" if theirs else "-"
        yield [str(each.task), *(_scored(score, scores) for score in scores), share, _verdict(met)]


def latency(outcomes: Sequence[Timing]) -> Table:
    timed = dict.fromkeys(entry for each in outcomes for entry in each.costs)
    entries = [
        entry for entry in timed if entry.manner != TUNED and (entry.contender != RATEL or entry.manner == KEYWORDS)
    ]
    ratios = "fastest embedding peer, over ours", "ours, over the encoder"
    yield [f"ms, p50 (p99), on {processor()}", *map(str, entries), *ratios]
    for each in outcomes:
        ours, found = each.our_cost.p50, map(each.costs.get, entries)
        fastest = min((cost.p50 for entry, cost in each.costs.items() if entry.embeds_as_it_comes), default=None)
        over = ours / each.costs[Entry(BARE)].p50
        yield [
            str(each.task),
            *(f"{rounded(cost.p50)} ({rounded(cost.p99)})" if cost else "-" for cost in found),
            f"{fastest / ours:.1f}x, {_verdict(fastest / ours >= SPEED_UP)}" if fastest else "-",
            f"{over:.2f}x, {_verdict(over <= OVER_ENCODER)}",
        ]


def costs(outcomes: list[Standing]) -> Table:
    yield [f"on {processor()}", "p50, ms", "p99, ms", "build, s", "start-up, s", "peak memory, MB", "install, MB"]
    for each in _in_full(outcomes):
        yield [f"**{each.task}**", *[""] * 6]
        for entry, cost in each.costs.items():
            yield [str(entry), *map(rounded, (*astuple(cost), entry.megabytes))]


def settings(outcomes: list[Standing]) -> Table:
    yield ["changed from plain (top1 on val)", *(peer.name for peer in PEERS)]
    for each in outcomes:
        yield [str(each.task), *(_chosen(peer, each.peers[peer]) for peer in PEERS)]


def losses(outcomes: list[Standing]) -> Table:
    yield ["measure", "who is ahead of skillpick"]
    ahead: dict[str, list[str]] = {}
    for each in outcomes:
        for title, field in (("top1", "top1"), ("recall at 5", "recall")):
            for peer, chosen in each.peers.items():
                if getattr(chosen.test, field) > getattr(each.ours, field):
                    ahead.setdefault(title, []).append(f"{peer.name} on {each.task}")
    for title, places in ahead.items():
        yield [title, "; ".join(places)]

    titles = {
        "p50": "median time",
        "p99": "p99 time",
        "build": "build",
        "start_up": "start-up",
        "memory": "peak memory",
    }
    for field, title in titles.items():
        wins: dict[Entry, list[bool]] = {}
        for each in outcomes if field in ("p50", "p99") else _in_full(outcomes):
            for entry, cost in each.costs.items():
                if entry.contender in PEERS and (figure := getattr(cost, field)):
                    wins.setdefault(entry, []).append(figure < getattr(each.our_cost, field))
        if places := [f"{entry} ({sum(won)} of {len(won)} runs)" for entry, won in wins.items() if any(won)]:
            yield [title, "; ".join(places)]
    if smaller := [peer.name for peer in PEERS if peer.environment.megabytes < OURS.environment.megabytes]:
        yield ["install size", "; ".join(smaller)]


def taught(tasks: dict[Task, dict[Contender, Best]]) -> Table:
    yield ["top1: settings changed from plain (top1 on val)", *(peer.name for peer in PEERS)]
    for task, peers in tasks.items():
        yield [str(task), *(f"{peers[peer].test.top1:.1f}: {_chosen(peer, peers[peer])}" for peer in PEERS)]


def load() -> str:
    cores, average = len(os.sched_getaffinity(0)), os.getloadavg()[1]
    warning = " **Other work was running, so these times say little.**" if average > 1.5 * cores else ""
    return f"Measured on {processor()}, at a load average of {average:.1f}.{warning}"


def _in_full(outcomes: list[Standing]) -> list[Standing]:
    return [each for each in outcomes if each.task.folder.name == IN_FULL]


def _chosen(peer: Contender, chosen: Best) -> str:
    changed = [key for key in peer.choices if chosen.settings[key] != peer.plain[key]]
    words = ", ".join(key if chosen.settings[key] is True else f"{key} `{chosen.settings[key]}`" for key in changed)
    return f"{words or 'nothing'} ({f'{chosen.val.top1:.1f}' if chosen.val else 'chosen on test'})"


def _scored(score: Score, rivals: list[Score]) -> str:
    tops = map(max, zip(*rivals, strict=True))
    return " / ".join(f"**{it:.1f}**" if it == top else f"{it:.1f}" for it, top in zip(score, tops, strict=True))


def _verdict(met: bool) -> str:
    return "met" if met else "**missed**"
