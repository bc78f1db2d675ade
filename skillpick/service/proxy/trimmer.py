"""From a request to the tools that go on with it."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from cachetools import LRUCache
from fastapi import HTTPException

from skillpick.live.release import Release
from skillpick.router.offer import ConversationOffer, TurnOffer
from skillpick.router.parameters import Offering
from skillpick.service.proxy.body import RawBody
from skillpick.service.proxy.dialects import ChatMessage, Dialect, named_by
from skillpick.service.proxy.lists import IndexedList, Lists
from skillpick.service.proxy.offer import Offer
from skillpick.service.proxy.picker import Picker
from skillpick.service.proxy.tool_list import ToolList
from skillpick.service.routing import Preparing
from skillpick.service.state import Service
from skillpick.service.tokens import Caller
from skillpick.skills.case import Message

log = logging.getLogger("skillpick")

_MOST_TOOLS = 10_000
_MOST_USER_TURNS = 10_000
_LARGEST_LIST = 16_000_000
_SECONDS_TO_ROUTE = 60
_CONTEXT = 8
"""How many turns before a turn have a say in its route."""
_STRIDE = 500
"""Of a very long conversation, the assistant's and tools' words count in the last one or two such runs of turns."""
_REMEMBERED_TURNS = 50_000


class Trimmer:
    def __init__(self, service: Service) -> None:
        self._settings, self._routing = service.settings, service.routing
        self._lists = Lists(service.settings, service.live.release)
        self._turn_offers = LRUCache[int, TurnOffer](_REMEMBERED_TURNS)

    async def offer(self, sent: bytes, dialect: Dialect, release: Release, adding_for: Caller | None) -> Offer:
        """Raises only for a body that is no JSON object. After any other failure, the request can go on unrouted."""
        unrouted = Offer("whole")
        try:
            async with asyncio.timeout(_SECONDS_TO_ROUTE):
                body = RawBody(sent)
                if len(tools := body.tools) > _LARGEST_LIST or (adding_for and len(release.skills) > _MOST_TOOLS):
                    return Offer("too_large")
                listed = self._lists.get(tools, release, (dialect.platform, adding_for) if adding_for else None)
                if not listed.tools.functions:
                    return unrouted
                turns = dialect.turns(body)
                unrouted = _unrouted(body, turns or [], listed.tools)
                if turns is None:
                    return replace(unrouted, outcome="unseen_history")
                return await self._offer(body, turns, listed, unrouted) if listed.tools.shown else unrouted
        except Preparing:
            return replace(unrouted, outcome="preparing")
        except HTTPException:
            raise
        except Exception:
            log.exception("Routing failed, so the request goes on with all of its tools.")
            return replace(unrouted, outcome="failed")

    async def _offer(self, body: RawBody, turns: list[ChatMessage], listed: IndexedList, unrouted: Offer) -> Offer:
        tools = listed.tools
        room = max(self._settings.proxy.max_tools - len(tools.fixed) - tools.namesakes, 1)
        if self._settings.mode == "full" or len(tools.shown) <= min(self._settings.top_k or Offering.most, room):
            names = _not_hidden(body, turns, tools)
            if not tools.added and len(names) == len(tools.functions):
                return Offer("whole", turns=tuple(turns), names=(*tools.fixed_names, *names))
            return _trimmed(body, turns, tools, names, await listed.picker.result())
        if len(tools.shown) > _MOST_TOOLS or sum(turn.role == "user" for turn in turns) > _MOST_USER_TURNS:
            return replace(unrouted, outcome="too_large")
        if not any(turn.role == "user" and turn.text for turn in turns):
            return replace(unrouted, outcome="no_text")

        picker = await listed.picker.result()
        conversation = ConversationOffer(picker.core, tools.functions, room)
        spoken: list[ChatMessage] = []
        start = (len(turns) // _STRIDE - 1) * _STRIDE
        for position, turn in enumerate(turns):
            # The user's words always count: an agent may work on one request for thousands of turns.
            if turn.text and (position >= start or turn.role == "user"):
                offered = await self._offer_for(listed, picker, turn, spoken[-_CONTEXT:])
                (conversation.offer if turn.role == "user" else conversation.suggest)(offered)
                spoken.append(turn)
            conversation.keep(turn.called)
        conversation.keep(named_by(body["tool_choice"]))
        return _trimmed(body, turns, tools, list(conversation.names), picker)

    async def _offer_for(
        self, listed: IndexedList, picker: Picker, turn: ChatMessage, before: Sequence[ChatMessage]
    ) -> TurnOffer:
        before = before if turn.role == "user" else ()
        if offered := self._turn_offers.get(key := hash((picker.serial, turn, *before))):
            return offered
        history = [Message(role=each.role, content=each.text) for each in before]
        # A longer list is no use whole: the provider would refuse it.
        can_pass = listed.tools.count <= self._settings.proxy.max_tools and not listed.tools.added
        offered = self._turn_offers[key] = await self._routing.run(
            picker.router,
            [(turn.text, history)],
            partial(picker.offer, turn, history),
            sum(len(each.text) for each in (turn, *before)),
            patience=0 if can_pass else None,
            multilingual=listed.multilingual,
        )
        return offered


def _not_hidden(body: RawBody, turns: list[ChatMessage], tools: ToolList) -> list[str]:
    """A hidden tool stays if the request insists on it or has called it, since a provider may refuse it otherwise."""
    kept = {*tools.shown, *named_by(body["tool_choice"]), *(name for turn in turns for name in turn.called)}
    return [name for name in tools.functions if name in kept]


def _unrouted(body: RawBody, turns: list[ChatMessage], tools: ToolList) -> Offer:
    """The request as it was sent, but for its hidden tools."""
    if len(tools.shown) == len(tools.functions):
        return Offer("whole")
    names = (name for name in _not_hidden(body, turns, tools) if name not in tools.added)
    return Offer("whole", body.with_tools(tools.entries(names)))


def _trimmed(body: RawBody, turns: list[ChatMessage], tools: ToolList, names: list[str], picker: Picker) -> Offer:
    return Offer(
        "trimmed",
        body.with_tools(tools.entries(names)),
        tuple(turns),
        (*tools.fixed_names, *names),
        frozenset(tools.functions.keys() - names),
        tools.count,
        picker.tokens_sent,
        sum(picker.tokens[name] for name in names),
    )
