"""Replaying recorded runs through the policy that the proxy uses: was each call's tool offered at its step?"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from skillpick.eval.screening import screen, without
from skillpick.eval.stats import Rate
from skillpick.router.essential import essential
from skillpick.router.query.identity import identity
from skillpick.router.router import Router
from skillpick.router.steps import RunPolicy
from skillpick.skills.case import Case, Run, RunCase
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.run import ChatMessage


class ReplayedCall(NamedTuple):
    tool: str
    request: str
    """The last thing that the user had said."""
    place: str
    message: int
    """Its number in the run."""
    offered: bool


class Replayed(NamedTuple):
    run: Run
    calls: list[ReplayedCall]
    offered: list[int]
    """How many tools, each time that the model answered."""

    @property
    def missed(self) -> list[ReplayedCall]:
        return [call for call in self.calls if not call.offered]


@dataclass(frozen=True)
class RunEvaluation:
    router: Router
    results: list[Replayed]
    seen: Sequence[Run] = ()
    """Those that were left out, since a router has learnt from them."""
    copies: frozenset[str] = frozenset()
    """The texts that gave them away."""

    @property
    def missed(self) -> list[ReplayedCall]:
        return [call for result in self.results for call in result.missed]

    @property
    def rates(self) -> dict[str, Rate]:
        calls = sum(len(result.calls) for result in self.results)
        return {
            "call_recall": Rate(calls - len(self.missed), calls),
            "run_recall": Rate(sum(not result.missed for result in self.results), len(self.results)),
        }

    @property
    def tools_offered(self) -> float | None:
        counts = [count for result in self.results for count in result.offered]
        return sum(counts) / len(counts) if counts else None

    @property
    def metrics(self) -> dict[str, float | None]:
        return {name: rate.value for name, rate in self.rates.items()} | {"tools_offered": self.tools_offered}

    def unaided(self) -> list[Replayed]:
        """How the seen runs go with a router that has not learnt from them."""
        if not self.seen:
            return []
        router, catalogue = without(self.router, self.copies), self.router.catalogue
        known = ((_position(catalogue, name) for name in run.succeeded()) for run in self.seen)
        called = Counter(tuple(sorted({at for at in positions if at is not None})) for positions in known)
        training = replace(router.training, runs=tuple((Counter(router.training.runs) - called).elements()))
        return list(map(Player(Router(router.catalogue, router.settings, training)).replay, self.seen))

    def to_dict(self) -> dict[str, Any]:
        """As in the JSON of `eval` and `gate`."""
        return self.metrics | {
            "runs": len(self.results),
            "runs_seen": len(self.seen),
            "calls": self.rates["call_recall"].total,
            "missed_calls": [{"tool": c.tool, "request": c.request, "place": c.place} for c in self.missed],
            "missed_tools": dict(Counter(miss.tool for miss in self.missed).most_common()),
        }


def evaluate_runs(router: Router, cases: Iterable[Case], *others: Router) -> RunEvaluation | None:
    """Of the runs that these cases come from, if any does. A run that one of the routers has seen is left out."""
    runs = defaultdict[Run, list[Case]](list)
    for case in cases:
        if isinstance(case, RunCase):
            runs[case.run].append(case)
    if not runs:
        return None
    screened = screen([case for turns in runs.values() for case in turns], router, *others)
    leaked = {identity(leak.case.request, leak.case.history) for leak in screened.fitted}
    # Many honest runs share a turn, such as a greeting.
    seen = {run: None for run, turns in runs.items() if _most(identity(c.request, c.history) in leaked for c in turns)}
    player = Player(router)
    results = [player.replay(run) for run in runs if run not in seen]
    return RunEvaluation(router, results, list(seen), screened.copies)


class Player:
    """Stands for the proxy, in front of an agent that sends the whole catalogue with each request."""

    def __init__(self, router: Router) -> None:
        self._policy = RunPolicy(router)
        described = zip(self._policy.names, (skill.description for skill in router.catalogue), strict=True)
        self._essential = essential(dict(described))
        self._named = cache(self._as_offered)

    def messages(self, run: Run) -> list[ChatMessage]:
        """With the names that the policy gives the tools."""
        return [message._replace(called=tuple(map(self._named, message.called))) for message in run.messages()]

    def offer(self, messages: Sequence[ChatMessage]) -> list[str]:
        return self._policy.offer(messages, self._essential, self._policy.router.settings.proxy.max_tools)

    def replay(self, run: Run) -> Replayed:
        """A call that failed, to a tool that does not exist, is the model's own mistake and does not count."""
        messages, request, offered = self.messages(run), "", set[str]()
        real = {*self._policy.names, *map(self._named, run.succeeded())}
        calls, counts = [], []
        for position, message in enumerate(messages):
            request = message.text if message.role == "user" else request
            if message.role != "assistant":
                continue
            # The Responses API gives each call of one answer as an item of its own.
            if not position or messages[position - 1].role != "assistant":
                counts.append(len(offered := set(self.offer(messages[:position]))))
            called = (name for name in message.called if name in real)
            calls += [ReplayedCall(name, request, run.place, position, name in offered) for name in called]
        return Replayed(run, calls, counts)

    def _as_offered(self, name: str) -> str:
        position = _position(self._policy.router.catalogue, name)
        return name if position is None else self._policy.names[position]


def _position(catalogue: Catalogue, name: str) -> int | None:
    return catalogue.position(name) if name in catalogue and catalogue.knows(name) else None


def _most(outcomes: Iterable[bool]) -> bool:
    counts = Counter(outcomes)
    return counts[True] > counts[False]
