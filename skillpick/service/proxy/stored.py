"""Requests that continue a response which the provider has stored."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from cachetools import LRUCache

from skillpick.router.search import ToolSearch
from skillpick.service.proxy.splice.base import MALFORMED
from skillpick.service.proxy.splice.events import Json
from skillpick.service.proxy.splice.responses import unmarked
from skillpick.skills.wire.body import RawBody

PREVIOUS = "previous_response_id"

_RESPONSE_ID = re.compile(rb'"id"\s*:\s*"(resp[^"]{1,1000})"')
_REMEMBERED = 10_000
_NOT_RUN = "This search was not run, since other tools were called with it."


class _Note(NamedTuple):
    last_id: str
    open_searches: Sequence[str]
    tools: Sequence[str]


class Stored:
    """What this process has seen of recent responses: ids and names of tools, and no text.

    It saves a refused call and keeps a capped list steady. Another replica does without it.
    """

    def __init__(self) -> None:
        self._notes = LRUCache[str, _Note](_REMEMBERED)

    def note(self, answer: bytes, last_id: str | None, open_searches: Sequence[str], tools: Sequence[str]) -> None:
        """A stream that began before a search has the id of one response, but ended as the one with `last_id`."""
        if found := _RESPONSE_ID.search(answer):
            shown = found[1].decode(errors="replace")
            self._notes[shown] = _Note(last_id or shown, open_searches, tools)

    def resumed(self, sent: bytes) -> tuple[bytes, Sequence[str]]:
        """The request as it can go on, and the tools that its conversation had last."""
        sent, last_id = unmarked(sent)
        if PREVIOUS.encode() in sent:
            with suppress(*MALFORMED):  # What we cannot read is the upstream's to judge.
                body = RawBody(sent)
                if previous := body[PREVIOUS]:
                    note = self._notes.get(previous) or _Note(last_id or previous, (), ())
                    is_right = previous == note.last_id and not note.open_searches
                    return sent if is_right else _closing(body, note.open_searches, note.last_id), note.tools
        return sent, ()


def with_searches_closed(body: RawBody, previous: Json) -> bytes | None:
    """The request with a result for each search of ours that the `previous` response left open, if there is any."""
    answered = {item.get("call_id") for item in body["input"] or () if isinstance(item, dict)}
    theirs = {tool.get("name") for tool in body["tools"] or ()}
    calls = (item for item in previous.get("output") or () if item.get("type") == "function_call")
    ours = (call for call in calls if ToolSearch.may_be_called(call["name"]) and call["name"] not in theirs)
    still_open = [call["call_id"] for call in ours if call["call_id"] not in answered]
    return _closing(body, still_open, body[PREVIOUS]) if still_open else None


def _closing(body: RawBody, searches: Sequence[str], previous: str) -> bytes:
    results = [{"type": "function_call_output", "call_id": each, "output": _NOT_RUN} for each in searches]
    return body.changed(input=[*results, *body.history("input")], **{PREVIOUS: previous})
