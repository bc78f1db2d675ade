"""What the messages of a run tell about the tools that it will call."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from skillpick.index.pieces import ends, passages, sentences, size
from skillpick.router.parameters import Foresight, Offering
from skillpick.router.relations import Field, Relations, identifiers_in
from skillpick.router.router import Router
from skillpick.skills.case import Message
from skillpick.skills.messages import without_notes
from skillpick.skills.run import ChatMessage

_ROUTED = {"system": 1000, "user": 20_000, "assistant": 1000, "tool": 1000}
_SEARCHED = {"system": 200_000, "tool": 50_000}
"""How many characters of a message are routed, and how many are searched for names."""
_CONTEXT = 8
"""How many turns before a turn have a say in its route."""
_STRIDE = 500
"""Of a very long conversation, all but the user's words count only in the last one or two such runs of messages."""
_MOST_RULES = 100
"""A system prompt with more sentences is routed in about this many passages."""
_MOST_PROMPTS = 4
"""Any later system message is taken for a note, and is routed whole."""


class Utterance(NamedTuple):
    """A text to route, with the role and text of the turns that it follows."""

    role: str
    text: str
    before: tuple[tuple[str, str], ...] = ()
    searched: str = ""
    """The longer text in which to look for names."""

    @property
    def history(self) -> list[Message]:
        return [Message(role=role, content=text) for role, text in self.before]

    @property
    def size(self) -> int:
        """A measure of the work, in routed characters."""
        return len(self.text) + sum(len(text) for _, text in self.before) + len(self.searched) // 20


class Clues(NamedTuple):
    """Of one utterance. Skills go by their positions."""

    asked: dict[int, float]
    """The matches that count, the best first, with their confidences."""
    needed: tuple[int, ...] = ()
    """Those that each answer a part of what the user asked."""
    named: tuple[int, ...] = ()
    fields: frozenset[Field] = frozenset()
    """The identifiers in a tool's result."""
    plausible: tuple[int, ...] = ()
    """For a request in another language, all that a route offers: the model may have missed a word of it."""
    provisional: bool = False


def utterances(messages: Sequence[ChatMessage]) -> Iterator[list[Utterance]]:
    """Those of each message. A system prompt has one for each of its rules."""
    spoken: list[tuple[str, str]] = []
    start, prompts = (len(messages) // _STRIDE - 1) * _STRIDE, 0
    for position, message in enumerate(messages):
        role, said = message.role, without_notes(message.text) if message.role == "user" else message.text
        searched = ends(said, _SEARCHED[role]) if role in _SEARCHED else ""
        text = ends(said, _ROUTED[role]).strip() if role in _ROUTED else ""
        if text and role == "system" and (prompts := prompts + 1) <= _MOST_PROMPTS:
            yield [Utterance(role, ends(rule, _ROUTED[role]), searched=rule) for rule in _rules(searched)]
        # The user's words always count: an agent may work on one request for thousands of turns.
        elif text and (role == "user" or position >= start):
            yield [Utterance(role, text, tuple(spoken[-_CONTEXT:]) if role == "user" else (), searched)]
            spoken += [] if role == "system" else [(role, text)]
        else:
            yield []


def clues_in(utterance: Utterance, router: Router, relations: Relations) -> Clues:
    """With `top_k`, a request gives just its best matches, and a system prompt only the names in it."""
    named, policy, top_k = tuple(relations.named_in(utterance.searched)), router.policy, router.settings.top_k
    if utterance.role == "system" and top_k:
        return Clues({}, named=named)
    route = router.route(utterance.text, policy.depth, utterance.history, literal=utterance.role != "user")
    matches = {router.catalogue.position(match.name): match.confidence for match in route.matches}
    asked = {position: confidence for position, confidence in matches.items() if position not in policy.core}
    if utterance.role != "user":
        least = Foresight.implied if utterance.role == "system" else Offering.hinted
        hinted = {position: confidence for position, confidence in asked.items() if confidence >= least}
        fields = identifiers_in(utterance.searched) if utterance.role == "tool" else frozenset()
        return Clues(hinted, named=named, fields=fields, provisional=route.provisional)

    needed = tuple(matches)[: min(route.intents, top_k or route.intents)]
    plausible = [position for position, confidence in asked.items() if confidence >= Offering.plausible]
    plausible = plausible if router.crosses_languages(utterance.text, utterance.history) else []
    return Clues(dict(islice(asked.items(), top_k)), needed, plausible=tuple(plausible), provisional=route.provisional)


@lru_cache(maxsize=64)
def _rules(prompt: str) -> list[str]:
    found = sentences(prompt)
    return found if len(found) <= _MOST_RULES else passages(prompt, 3 * size(prompt) // (2 * _MOST_RULES))
