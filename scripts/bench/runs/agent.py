"""A scripted model that makes a run's recorded calls, and searches when it lacks a tool."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from skillpick import Router
from skillpick.eval.offers import Tokens
from skillpick.eval.runs import Player
from skillpick.router.search import MOST_SEARCHES, ToolSearch
from skillpick.skills.case import Run
from skillpick.skills.writers import Toolbox

WORDS: dict[str, str] = json.loads(Path(__file__).with_name("searches.json").read_bytes())
"""What it searches for. A model wrote these from the tools' names, in other words than theirs."""


class Request(NamedTuple):
    """One call of the model, in tokens."""

    tools: tuple[str, ...]
    definitions: int
    history: int
    answer: int


class Played(NamedTuple):
    trimmed: list[Request]
    whole: list[Request]
    searches: int
    found_all: bool
    """Whether the searches found every tool that it lacked, before the bound at which all tools are sent."""


class Agent:
    def __init__(self, router: Router) -> None:
        self._player, self._search, self._count = Player(router), ToolSearch(router), router.count_tokens
        self._all, self._sizes = tuple(skill.name for skill in router.catalogue), dict(Tokens(router).each)
        search = self._search.skill
        self._sizes[search.name] = router.count_tokens(Toolbox([search]).write([search], "openai")[0])
        self._definitions = cache(lambda tools: sum(map(self._sizes.__getitem__, tools)))

    def play(self, run: Run) -> Played:
        messages, sizes = self._player.messages(run), list(map(self._count, run.written))
        trimmed, whole, searches, found_all = [], [], 0, True
        for position, message in enumerate(messages):
            if message.role != "assistant":
                continue
            offered, history = self._player.offer(messages[:position]), sum(sizes[:position])
            whole.append(self._request(self._all, history, sizes[position]))
            request = next(each.text for each in reversed(messages[:position]) if each.role == "user")
            for name in message.called:
                # It tries its own words, then the user's, and then its own again.
                for query in [WORDS[name], request, WORDS[name]][:MOST_SEARCHES]:
                    if name in offered:
                        break
                    call = self._count({"tool_calls": [{"name": self._search.name, "arguments": {"query": query}}]})
                    trimmed.append(self._request(self._with_search(offered), history, call))
                    found = self._search.find(query, offered)
                    offered = list(dict.fromkeys([*offered, *found]))
                    history, searches = history + call + self._count(self._search.answer(found)), searches + 1
                if name not in offered:
                    offered, found_all = list(self._all), False
            trimmed.append(self._request(self._with_search(offered), history, sizes[position]))
        return Played(trimmed, whole, searches, found_all)

    def _with_search(self, offered: list[str]) -> tuple[str, ...]:
        return (self._search.name, *offered) if len(offered) < len(self._all) else self._all

    def _request(self, tools: tuple[str, ...], history: int, answer: int) -> Request:
        return Request(tools, self._definitions(tools), history, answer)
