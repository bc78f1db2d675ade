"""An OpenAI-compatible chat endpoint."""

import json
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from skillpick.clients.connection import Connection

Result = TypeVar("Result")


class ChatClient(Connection):
    def ask(self, instructions: str, question: str) -> str:
        """The text of the model's answer, without its reasoning."""
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
        with self.reporting():
            content = self._complete(messages)["message"].get("content") or ""
            if isinstance(content, list):
                content = "".join(part["text"] for part in content if part.get("type", "text") == "text")
            return content.rpartition("</think>")[2]

    def ask_for_json(self, instructions: str, question: object) -> dict[str, Any]:
        """The JSON object in the model's answer. The question is sent as JSON, so that its texts stay data."""
        # Half an emoji cannot be sent as it is, so it gets JSON's escape.
        asked = json.dumps(question, ensure_ascii=False).encode(errors="backslashreplace").decode()
        text = self.ask(instructions, asked)
        # Not every server has a JSON mode, and models like to wrap the object in prose or a code fence.
        with suppress(ValueError, RecursionError):
            found: dict[str, Any] = json.loads(text[text.index("{") : text.rindex("}") + 1])
            return found
        raise self.failure("did not answer with a JSON object")

    def call_tools(self, messages: list[Any], tools: list[Any]) -> list[tuple[str, str]]:
        """The name and the JSON arguments of each tool that the model calls. It may call none."""
        with self.reporting():
            choice = self._complete(messages, tools=tools)
            if (reason := choice.get("finish_reason")) in ("length", "content_filter"):
                raise self.failure(f"was cut off ({reason})")
            functions = [call["function"] for call in choice["message"].get("tool_calls") or ()]
            return [(str(each.get("name")), _json_text(each.get("arguments"))) for each in functions]

    def _complete(self, messages: list[Any], **fields: Any) -> Any:
        return self.post("/chat/completions", messages=messages, **fields)["choices"][0]

    def in_time(self, call: Callable[[], Result]) -> Result:
        """Holds the whole call to the timeout; the client's own only bounds each wait for the next byte."""
        _ = self.client  # Importing httpx2 is not the model's time.
        outcome: Future[Result] = Future()

        def run() -> None:
            try:
                outcome.set_result(call())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        try:
            return outcome.result(self.endpoint.timeout)
        except TimeoutError:
            raise self.too_slow() from None


def _json_text(arguments: object) -> str:
    # Some servers send the object itself, or nothing for a tool without parameters.
    return arguments if isinstance(arguments, str) and arguments.strip() else json.dumps(arguments or {})
