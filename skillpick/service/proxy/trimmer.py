"""From a request to the tools that go on with it."""

import asyncio
import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from fastapi import HTTPException

from skillpick.index.pieces import ends
from skillpick.live.release import Release
from skillpick.router.steps import needs_no_routing
from skillpick.service.proxy.dialects import Dialect
from skillpick.service.proxy.lists import IndexedList, Lists
from skillpick.service.proxy.offer import Offer, OfferOutcome
from skillpick.service.proxy.picker import Picker
from skillpick.service.proxy.selection import Selection
from skillpick.service.proxy.splice.base import MALFORMED
from skillpick.service.proxy.tool_list import ToolList
from skillpick.service.state import Service
from skillpick.service.tokens import Caller
from skillpick.skills.messages import without_notes
from skillpick.skills.wire.asked import Asked
from skillpick.skills.wire.body import RawBody, as_raw

log = logging.getLogger("skillpick")

_MOST_TOOLS = 10_000
_MOST_USER_TURNS = 10_000
_LARGEST_LIST = 16_000_000
_SECONDS_TO_ROUTE = 60
_LONGEST_HINT = 1000
_PROVIDERS_SEARCH = as_raw({"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"})


class Trimmer:
    def __init__(self, service: Service) -> None:
        self._settings, self._routing = service.settings, service.routing
        self._lists = Lists(service.settings, service.live.release)

    async def offer(
        self, sent: bytes, dialect: Dialect, release: Release, adding_for: Caller | None, earlier: Sequence[str] = ()
    ) -> Offer:
        """Raises only for a body that is no JSON object. After any other failure, the request can go on unrouted.

        `earlier` holds the tools that were offered in the part of the conversation that the provider keeps.
        """
        unrouted = Offer("whole")
        try:
            async with asyncio.timeout(_SECONDS_TO_ROUTE):
                body = _opened(sent)
                if len(tools := body.tools) > _LARGEST_LIST or (adding_for and len(release.skills) > _MOST_TOOLS):
                    return Offer("too_large")
                listed = self._lists.get(tools, release, (dialect.platform, adding_for) if adding_for else None)
                if not listed.tools.functions:
                    return unrouted
                asked = dialect.read(body)
                asked.named.extend(listed.tools.user_only.named_in(asked.turns))
                unrouted = _unrouted(body, asked, listed.tools)
                if not listed.tools.shown:
                    return unrouted
                if outcome := self._reason_to_pass(asked, listed.tools):
                    return replace(unrouted, outcome=outcome)
                return await self._offer(body, dialect, asked, listed, earlier) or replace(
                    unrouted, outcome="preparing"
                )
        except HTTPException:
            raise
        except Exception:
            log.exception("Routing failed, so the request goes on with all of its tools.")
            return replace(unrouted, outcome="failed")

    def _reason_to_pass(self, asked: Asked, tools: ToolList) -> OfferOutcome | None:
        if self._is_short(tools) and asked.obstacle != "unseen_history":
            return None
        # Without a way back, a list is cut only if the provider would refuse it. Anthropic takes any number.
        goes_whole = asked.is_fixed or self._fits(tools) or self._settings.mode == "full"
        if asked.obstacle and goes_whole and not asked.can_defer:
            return asked.obstacle
        if len(tools.shown) > _MOST_TOOLS or sum(turn.role == "user" for turn in asked.turns) > _MOST_USER_TURNS:
            return "too_large"
        has_text = any(turn.role == "user" and without_notes(turn.text) for turn in asked.deciding)
        return "no_text" if not has_text and goes_whole else None

    async def _offer(
        self, body: RawBody, dialect: Dialect, asked: Asked, listed: IndexedList, earlier: Sequence[str]
    ) -> Offer | None:
        """None if the index for the request's language is not ready."""
        tools, turns = listed.tools, asked.deciding
        if self._is_short(tools):
            return await _untrimmed(body, asked, listed)
        picker = await listed.picker.result()
        # A longer list is no use whole, since the provider would refuse it, nor is one that must stay the same.
        can_pass = tools.count <= self._settings.proxy.max_tools and not tools.added and not asked.obstacle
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
                return None

        room = self._room(tools)
        selection = Selection(asked, listed, picker, self._routing, room)
        # A tool that the provider's search has found stays deferred, or the list would change.
        insisted = sorted(asked.only or ()) if asked.can_defer else asked.named
        selection.start(partial(picker.policy.offer, turns, insisted), spare=0 if asked.obstacle else 1)
        if not selection.held_back:
            return replace(await _untrimmed(body, asked, listed), was_trimmed=True)
        if asked.can_defer:
            return _deferred(body, asked, selection, picker)
        if asked.obstacle or room == 1:
            latest = next((turn.text for turn in reversed(turns) if turn.text), "")
            selection.fill([*earlier, *await selection.ranked(ends(latest, _LONGEST_HINT))])
            # In the caller's order, so that the same tools make the same prefix for the prompt cache.
            entries = tools.entries(filter(set(selection.names).__contains__, tools.functions))
            return _routed("capped", body.with_tools(entries), asked, tools, selection.names, picker)
        search = selection.search_tool(dialect)
        sent = body.with_tools(tools.entries(selection.names, search))
        offer = _routed("trimmed", sent, asked, tools, selection.names, picker)
        return replace(offer, tokens_offered=offer.tokens_offered + selection.search_tokens, searchable=selection)

    def _room(self, tools: ToolList) -> int:
        return max(self._settings.proxy.max_tools - len(tools.fixed) - tools.namesakes, 1)

    def _fits(self, tools: ToolList) -> bool:
        return len(tools.shown) - len(tools.added) <= self._room(tools)

    def _is_short(self, tools: ToolList) -> bool:
        return needs_no_routing(len(tools.shown), self._settings, self._room(tools))


def _opened(sent: bytes) -> RawBody:
    """Many servers accept NaN or half an emoji, so a request with these is theirs to judge, and no 400 of ours."""
    try:
        return RawBody(sent)
    except MALFORMED:
        try:
            parsed = json.loads(sent)
        except (ValueError, RecursionError) as error:
            raise HTTPException(400, f"the body is not valid JSON: {error!s:.200}.") from None
        if not isinstance(parsed, dict):
            raise HTTPException(400, 'the body should be a JSON object, such as {"model": ...}.') from None
        raise


def _not_hidden(asked: Asked, tools: ToolList) -> list[str]:
    """A hidden tool stays if the request names it or has called it, since a provider may refuse it otherwise."""
    kept = {*tools.shown, *asked.named, *asked.called}
    return [name for name in tools.functions if name in kept]


def _unrouted(body: RawBody, asked: Asked, tools: ToolList) -> Offer:
    """The request as it was sent, but for its hidden tools."""
    names = [name for name in _not_hidden(asked, tools) if name not in tools.added]
    sent = None if len(tools.shown) == len(tools.functions) else body.with_tools(tools.entries(names))
    return _with("whole", sent, asked, tools, names)


async def _untrimmed(body: RawBody, asked: Asked, listed: IndexedList) -> Offer:
    """All tools but the hidden, and the catalogue's if they were asked for."""
    tools = listed.tools
    names = _not_hidden(asked, tools)
    if not tools.added and len(names) == len(tools.functions):
        return _with("whole", None, asked, tools, names)
    return _routed("trimmed", body.with_tools(tools.entries(names)), asked, tools, names, await listed.picker.result())


def _deferred(body: RawBody, asked: Asked, selection: Selection, picker: Picker) -> Offer:
    """Our picks are loaded, and the provider searches the rest. It could find a hidden tool that was deferred."""
    tools, deferred = selection.tools, selection.held_back
    names = [*selection.names, *sorted(set(_not_hidden(asked, tools)).difference(tools.shown, selection.names))]
    has_search = any(name.startswith("tool_search_tool") for name in tools.fixed_names)
    entries = tools.entries(names, None if has_search else _PROVIDERS_SEARCH, deferred)
    return _routed("deferred", body.with_tools(entries), asked, tools, names, picker)


def _routed(
    outcome: OfferOutcome, sent: bytes, asked: Asked, tools: ToolList, names: list[str], picker: Picker
) -> Offer:
    return replace(
        _with(outcome, sent, asked, tools, names),
        left_out=frozenset(tools.functions.keys() - names),
        tools_sent=tools.count,
        tokens_sent=picker.tokens_sent,
        tokens_offered=sum(picker.tokens[name] for name in names),
    )


def _with(outcome: OfferOutcome, sent: bytes | None, asked: Asked, tools: ToolList, names: list[str]) -> Offer:
    is_partial = asked.obstacle == "unseen_history"
    return Offer(outcome, sent, tuple(asked.turns), (*tools.fixed_names, *names), is_partial=is_partial)
