"""What every kind of log comes down to: a call to a model, with the messages that went in and came out."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import Struct

from skillpick.skills.messages import Said, decoded, first_of, read_messages

_HOLDERS = ("messages", "input", "choices", "generations", "output", "message", "body", "update")


class Exchange(Struct, array_like=True):
    messages: list[Said]
    id: str = ""
    continues: str = ""
    """The id of the response, or of the call, that it goes on from, where the provider keeps the history."""
    session: str = ""
    time: str = ""


class Failure(NamedTuple):
    """A tool's span that ended in an error."""

    trace: str
    call: str
    """The call's id, or else the tool's name."""


def exchange(request: Any, response: Any, *, trace: str = "", session: str = "", time: str = "") -> Exchange:
    request, response = decoded(request), decoded(response)
    asked = list(messages_in(request, "user"))
    answered = [] if first_of(response, "error") else list(messages_in(response, "assistant"))
    for said in answered:
        if said.call:
            said.call.trace = trace
    # An agent's final state holds the request again.
    is_whole = any(said.role == "user" for said in answered)
    messages = answered if is_whole else asked + answered

    continues = first_of(request, "previous_response_id") or first_of(response, "previous_response_id")
    results = [said.call for said in asked if said.role == "tool" and said.call]
    if not continues and results and all(said.role in ("tool", "system") for said in asked):
        continues = results[0].id
    return Exchange(messages, text_of(response, "id"), str(continues or ""), session, time)


def messages_in(body: Any, role: str) -> Iterator[Said]:
    """From a request's or response's body, however a logger has wrapped it."""
    if isinstance(body, list):
        for each in body:
            yield from messages_in(each, role) if not isinstance(each, str) else ()
    elif isinstance(body, str):
        if body.lstrip().startswith(('[{"', '{"')):
            raise ValueError("its messages are cut short, or not valid JSON")
        yield from read_messages({"role": role, "content": body}) if body else ()
    elif isinstance(body, dict):
        if said := list(read_messages(body, "" if first_of(body, *_HOLDERS) or "content" not in body else role)):
            yield from said
        elif isinstance(choices := body.get("choices"), list):
            yield from messages_in(choices[:1], role)
        elif "kwargs" in body and "args" in body:  # A traced function's arguments.
            yield from messages_in(body["kwargs"] or body["args"], role)
        else:
            yield from messages_in(decoded(first_of(body, *_HOLDERS)), role)


def text_of(fields: Any, *keys: str) -> str:
    return str(first_of(fields, *keys) or "")
