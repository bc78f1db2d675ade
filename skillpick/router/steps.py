"""The tools to offer at each step of an agent's run. The proxy, the adapters and `eval` all ask here."""

import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from cachetools import LRUCache

from skillpick.index.pieces import ends
from skillpick.router.offer import ConversationOffer, TurnOffer
from skillpick.router.router import Router
from skillpick.skills.case import Message
from skillpick.skills.run import ChatMessage

MAX_TOOLS = 128
"""The most that OpenAI takes in one request."""
_LONGEST_TEXT = {"user": 20_000, "assistant": 1000, "tool": 1000}
_CONTEXT = 8
"""How many turns before a turn have a say in its route."""
_STRIDE = 500
"""Of a very long conversation, the assistant's and tools' words count in the last one or two such runs of turns."""

# Each request repeats the turns before it. One cache for all policies bounds the memory of a proxy with many lists.
_ROUTED, _LOCK, _SERIALS = LRUCache[int, TurnOffer](50_000), threading.Lock(), count()


class Utterance(NamedTuple):
    """A text to route, with the role and text of the turns that it follows."""

    role: str
    text: str
    before: tuple[tuple[str, str], ...] = ()

    @property
    def history(self) -> list[Message]:
        return [Message(role=role, content=text) for role, text in self.before]

    @property
    def size(self) -> int:
        return len(self.text) + sum(len(text) for _, text in self.before)


class RunPolicy:
    """Safe to share between threads. `hidden` names tools that the router lacks, but that a run may have called."""

    def __init__(self, router: Router, hidden: Collection[str] = ()) -> None:
        self.router, self._serial = router, next(_SERIALS)
        self._core = [skill.bare_name for skill in router.policy.offered()]
        self._known = {*hidden, *(skill.bare_name for skill in router.catalogue)}

    def offer(self, messages: Sequence[ChatMessage], insisted: Iterable[str] = (), room: int = MAX_TOOLS) -> list[str]:
        """The names to offer next, with those that the caller insists on. They depend on nothing but the arguments.

        As the messages grow, the list grows at its end only, until it is out of `room`.
        """
        conversation = ConversationOffer(self._core, self._known, room)
        for message, utterance in _utterances(messages):
            if utterance:
                offered = self.read(utterance)
                (conversation.offer if message.role == "user" else conversation.suggest)(offered)
                if offered.provisional and len(self._known) <= room:
                    conversation.keep(skill.bare_name for skill in self.router.catalogue)
            conversation.keep(message.called)
        conversation.keep(insisted)
        return list(conversation.names)

    def unread(self, messages: Sequence[ChatMessage]) -> Iterator[Utterance]:
        """What `offer` would have to route. A server can `read` these one by one, and `offer` is then quick."""
        for _, utterance in _utterances(messages):
            if utterance and (not (offered := self._remembered(utterance)) or offered.provisional):
                yield utterance

    def read(self, utterance: Utterance) -> TurnOffer:
        if not (offered := self._remembered(utterance)):
            policy = self.router.policy
            route = self.router.route(utterance.text, policy.depth, utterance.history)
            offered = policy.for_turn(route, by_user=utterance.role == "user")
            with _LOCK:
                _ROUTED[hash((self._serial, utterance))] = offered
        return offered

    def _remembered(self, utterance: Utterance) -> TurnOffer | None:
        with _LOCK:
            offered = _ROUTED.get(hash((self._serial, utterance)))
        outdated = offered and offered.provisional and self.router.ready_for(utterance.text, utterance.history)
        return None if outdated else offered


def _utterances(messages: Sequence[ChatMessage]) -> Iterator[tuple[ChatMessage, Utterance | None]]:
    spoken: list[tuple[str, str]] = []
    start = (len(messages) // _STRIDE - 1) * _STRIDE
    for position, message in enumerate(messages):
        role = message.role
        # The user's words always count: an agent may work on one request for thousands of turns.
        counts = role == "user" or (role in _LONGEST_TEXT and position >= start)
        if counts and (text := ends(message.text, _LONGEST_TEXT[role]).strip()):
            yield message, Utterance(role, text, tuple(spoken[-_CONTEXT:]) if role == "user" else ())
            spoken.append((role, text))
        else:
            yield message, None
