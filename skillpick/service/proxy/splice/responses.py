"""OpenAI's Responses. An answer's parts are the items of its output."""

import re
from collections.abc import Iterator, Mapping, Sequence

from skillpick.service.proxy.splice.base import Call, Splice, Step, without
from skillpick.service.proxy.splice.events import Json

_MARK = "__of_"
_MARKED = re.compile(rf'("call_id"\s*:\s*"[^"]*?){_MARK}([^"]+)"'.encode())


class ResponsesSplice(Splice):
    """A stream keeps the id that it began with, or OpenAI's SDK refuses it.

    If a later round ends it, a request that continues it must point to that round instead. So that any replica can see
    to this, the round's id is added to the ids of its calls.
    """

    index = "output_index"
    _sequence = 0

    def _begin(self) -> None:
        super()._begin()
        self._reasoning: set[object] = set()

    def parts(self, answer: Json) -> list[Json]:
        return answer.get("output") or []

    def calls(self, parts: Sequence[Json]) -> list[Call]:
        done = {part.get("call_id") for part in parts if part.get("type", "").endswith("_output")}
        return [
            Call(part.get("call_id") or "", _function_name(part), part.get("arguments"))
            for part in parts
            if part.get("type") in ("function_call", "mcp_approval_request") or part.get("call_id") not in {None, *done}
        ]

    def answered(self, parts: list[Json], results: Mapping[str, str]) -> list[Json]:
        if not self._stored:  # The upstream would look in vain for reasoning that is only an id.
            parts = [p for p in parts if p["type"] != "reasoning" or p.get("encrypted_content") or p.get("content")]
        return [
            *parts,
            *({"type": "function_call_output", "call_id": id, "output": text} for id, text in results.items()),
        ]

    def error(self, problem: Json) -> Json:
        # The API's reference has the fields at the top, and its SDKs raise only if they find "error".
        return without(problem, "type") | {"type": "error", "error": problem, "sequence_number": self._sequence}

    def _may_matter(self, block: bytes) -> bool:
        return b"output_item.added" in block or self.search.encode() in block

    def _visible(self, parts: list[Json]) -> list[Json]:
        """The upstream refuses reasoning that comes back without the item that followed it."""
        visible = super()._visible(parts)
        while 0 < len(visible) < len(parts) and visible[-1].get("type") == "reasoning":
            visible.pop()
        return visible

    def _rebuilt(self, answer: Json, parts: list[Json]) -> Json:
        answer = self._without_our_tool(answer) | ({"output": list(map(self._marked, parts))} if self.touched else {})
        return answer | {"id": self._shown_id} if self._shown_id and self._round else answer

    @property
    def _shown_id(self) -> str | None:
        return ((self._first or {}).get("response") or {}).get("id")

    def _marked(self, item: Json) -> Json:
        is_elsewhere = self._stored and self.last_id and self._shown_id not in (None, self.last_id)
        is_due = is_elsewhere and self._round and item.get("call_id")
        return item | {"call_id": f"{item['call_id']}{_MARK}{self.last_id}"} if is_due else item

    def _assembled(self, events: list[Json]) -> Json:
        answer: Json = next((event["response"] for event in reversed(events) if "response" in event), {})
        items = [event["item"] for event in events if event.get("type") == "response.output_item.done"]
        return {**answer, "output": answer.get("output") or items}

    def _steps(self, data: Json) -> Iterator[tuple[Step, Json]]:
        kind, index, item = data.get("type", ""), data.get("output_index"), data.get("item") or {}
        if not self.touched and not self._waiting:
            self._sequence = data.get("sequence_number", 0)
        self.last_id = (data.get("response") or {}).get("id") or self.last_id
        if item.get("type") == "reasoning":
            self._reasoning.add(index)
        if kind in ("error", "response.failed") or data.get("error"):
            yield Step.FAIL, data
        elif kind in ("response.completed", "response.incomplete"):
            self.searching |= any(map(self._is_search, self.parts(data["response"])))
            yield Step.END, data
        elif "response" in data:
            if not (self._round and self._first):
                yield Step.SHOW if self._first else Step.WAIT, data
        elif not self._is_hidden(data, item):
            is_silent = index in self._reasoning and (self._round, index) not in self._places
            yield Step.WAIT if is_silent and not kind.endswith(".delta") else Step.SHOW, data

    def close(self) -> bytes:
        if self.searching:
            self._waiting = [each for each in self._waiting if self.index not in each[1]]
        return super().close()

    def _continuing(self, data: Json) -> Json:
        if answer := data.get("response"):
            is_last = data.get("type") in ("response.completed", "response.incomplete", "response.failed")
            data = data | {"response": self.whole(answer) if is_last else self._without_our_tool(answer)}
        if item := data.get("item"):
            data = data | {"item": self._marked(item)}
        if "sequence_number" in data:
            data = data | {"sequence_number": self._sequence} if self.touched else data
            self._sequence = data["sequence_number"] + 1
        return data

    def _without_our_tool(self, answer: Json) -> Json:
        """An answer repeats the request's tools."""
        tools = answer.get("tools")
        return answer | {"tools": [tool for tool in tools if tool.get("name") != self.search]} if tools else answer


def unmarked(sent: bytes) -> tuple[bytes, str | None]:
    """A request with its calls' ids as the upstream gave them, and the id of the last response that they pointed to."""
    if _MARK.encode() not in sent or not (marks := _MARKED.findall(sent)):
        return sent, None
    return _MARKED.sub(rb'\1"', sent), marks[-1][1].decode(errors="replace")


def _function_name(part: Json) -> str:
    return part.get("name", "") if part.get("type") == "function_call" and not part.get("namespace") else ""
