"""A router over one request's list of tools."""

from collections.abc import Sequence
from itertools import count

from skillpick.router.offer import TurnOffer
from skillpick.router.router import Router
from skillpick.service.proxy.dialects import ChatMessage
from skillpick.service.proxy.knowledge import Knowledge
from skillpick.service.proxy.sizes import Sizes
from skillpick.service.proxy.tool_list import ToolList
from skillpick.settings import Settings
from skillpick.skills.case import Message

_SERIALS = count()


def routing_settings(settings: Settings) -> Settings:
    """Thresholds and targets were set for another catalogue, and a decision is of no use here."""
    return Settings(**{key: getattr(settings, key) for key in ("model", "embeddings", "multilingual", "mode", "top_k")})


class Picker:
    """Making one embeds the tools that this process has not seen."""

    def __init__(self, tools: ToolList, knowledge: Knowledge, sizes: Sizes) -> None:
        self.serial, settings = next(_SERIALS), knowledge.release.settings
        catalogue, training = knowledge.taught(dict(tools.definitions()))
        self.router = Router(catalogue, routing_settings(settings), training, transient=True)
        if settings.multilingual:
            self.router.prepare()
        self.core = [skill.bare_name for skill in self.router.policy.offered()]
        self.tokens = {name: sum(map(sizes.of, entries)) for name, entries in tools.functions.items()}
        self.tokens_sent = sum(tokens for name, tokens in self.tokens.items() if name not in tools.added)

    def offer(self, turn: ChatMessage, history: Sequence[Message]) -> TurnOffer:
        policy = self.router.policy
        return policy.for_turn(self.router.route(turn.text, policy.depth, history), by_user=turn.role == "user")
