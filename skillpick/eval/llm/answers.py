"""Asking a chat model which of the offered tools it would call. No answer is paid for twice."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from skillpick.clients.chat import ChatClient
from skillpick.clients.connection import EndpointError
from skillpick.errors import SkillpickError
from skillpick.eval.result import Result
from skillpick.index.cache import cache_dir, fingerprint, warn_unwritable
from skillpick.index.progress import tracked
from skillpick.skills.case import Case, Message
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.files.saving import save, writing
from skillpick.skills.writers import Toolbox

Calls = list[tuple[str, str]]
"""Each called name with its arguments as JSON."""

_INSTRUCTIONS = "Call the tool or tools that serve the user's last message. If none of them fits, call none."
_AT_ONCE = 4
_MOST_ERRORS_IN_A_ROW = 12
_CALLS = TypeAdapter(Calls)


class Answers:
    def __init__(self, chat: ChatClient, catalogue: Catalogue) -> None:
        self._chat, self._catalogue = chat, catalogue
        self._toolbox = Toolbox(catalogue.skills)
        self._errors_in_a_row = 0

    def to(self, results: Sequence[Result]) -> Iterator[Calls | EndpointError]:
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            asked: dict[object, Future[Calls | EndpointError]] = {}
            keys = [(result.case.request, result.case.history) for result in results]
            for key, result in zip(keys, results, strict=True):
                if key not in asked:
                    asked[key] = pool.submit(self._answer, result)
            yield from tracked((asked[key].result() for key in keys), len(keys), "Asking")
        finally:
            pool.shutdown(cancel_futures=True)

    def _answer(self, result: Result) -> Calls | EndpointError:
        messages = _messages(result.case)
        tools = self._toolbox.write(map(self._catalogue.__getitem__, result.offered), "openai")
        file = cache_dir() / "answers" / fingerprint(*self._chat.identity, messages, tools)
        with suppress(OSError, ValidationError):
            return _CALLS.validate_json(file.read_bytes())
        if self._errors_in_a_row >= _MOST_ERRORS_IN_A_ROW:
            return self._chat.failure("was not asked, because it kept failing")
        try:
            calls = self._chat.call_tools(messages, tools)
        except EndpointError as error:
            self._errors_in_a_row += 1
            return error
        self._errors_in_a_row = 0
        try:
            with writing(file):  # Answers hold the arguments that the model took from requests.
                file.parent.mkdir(parents=True, exist_ok=True)
                file.parent.chmod(0o700)
            save(file, json.dumps(calls))
        except SkillpickError as error:
            warn_unwritable(error)
        return calls


def _messages(case: Case) -> list[dict[str, str]]:
    history = (_message(message) for message in case.history if message.content)
    return [{"role": "system", "content": _INSTRUCTIONS}, *history, {"role": "user", "content": case.request}]


def _message(message: Message) -> dict[str, str]:
    if message.role in ("system", "user", "assistant"):
        return {"role": message.role, "content": message.content}
    # Providers refuse a tool's result without the call that it answers, which a case does not keep.
    return {"role": "user", "content": f"[{message.role}] {message.content}"}
