"""A run: a conversation with its tool calls, as the turns that it is made of."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from msgspec import Struct

from skillpick.skills.messages import Call, Said


class ChatMessage(NamedTuple):
    """A message, as the policy for runs reads it."""

    role: str
    """One of "system", "user", "assistant", or "tool" for a result."""
    text: str
    called: tuple[str, ...] = ()


class Turn(Struct, array_like=True):
    """A request, and what the assistant did until the next one. Work that no user asked for has an empty request."""

    request: str
    calls: list[Call] = []
    answer: str = ""
    """The last thing that the assistant said."""


def turns_of(messages: Iterable[Said]) -> list[Turn]:
    turns, last = [Turn("")], Said("system")
    unanswered: dict[str, list[Call]] = {}
    for said in messages:
        match said.role, said.call:
            case "user", _:
                turns.append(Turn(said.text))
                unanswered = {}
            case "note", _ if last.role == "assistant" and not last.call:
                turns.append(Turn(""))  # The request had been answered, so what follows is the note's doing.
            case "assistant", Call() as call:
                call.parallel = last.role == "assistant" and last.call is not None
                turns[-1].calls.append(call)
                unanswered.setdefault(call.id, []).append(call)
            case "assistant", None if said.text:
                turns[-1].answer = said.text
            case "tool", Call() as result:
                _answer(unanswered, result)
            case _:
                continue
        last = said
    return [turn for turn in turns if turn.request or turn.calls]


def _answer(unanswered: dict[str, list[Call]], result: Call) -> None:
    """Where a log has no ids, results come in the order of their calls."""
    key = result.id if result.id in unanswered else "" if result.id else next(iter(unanswered), "")
    if calls := unanswered.get(key):
        calls.pop(0).failed |= result.failed
        if not calls:
            del unanswered[key]


def run_row(turns: Sequence[Turn]) -> dict[str, Any]:
    """A line of a file of runs: valid messages in OpenAI's form, without the calls' arguments and results."""
    ids = (f"call_{number}" for number in count(1))
    messages: list[dict[str, Any]] = []
    for turn in turns:
        messages.append({"role": "user", "content": turn.request})
        for step in _steps(turn.calls):
            calls = [
                {"id": next(ids), "type": "function", "function": {"name": call.name, "arguments": "{}"}}
                for call in step
            ]
            messages.append({"role": "assistant", "content": None, "tool_calls": calls})
            messages += [{"role": "tool", "tool_call_id": call["id"], "content": ""} for call in calls]
        if turn.answer:
            messages.append({"role": "assistant", "content": turn.answer})
    return {"messages": messages, "labelled_by": "model"}


def _steps(calls: Iterable[Call]) -> Iterator[list[Call]]:
    """The calls that were made together, without those that failed."""
    steps: list[list[Call]] = [[]]
    for call in calls:
        if not call.parallel:
            steps.append([])
        if not call.failed:
            steps[-1].append(call)
    return filter(None, steps)
