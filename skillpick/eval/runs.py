"""Replaying recorded runs through the policy that the proxy uses: was each call's tool offered at its step?"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from skillpick.eval.screening import screen
from skillpick.eval.stats import Rate
from skillpick.router.essential import essential
from skillpick.router.query.identity import identity
from skillpick.router.router import Router
from skillpick.router.steps import RunPolicy
from skillpick.skills.case import Case, Run, RunCase
from skillpick.skills.run import ChatMessage


class Miss(NamedTuple):
    """A call whose tool was not offered."""

    tool: str
    request: str
    """The last thing that the user had said."""
    place: str


class Replayed(NamedTuple):
    run: Run
    calls: int
    missed: list[Miss]
    offered: list[int]
    """How many tools, each time that the model answered."""


@dataclass(frozen=True)
class RunEvaluation:
    results: list[Replayed]
    seen: list[Run]
    """Those that the router has learnt from."""

    @property
    def missed(self) -> list[Miss]:
        return [miss for result in self.results for miss in result.missed]

    @property
    def rates(self) -> dict[str, Rate]:
        calls = sum(result.calls for result in self.results)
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

    def to_dict(self) -> dict[str, Any]:
        """As in the JSON of `eval` and `gate`."""
        return self.metrics | {
            "runs": len(self.results),
            "runs_seen": len(self.seen),
            "calls": self.rates["call_recall"].total,
            "missed_calls": [miss._asdict() for miss in self.missed],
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
    fitted = screen([case for turns in runs.values() for case in turns], router, *others).fitted
    leaked = {identity(leak.case.request, leak.case.history) for leak in fitted}
    # Many honest runs share a turn, such as a greeting.
    seen = {run: None for run, turns in runs.items() if _most(identity(c.request, c.history) in leaked for c in turns)}
    player = Player(router)
    return RunEvaluation([player.replay(run) for run in runs if run not in seen], list(seen))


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
        calls, missed, counts = 0, [], []
        for position, message in enumerate(messages):
            request = message.text if message.role == "user" else request
            if message.role != "assistant":
                continue
            # The Responses API gives each call of one answer as an item of its own.
            if not position or messages[position - 1].role != "assistant":
                counts.append(len(offered := set(self.offer(messages[:position]))))
            calls += len(called := [name for name in message.called if name in real])
            missed += [Miss(name, request, run.place) for name in called if name not in offered]
        return Replayed(run, calls, missed, counts)

    def _as_offered(self, name: str) -> str:
        catalogue = self._policy.router.catalogue
        is_known = name in catalogue and catalogue.knows(name)
        return self._policy.names[catalogue.position(name)] if is_known else name


def _most(outcomes: Iterable[bool]) -> bool:
    counts = Counter(outcomes)
    return counts[True] > counts[False]
