"""A scripted model that speaks all three dialects, searches for what it lacks, and is as strict as the vendors."""

import hashlib
import json
from dataclasses import dataclass
from itertools import count

import pytest
from anthropic import Anthropic
from starlette.responses import JSONResponse, Response

WORDS = {"track_parcel": "where is a package", "refund_order": "give a customer's money back"}


@dataclass
class Call:
    name: str
    arguments: dict


class Refused(Exception):
    pass


def name_of(tool):
    return (tool.get("function") or tool).get("name")


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def signature(body, messages):
    """As Claude's, it covers the loaded tools and all that came before, but no cache marker."""
    tools = [{k: v for k, v in t.items() if k != "cache_control"} for t in body["tools"] if not t.get("defer_loading")]
    said = [m["content"] if isinstance(m["content"], str) else [b["type"] for b in m["content"]] for m in messages]
    return hashlib.sha256(json.dumps([tools, body.get("system"), said], sort_keys=True).encode()).hexdigest()


class Model:
    """It gives the `answers` in turn: each a list of texts and calls, or an ASGI app. Then it follows its `plan`."""

    def __init__(self, upstream):
        self.upstream, self.ids = upstream, count(1)
        self.answers, self.plan, self.result, self.thinks = [], [], "Done.", False
        self.stored, self.refusals, self.searches = {}, [], 0

    call = staticmethod(lambda name, **arguments: Call(name, arguments))
    search = staticmethod(lambda tool="refund_order": Call("search_tools", {"query": WORDS[tool]}))

    async def __call__(self, scope, receive, send):
        is_app = self.answers and callable(self.answers[0])
        app = self.answers.pop(0) if is_app else self._answer(self.upstream.last, scope["method"])
        await app(scope, receive, send)

    def _answer(self, received, method):
        path = received.path.rpartition("/")[2]
        if method == "GET":
            return JSONResponse(self.stored[path][1])
        if path == "count_tokens":
            return JSONResponse({"input_tokens": len(received.raw)})
        body = received.body
        try:
            if path != "messages" and len(body["tools"]) > 128:
                raise Refused("too many tools")
            whole, events = getattr(self, f"_{path}")(body)
        except Refused as error:
            self.refusals.append(str(error))
            return JSONResponse(
                {"type": "error", "error": {"type": "invalid_request_error", "message": str(error)}}, 400
            )
        if not body.get("stream"):
            return JSONResponse(whole)
        lines = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
        return Response("".join(lines) + "data: [DONE]\n\n" * (path == "completions"), media_type="text/event-stream")

    def _next(self, body, calls, answered):
        """`calls` has the name of each earlier call, by id."""
        if calls.keys() != set(answered):
            raise Refused(f"No tool output found for function call {calls.keys() ^ set(answered)}.")
        if self.answers:
            return self.answers.pop(0)
        step = next((step for step in self.plan if step.name not in calls.values()), None)
        names = list(map(name_of, body["tools"]))
        if step is None or step.name in names:
            return [step or self.result]
        self.searches += 1
        return [self.search(step.name)] if "search_tools" in names and step.name in WORDS else ["I am stuck."]

    def _completions(self, body):
        calls = {c["id"]: name_of(c) for message in body["messages"] for c in message.get("tool_calls") or ()}
        said = self._next(body, calls, [m["tool_call_id"] for m in body["messages"] if m["role"] == "tool"])
        text, calls = "".join(each for each in said if isinstance(each, str)), []
        deltas = [{"role": "assistant", "content": ""}, *({"content": half} for half in halves(text) if half)]
        for index, call in enumerate(each for each in said if isinstance(each, Call)):
            head, arguments = {"id": f"call_{next(self.ids)}", "type": "function"}, json.dumps(call.arguments)
            calls.append(head | {"function": {"name": call.name, "arguments": arguments}})
            deltas.append({"tool_calls": [head | {"index": index, "function": {"name": call.name, "arguments": ""}}]})
            deltas += [
                {"tool_calls": [{"index": index, "function": {"arguments": half}}]} for half in halves(arguments)
            ]
        head = {"id": f"chat_{next(self.ids)}", "object": "chat.completion", "created": 1, "model": "m"}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        usage["prompt_tokens_details"] = {"cached_tokens": 7}
        end = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
        message = {"role": "assistant", "content": text or None} | ({"tool_calls": calls} if calls else {})
        chunks = [{"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
        chunks += [{"choices": [end | {"delta": {}}]}, {"choices": [], "usage": usage}]
        whole = head | {"choices": [end | {"message": message}], "usage": usage}
        return whole, [head | chunk | {"object": "chat.completion.chunk"} for chunk in chunks]

    def _responses(self, body):
        items = [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
        items = [*self.stored.get(body.get("previous_response_id"), [[]])[0], *items]
        for item, after in zip(items, [*items[1:], {}], strict=True):
            if item.get("type") == "reasoning" and after.get("id", "").partition("_")[2] != item["id"][3:]:
                raise Refused(
                    f"Item '{item['id']}' of type 'reasoning' was provided without its required following item."
                )
        calls = {item["call_id"]: item["name"] for item in items if item.get("type") == "function_call"}
        said = self._next(body, calls, [i["call_id"] for i in items if i.get("type") == "function_call_output"])
        output, events = [], []
        for each in said:
            number = next(self.ids)
            if self.thinks and not output:
                output.append({"type": "reasoning", "id": f"rs_{number}", "summary": [], "encrypted_content": "x"})
                events += [("output_item.added", {"item": output[0], "output_index": 0})]
                events += [("output_item.done", {"item": output[0], "output_index": 0})]
            if isinstance(each, str):
                part = {"type": "output_text", "text": each, "annotations": []}
                item, empty = {"type": "message", "role": "assistant", "content": [part]}, {"content": []}
                inner = [("content_part.added", {"part": part | {"text": ""}, "content_index": 0})]
                inner += [
                    ("output_text.delta", {"delta": half, "content_index": 0, "logprobs": []}) for half in halves(each)
                ]
            else:
                item = {"type": "function_call", "call_id": f"call_{number}", "name": each.name}
                item["arguments"], empty = json.dumps(each.arguments), {"arguments": ""}
                inner = [("function_call_arguments.delta", {"delta": half}) for half in halves(item["arguments"])]
            item |= {"id": f"item_{number}", "status": "completed"}
            inner = [("output_item.added", {"item": item | empty}), *inner, ("output_item.done", {"item": item})]
            events += [(kind, fields | {"output_index": len(output), "item_id": item["id"]}) for kind, fields in inner]
            output.append(item)
        usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
        usage["input_tokens_details"] = {"cached_tokens": 7, "cache_write_tokens": 0}
        usage["output_tokens_details"] = {"reasoning_tokens": 0}
        head = {"id": f"resp_{next(self.ids)}", "object": "response", "created_at": 1, "model": "m", "output": []}
        head |= {"tools": body["tools"], "tool_choice": "auto", "parallel_tool_calls": True}
        whole = head | {"status": "completed", "output": output, "usage": usage}
        self.stored[whole["id"]] = [*items, *output], whole
        events = [("created", {"response": head}), *events, ("completed", {"response": whole})]
        return whole, [{"type": f"response.{kind}", "sequence_number": at} | e for at, (kind, e) in enumerate(events)]

    def _messages(self, body):
        if previous := body.get("thread", {}).get("previous_message_id"):
            body = self.stored[previous] | {"messages": self.stored[previous]["messages"] + body["messages"]}
        messages, deferred = body["messages"], [tool for tool in body["tools"] if tool.get("defer_loading")]
        blocks = [(at, b) for at, m in enumerate(messages) if isinstance(m["content"], list) for b in m["content"]]
        if any(b["type"] == "thinking" and b["signature"] != signature(body, messages[:at]) for at, b in blocks):
            raise Refused("Invalid `signature` in `thinking` block. The block is bound to a different conversation.")
        if any("cache_control" in tool for tool in deferred):
            raise Refused("A deferred tool cannot have cache_control.")
        calls = {b["id"]: b["name"] for _, b in blocks if b["type"] == "tool_use"}
        said = self._next(body, calls, [b["tool_use_id"] for _, b in blocks if b["type"] == "tool_result"])
        content = [{"type": "thinking", "thinking": "Hm.", "signature": signature(body, messages)}] * self.thinks
        for each in said:
            if isinstance(each, str):
                content.append({"type": "text", "text": each})
                continue
            if each.name in map(name_of, deferred):
                self.searches += 1
                (search,) = (tool["name"] for tool in body["tools"] if tool.get("type", "").startswith("tool_search"))
                use = {"type": "server_tool_use", "id": f"srvtoolu_{next(self.ids)}", "name": search, "input": {}}
                found = {"type": "tool_search_tool_search_result"}
                found["tool_references"] = [{"type": "tool_reference", "tool_name": each.name}]
                content += [use, {"type": "tool_search_tool_result", "tool_use_id": use["id"], "content": found}]
            content.append(
                {"type": "tool_use", "id": f"toolu_{next(self.ids)}", "name": each.name, "input": each.arguments}
            )
        usage = {"input_tokens": 100, "output_tokens": 1, "cache_read_input_tokens": 7}
        head = {"id": f"msg_{next(self.ids)}", "type": "message", "role": "assistant", "model": "m", "content": []}
        self.stored[head["id"]] = body | {"messages": [*messages, {"role": "assistant", "content": content}]}
        end = {"stop_reason": "tool_use" if content[-1]["type"] == "tool_use" else "end_turn", "stop_sequence": None}
        events = [{"type": "message_start", "message": head | {"usage": usage}}, {"type": "ping"}]
        for index, block in enumerate(content):
            deltas = []
            if block["type"] == "text":
                deltas = [{"type": "text_delta", "text": half} for half in halves(block["text"])]
            elif block["type"] == "tool_use":
                deltas = [
                    {"type": "input_json_delta", "partial_json": half} for half in halves(json.dumps(block["input"]))
                ]
            empty = {"text": {"text": ""}, "tool_use": {"input": {}}}.get(block["type"], {})
            events.append({"type": "content_block_start", "index": index, "content_block": block | empty})
            events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            events.append({"type": "content_block_stop", "index": index})
        events += [{"type": "message_delta", "delta": end, "usage": {"output_tokens": 10}}, {"type": "message_stop"}]
        return head | end | {"content": content, "usage": usage | {"output_tokens": 10}}, events


@pytest.fixture
def model(upstream):
    upstream.answer = Model(upstream)
    return upstream.answer


@pytest.fixture
def proxy(replicas):
    return replicas[0]


@pytest.fixture
def claude(proxy):
    with Anthropic(base_url=proxy.url, api_key="sk-of-the-caller", max_retries=0) as client:
        yield client


@pytest.fixture
def functions(reported):
    """Thirty-one, without an output tool."""
    refund = {"name": "refund_order", "description": "Refund an order.", "parameters": {"type": "object"}}
    return [refund, *(tool["function"] for tool in reported("output-tool-dropped/request")["tools"][:-1])]


@pytest.fixture
def listed(functions):
    """The same, as each dialect has them."""
    return {
        "chat": [{"type": "function", "function": each} for each in functions],
        "responses": [{"type": "function", **each} for each in functions],
        "messages": [
            {"name": each["name"], "description": each["description"], "input_schema": each["parameters"]}
            for each in functions
        ],
    }
