"""OpenTelemetry's GenAI spans and events, in each of the places where its conventions have kept the messages."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from skillpick.improve.logs.exchanges import Exchange, Failure, exchange, messages_in, text_of
from skillpick.improve.logs.threads import Threads
from skillpick.skills.messages import decoded, first_of

_MESSAGE_EVENT = re.compile(r"gen_ai\.(?:(system|user|assistant|tool)\.message|choice)")
_NUMBERED = re.compile(r"gen_ai\.(prompt|completion)\.(\d{1,6})\.(?:tool_calls\.(\d{1,6})\.)?(\w+)")


def read_span(span: dict[str, Any], threads: Threads) -> Iterator[Exchange | Failure]:
    """Or a log record, which is how events are exported."""
    attributes, context = _plain(span.get("attributes")), span.get("context") or span
    trace = text_of(context, "traceId", "trace_id")
    code = text_of(span.get("status"), "code", "status_code")
    failed = code in ("2", "STATUS_CODE_ERROR", "ERROR") or "error.type" in attributes
    if attributes.get("gen_ai.operation.name") == "execute_tool":
        if failed:
            yield Failure(trace, text_of(attributes, "gen_ai.tool.call.id", "gen_ai.tool.name"))
        return

    thread = trace + text_of(context, "spanId", "span_id")
    for event in (span, *(span.get("events") or ())):
        fields = attributes if event is span else _plain(event.get("attributes"))
        if named := _MESSAGE_EVENT.fullmatch(text_of(fields, "event.name") or text_of(event, "eventName", "name")):
            body = decoded(_value(event.get("body")) or fields.get("gen_ai.event.content")) or fields
            message = decoded(body.get("message")) or body
            said = list(messages_in(message | {"role": named[1] or "assistant"}, ""))
            for each in said:
                if each.call and not named[1]:
                    each.call.trace = trace
            yield from threads.add(thread, said) if not int(body.get("index") or 0) else ()
            yield from () if named[1] else threads.close(thread)
        elif event is not span:
            attributes |= fields

    asked = first_of(attributes, "gen_ai.input.messages", "gen_ai.prompt") or _numbered(attributes, "prompt")
    answers = decoded(first_of(attributes, "gen_ai.output.messages", "gen_ai.completion"))
    answers = answers or _numbered(attributes, "completion")[:1]
    if asked:
        session = text_of(attributes, "gen_ai.conversation.id", "session.id")
        time = text_of(span, "startTimeUnixNano", "start_time")
        yield exchange(asked, None if failed else answers, trace=trace, session=session, time=time)


def _numbered(attributes: dict[str, Any], side: str) -> list[dict[str, Any]]:
    """OpenLLMetry's form: gen_ai.completion.0.tool_calls.0.name."""
    messages = defaultdict[int, dict[str, Any]](lambda: {"role": "user" if side == "prompt" else "assistant"})
    calls = defaultdict[tuple[int, int], dict[str, Any]](dict)
    for key, value in attributes.items():
        if (parts := _NUMBERED.fullmatch(key)) and parts[1] == side:
            if parts[3]:
                calls[int(parts[2]), int(parts[3])][parts[4]] = value
            else:
                blocks = decoded(value)
                messages[int(parts[2])][parts[4]] = blocks if isinstance(blocks, list) else value
    for number, order in sorted(calls):
        messages[number].setdefault("tool_calls", []).append(calls[number, order])
    return [messages[number] for number in sorted(messages)]


def _plain(attributes: Any) -> dict[str, Any]:
    """OTLP lists keys with typed values, where an SDK's console exporter writes a plain object."""
    if isinstance(attributes, dict):
        return attributes
    return {each["key"]: _value(each.get("value")) for each in attributes or ()}


def _value(typed: Any) -> Any:
    if not isinstance(typed, dict) or len(typed) != 1:
        return typed or None
    [(kind, value)] = typed.items()
    match kind:
        case "kvlistValue":
            return _plain(value.get("values"))
        case "arrayValue":
            return [_value(each) for each in value.get("values", ())]
    return value if kind.endswith("Value") else typed
