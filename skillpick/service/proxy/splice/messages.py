"""Anthropic's Messages. An answer's parts are the blocks of its content."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from skillpick.service.proxy.splice.base import Call, Splice, Step, without
from skillpick.service.proxy.splice.events import Json, parsed


class MessagesSplice(Splice):
    index = "index"

    def _begin(self) -> None:
        super()._begin()
        self._usage: Json = {}

    def parts(self, answer: Json) -> list[Json]:
        return answer.get("content") or []

    def calls(self, parts: Sequence[Json]) -> list[Call]:
        return [Call(part["id"], part["name"], part.get("input")) for part in parts if part.get("type") == "tool_use"]

    def answered(self, parts: list[Json], results: Mapping[str, str]) -> list[Json]:
        said = [part for part in parts if part["type"] != "text" or part["text"].strip()]  # A blank text is refused.
        answers = [{"type": "tool_result", "tool_use_id": id, "content": text} for id, text in results.items()]
        return [{"role": "assistant", "content": said}, {"role": "user", "content": answers}]

    def error(self, problem: Json) -> Json:
        return {"type": "error", "error": problem}

    def _may_matter(self, block: bytes) -> bool:
        return b"content_block_start" in block

    def _rebuilt(self, answer: Json, parts: list[Json]) -> Json:
        return self._finished(answer) | {"content": parts}

    def _assembled(self, events: list[Json]) -> Json:
        blocks = {event["index"]: dict(event["content_block"]) for event in events if "content_block" in event}
        pieces = defaultdict[tuple[int, str], list[str]](list)
        for event in (event for event in events if event.get("type") == "content_block_delta"):
            for key, value in without(event["delta"], "type").items():
                if key == "citation":
                    blocks[event["index"]]["citations"] = [*(blocks[event["index"]].get("citations") or ()), value]
                elif isinstance(value, str):
                    pieces[event["index"], key].append(value)
        for (index, key), texts in pieces.items():
            if key == "partial_json":
                blocks[index]["input"] = parsed("".join(texts)) or {}
            else:
                blocks[index][key] = (blocks[index].get(key) or "") + "".join(texts)
        return {"content": list(blocks.values()), "usage": self._usage}

    def _steps(self, data: Json) -> Iterator[tuple[Step, Json]]:
        kind = data.get("type")
        # Each report of usage is a running total, and may leave out what has not changed.
        usage = (data.get("message") or data).get("usage") or {}
        self._usage |= {key: value for key, value in usage.items() if value is not None}
        if kind == "error":
            yield Step.FAIL, data
        elif kind in ("message_delta", "message_stop"):
            yield Step.END, data
        elif kind in ("message_start", "ping") and not self._first:
            yield Step.WAIT, data
        elif kind != "message_start" and not self._is_hidden(data, data.get("content_block")):
            yield Step.SHOW, data

    def _continuing(self, data: Json) -> Json:
        if data.get("type") != "message_delta" or not self.touched:
            return data
        return self._with_usage(data | {"delta": self._finished(data["delta"]), "usage": self._usage})

    def _finished(self, data: Json) -> Json:
        no_calls = self._only_searched and data.get("stop_reason") == "tool_use"
        return data | {"stop_reason": "end_turn"} if no_calls else data
