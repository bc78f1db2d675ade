"""The APIs that the proxy speaks."""

from collections.abc import Callable
from typing import NamedTuple

from skillpick.service.proxy.splice.base import Splice
from skillpick.service.proxy.splice.chat import ChatSplice
from skillpick.service.proxy.splice.messages import MessagesSplice
from skillpick.service.proxy.splice.responses import ResponsesSplice
from skillpick.skills.wire.asked import Asked, read_chat, read_messages, read_responses
from skillpick.skills.wire.body import RawBody
from skillpick.skills.wire.reasoning import has_tool_search, is_signed
from skillpick.skills.writers import Platform


class Dialect(NamedTuple):
    platform: Platform
    history: str
    """The key of the conversation."""
    reader: Callable[[RawBody], Asked]
    splice: type[Splice]

    def read(self, body: RawBody) -> Asked:
        asked = self.reader(body)
        asked.choose(body["tool_choice"])
        # Anthropic keeps a thread's tools from its first request, and they are as fixed as under signed reasoning.
        signed, thread = is_signed(body, by_any_model=self is MESSAGES), self is MESSAGES and body["thread"]
        if signed or thread:
            asked.obstacle, asked.is_fixed = "unseen_history" if thread else "signed_reasoning", True
            has_opening = not thread or thread.get("type") == "create"
            asked.can_defer = self is MESSAGES and has_opening and has_tool_search(body)
        return asked


CHAT = Dialect("openai", "messages", read_chat, ChatSplice)
RESPONSES = Dialect("openai-responses", "input", read_responses, ResponsesSplice)
MESSAGES = Dialect("anthropic", "messages", read_messages, MessagesSplice)


def wants_json(body: RawBody) -> bool:
    """Whether the text of the answer must be one JSON document."""
    holders = (body["text"], body["output_config"], {"format": body["response_format"]})
    return any(
        str((each.get("format") or {}).get("type")).startswith("json") for each in holders if isinstance(each, dict)
    )
