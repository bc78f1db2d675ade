"""The way back: a tool with which a model finds the tools that were held back from it."""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import count, islice
from typing import Any

from skillpick.index.pieces import ends, well_formed
from skillpick.index.terms import STOP_WORDS, spaced
from skillpick.router.router import Router
from skillpick.skills.skill import Skill

MOST_SEARCHES = 3
"""In a row. After these, a model gets as many tools as fit, and no search."""

_NAME = "search_tools"
_FOUND = 8
"""New tools that one search brings. Another search costs a whole call, and a spare tool only a few tokens."""
_LONGEST_QUERY = 1000
_TOPICS, _LONGEST_TOPIC = 30, 24
_IDENTIFIER = re.compile(r"[\w.-]*\w")
_SAYS_NOTHING = STOP_WORDS | frozenset(
    """add all api check create delete details fetch find get info list mcp new read remove retrieve run search set
    show tool update""".split()  # noqa: SIM905
)


class ToolSearch:
    """Finds among a router's skills, but none that is hidden, retired or user-only. Tools go by their bare names."""

    def __init__(self, router: Router, taken: Iterable[str] = ()) -> None:
        """`taken` holds the names of the caller's tools that the router does not have."""
        self._router = router
        self._names = dict.fromkeys(skill.bare_name for skill in router.catalogue if not skill.user_only)
        used = {*taken, *(skill.bare_name for skill in router.catalogue)}
        self.name = next(name for at in count(1) if (name := _NAME + (f"_{at}" if at > 1 else "")) not in used)

    @cached_property
    def skill(self) -> Skill:
        """The tool's definition. It does not depend on what is offered, so it never spoils a prompt cache."""
        topics = ", ".join(_topics(self._names))
        query = {"type": "string", "description": "What the tool should do, in a few words, or its name."}
        return Skill(
            name=self.name,
            description=f"Loads more tools. You see only some of {len(self._names)}"
            + (f", which cover: {topics}. " if topics else ". ")
            + "If you lack a tool for the next step, search for it before you give up or use one that fits badly.",
            input_schema={
                "type": "object",
                "properties": {"query": query},
                "required": ["query"],
                "additionalProperties": False,
            },
            read_only=True,
        )

    @staticmethod
    def may_be_called(name: str) -> bool:
        """Whether the tool has this name beside some list of tools."""
        return bool(re.fullmatch(rf"{_NAME}(_\d+)?", name))

    @staticmethod
    def query_in(arguments: Any) -> str:
        """The text in a call's parsed arguments, even if the model gave it another key. Empty if there is none."""
        given = [arguments.get("query"), *arguments.values()] if isinstance(arguments, dict) else [arguments]
        texts = (" ".join(map(str, each)) if isinstance(each, list) else each for each in given)
        text = next((each for each in texts if isinstance(each, str) and each.strip()), "")
        return well_formed(ends(text, _LONGEST_QUERY)).strip()

    def find(self, query: str, offered: Collection[str] = (), allowed: Container[str] | None = None) -> list[str]:
        """The tools to offer from now on, the best first, and then what they depend on.

        Those that are `offered` already do not count, so the same search again goes further down the ranking. The best
        match is given even so, since the model may have overlooked it.
        """
        if not query.strip():
            return []
        catalogue = self._router.catalogue
        named = (word for word in _IDENTIFIER.findall(query) if word in self._names and spaced(word) != word)
        ranked = dict.fromkeys([*named, *self.ranked(query, _FOUND + len(offered), allowed)])
        permitted = [name for name in ranked if allowed is None or name in allowed]
        best = [*permitted[:1], *islice((name for name in permitted if name not in offered), _FOUND)]
        needed = catalogue.with_dependencies([self._positions[name] for name in best])
        names = dict.fromkeys([*best, *(catalogue.skills[position].bare_name for position in needed)])
        return [name for name in names if name in self._names and (allowed is None or name in allowed)]

    def ranked(self, query: str, most: int, allowed: Container[str] | None = None) -> list[str]:
        """The best matches, however poor."""
        only = None if allowed is None else [skill for skill in self._router.catalogue if skill.bare_name in allowed]
        matches = self._router.route(query, most, only=only).matches
        return [match.skill.bare_name for match in matches if not match.skill.user_only]

    @staticmethod
    def answer(found: Sequence[str]) -> str:
        """The result of the call. The definitions go into the list of tools."""
        if not found:
            return "No tool was found. Say in a few words what it should do, or go on with the tools that you have."
        return f"You can now call these tools, the best match first: {', '.join(found)}."

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {skill.bare_name: position for position, skill in enumerate(self._router.catalogue)}


def _topics(names: Iterable[str]) -> list[str]:
    """Words that together describe the most names: a greedy cover, in which a name counts less each time."""
    having = defaultdict[str, list[str]](list)
    for name in (weights := dict.fromkeys(names, 1.0)):
        for word in _words(name):
            having[word].append(name)
    gains = {word: float(len(having[word])) for word in sorted(having)}
    topics: list[str] = []
    while gains and len(topics) < _TOPICS:
        topics.append(best := max(gains, key=gains.__getitem__))
        del gains[best]
        for name in having[best]:
            for word in gains.keys() & _words(name):
                gains[word] -= weights[name] * 0.75
            weights[name] *= 0.25
    return topics


@lru_cache(maxsize=50_000)
def _words(name: str) -> frozenset[str]:
    words = spaced(name).lower().split()
    return frozenset(word for word in words if word.isalpha() and 1 < len(word) <= _LONGEST_TOPIC) - _SAYS_NOTHING
