"""Chat Completions. An answer's parts are its message without the calls, and then each call."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

from skillpick.service.proxy.splice.base import Call, Splice, Step, without
from skillpick.service.proxy.splice.events import Json

_CALLS = re.compile(rb'"tool_calls"\s*:\s*\[\s*\{')
_SIGNATURE = "extra_content"
"""Gemini signs the first of an answer's calls here, and refuses a history in which that call has no signature."""


@dataclass
class _Streamed:
    """A call that arrives in fragments. They are held back until its name tells whether it is a search."""

    fields: Json = field(default_factory=dict)
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    held: list[Json] = field(default_factory=list)
    is_search: bool | None = None

    def is_continued_by(self, fragment: Json) -> bool:
        """Some servers send all calls at one index, with or without ids, and some repeat the name in each fragment."""
        name = (fragment.get("function") or {}).get("name")
        other_id = fragment.get("id") and self.fields.get("id") not in (None, fragment["id"])
        return not other_id and not (name and name != self.name and self.arguments)

    def add(self, fragment: Json) -> None:
        function = fragment.get("function") or fragment.get("custom") or {}
        self.fields |= {key: value for key, value in without(fragment, "index", "function").items() if value}
        if (name := function.get("name")) and name != self.name:
            self.name += name
        self.arguments += [function["arguments"]] if function.get("arguments") else []
        self.held.append(fragment)

    @property
    def part(self) -> Json:
        return {
            "type": "function",
            **self.fields,
            "function": {"name": self.name, "arguments": "".join(self.arguments)},
        }


class ChatSplice(Splice):
    def _begin(self) -> None:
        super()._begin()
        self._calls: list[_Streamed] = []
        self._at: dict[int, _Streamed] = {}
        self._indexes: dict[int, int] = {}
        self._has_spoken = False

    def parts(self, answer: Json) -> list[Json]:
        message = (answer.get("choices") or [{}])[0].get("message") or {}
        return [{"role": "assistant"} | without(message, "tool_calls"), *(message.get("tool_calls") or ())]

    def calls(self, parts: Sequence[Json]) -> list[Call]:
        functions = ((part, part.get("function") or {}) for part in parts if "role" not in part)
        return [Call(part.get("id") or "", each.get("name") or "", each.get("arguments")) for part, each in functions]

    def answered(self, parts: list[Json], results: Mapping[str, str]) -> list[Json]:
        message, *calls = parts
        said = {key: value for key, value in message.items() if value}
        # A server that gives no ids may still insist on them.
        named = [call | {"id": call.get("id") or f"search_{self._round}_{at}"} for at, call in enumerate(calls)]
        answers = (results[call.get("id") or ""] for call in calls)
        return [
            {"content": None} | said | {"tool_calls": named},
            *({"role": "tool", "tool_call_id": a["id"], "content": b} for a, b in zip(named, answers, strict=True)),
        ]

    def error(self, problem: Json) -> Json:
        return {"error": problem}

    def _may_matter(self, block: bytes) -> bool:
        return b"tool_calls" in block and bool(_CALLS.search(block))

    def _visible(self, parts: list[Json]) -> list[Json]:
        message, *calls = super()._visible(parts)
        if calls and _SIGNATURE in parts[1]:
            calls[0] = {_SIGNATURE: parts[1][_SIGNATURE]} | calls[0]
        return [message, *calls]

    def _rebuilt(self, answer: Json, parts: list[Json]) -> Json:
        *before, last = (part for part in parts if "role" in part)
        message = reduce(lambda said, more: _joined(said, _set_apart(said, more)), [*before, last])
        calls = [part for part in parts if "role" not in part]
        choice = self._finished(answer["choices"][0]) | {"message": message | ({"tool_calls": calls} if calls else {})}
        return answer | {"choices": [choice]}

    def _assembled(self, events: list[Json]) -> Json:
        deltas = (without(choice.get("delta") or {}, "tool_calls") for e in events for choice in e.get("choices") or ())
        message = reduce(_joined, deltas, Json()) | {"tool_calls": [call.part for call in self._calls]}
        usage = next((event["usage"] for event in reversed(events) if event.get("usage")), None)
        return {"choices": [{"message": message}], "usage": usage}

    def _steps(self, data: Json) -> Iterator[tuple[Step, Json]]:
        if data.get("error") or not data.get("choices"):
            yield Step.FAIL if data.get("error") else Step.END if data.get("usage") else Step.WAIT, data
            return
        choice = data["choices"][0]
        delta, finish = choice.get("delta") or {}, choice.get("finish_reason")
        if delta.get("tool_calls") or (finish and self._calls):
            shown = self._sifted(delta.get("tool_calls") or [], last=bool(finish))
            if shown or delta.get("tool_calls"):
                delta = without(delta, "tool_calls") | ({"tool_calls": shown} if shown else {})
                data = data | {"choices": [choice | {"delta": delta}]}
        says = any(without(delta, "role").values())
        if finish and says and self.searching:
            yield Step.SHOW, without(data, "usage") | {"choices": [choice | {"delta": delta, "finish_reason": None}]}
            yield Step.END, data | {"choices": [choice | {"delta": {}}]}
        elif finish or says or delta.get("role") or not self.searching or data.get("usage"):
            yield Step.END if finish else Step.SHOW if says else Step.WAIT, data

    def _sifted(self, fragments: list[Json], *, last: bool) -> list[Json]:
        """The fragments that are now known to be of real calls."""
        for position, fragment in enumerate(fragments):
            call = self._at.get(index := fragment.get("index", position))
            if not call or not call.is_continued_by(fragment):
                self._calls.append(call := _Streamed())
                self._at[index] = call
            call.add(fragment)
        shown = []
        for call in self._calls:
            if call.is_search is None and (last or call.arguments or not self.search.startswith(call.name)):
                call.is_search = call.name == self.search
            if call.is_search is False:
                shown += [self._renumbered(fragment) for fragment in call.held]
            if call.is_search is not None:
                call.held.clear()
        self.searching = any(call.is_search is not False for call in self._calls)
        return shown

    def _renumbered(self, fragment: Json) -> Json:
        first = self._calls[0]
        if not self._indexes and first.is_search and _SIGNATURE in first.fields:
            fragment = {_SIGNATURE: first.fields[_SIGNATURE]} | fragment
        index = self._indexes.setdefault(fragment.get("index", 0), len(self._indexes))
        return fragment | {"index": index} if "index" in fragment else fragment

    def _continuing(self, data: Json) -> Json:
        if not self.touched:
            return data
        data = self._with_usage(data) | {
            key: self._first[key] for key in ("id", "created") if self._first and self._first.get(key)
        }
        if not data.get("choices"):
            return data
        choice = self._finished(data["choices"][0])
        delta = choice.get("delta") or {}
        if self._first and self._round and self._first.get("choices"):
            delta = without(delta, "role")  # Clients join the strings of all deltas, this one too.
        if delta.get("content") and not self._has_spoken:
            self._has_spoken, delta = True, _set_apart(reduce(_joined, self._earlier, {}), delta)
        return data | {"choices": [choice | {"delta": delta}]}

    def _finished(self, choice: Json) -> Json:
        no_calls = self._only_searched and choice.get("finish_reason") == "tool_calls"
        return choice | {"finish_reason": "stop"} if no_calls else choice


def _joined(said: Json, more: Json) -> Json:
    """Two pieces of one message."""
    both = (key for key in more if key != "role" and isinstance(more[key], str | list) and said.get(key))
    new = {key: value for key, value in more.items() if value or not said.get(key)}
    return said | new | {key: said[key] + more[key] for key in both if type(said[key]) is type(more[key])}


def _set_apart(said: Json, more: Json) -> Json:
    """What a model says after a search starts a new paragraph."""
    before, after = said.get("content"), more.get("content")
    touching = isinstance(before, str) and isinstance(after, str) and before[-1:].strip() and after[:1].strip()
    return more | {"content": f"\n\n{after}"} if touching else more
