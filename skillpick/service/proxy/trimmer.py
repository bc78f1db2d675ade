"""From a request to the tools that go on with it."""

import asyncio
import logging
from dataclasses import replace
from functools import partial

from fastapi import HTTPException

from skillpick.live.release import Release
from skillpick.router.parameters import Offering
from skillpick.service.proxy.body import RawBody
from skillpick.service.proxy.dialects import Dialect, named_by
from skillpick.service.proxy.lists import IndexedList, Lists
from skillpick.service.proxy.offer import Offer
from skillpick.service.proxy.picker import Picker
from skillpick.service.proxy.tool_list import ToolList
from skillpick.service.state import Service
from skillpick.service.tokens import Caller
from skillpick.skills.run import ChatMessage

log = logging.getLogger("skillpick")

_MOST_TOOLS = 10_000
_MOST_USER_TURNS = 10_000
_LARGEST_LIST = 16_000_000
_SECONDS_TO_ROUTE = 60


class Trimmer:
    def __init__(self, service: Service) -> None:
        self._settings, self._routing = service.settings, service.routing
        self._lists = Lists(service.settings, service.live.release)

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
        # A longer list is no use whole: the provider would refuse it.
        can_pass = tools.count <= self._settings.proxy.max_tools and not tools.added
        for utterance in picker.policy.unread(turns):
            offered = await self._routing.run(
                picker.router,
                [(utterance.text, utterance.history)],
                partial(picker.policy.read, utterance),
                utterance.size,
                patience=0 if can_pass else _SECONDS_TO_ROUTE / 2,
                multilingual=listed.multilingual,
            )
            if offered.provisional and can_pass:
                return replace(unrouted, outcome="preparing")
        return _trimmed(body, turns, tools, picker.policy.offer(turns, named_by(body["tool_choice"]), room), picker)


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
