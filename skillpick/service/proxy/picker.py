"""The tools that one turn of a conversation asks for."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from skillpick.index.pieces import clauses
from skillpick.router.offer import OfferPolicy
from skillpick.router.router import Router
from skillpick.service.proxy.dialects import Turn
from skillpick.service.proxy.knowledge import Knowledge
from skillpick.service.proxy.sizes import Sizes
from skillpick.service.proxy.tool_list import ToolList
from skillpick.settings import Settings
from skillpick.skills.case import Message

SHORT_LIST = 20
"""Without -k, a list of this many tools passes whole, and k widens no further."""
_PLAUSIBLE = 0.005
"""The confidence at which a tool widens k."""
_HINTED = 0.5
"""The confidence at which the assistant's words or a tool's result bring in a tool."""
_SERIALS = count()


class Picks(NamedTuple):
    confidences: dict[str, float]
    """By name, the best first."""
    needed: tuple[str, ...] = ()
    """Those that each answer a part of what the user asked."""


def fixed_k(settings: Settings) -> int | None:
    return settings.top_k if "top_k" in settings.model_fields_set else None


def routing_settings(settings: Settings) -> Settings:
    """Thresholds and targets were set for another catalogue, and a decision is of no use here."""
    return Settings(model=settings.model, embeddings=settings.embeddings, multilingual=settings.multilingual)


class Picker:
    """A router over one list of tools. Making one embeds the tools that this process has not seen."""

    def __init__(self, tools: ToolList, knowledge: Knowledge, sizes: Sizes) -> None:
        self.serial = next(_SERIALS)
        self._settings = settings = knowledge.release.settings
        catalogue, training = knowledge.taught(dict(tools.definitions()))
        self.router = Router(catalogue, routing_settings(settings), training, transient=True)
        if settings.multilingual:
            self.router.prepare()
        self._policy = OfferPolicy(catalogue, settings.mode)
        self.core = self._offered([], 0)
        self.tokens = {name: sum(map(sizes.of, entries)) for name, entries in tools.functions.items()}
        self.tokens_sent = sum(tokens for name, tokens in self.tokens.items() if name not in tools.added)

    def picks(self, turn: Turn, history: Sequence[Message]) -> Picks:
        k = fixed_k(self._settings)
        matches = self.router.route(turn.text, (k or SHORT_LIST) + len(self.core), history).matches
        others = [match for match in matches if match.skill.bare_name not in self.core]
        if turn.role != "user":
            k, asks = sum(match.confidence >= _HINTED for match in others), 0
        else:
            asks = len(clauses(turn.text))
            plausible = sum(match.confidence >= _PLAUSIBLE for match in others)
            k = k or min(SHORT_LIST, max(self._settings.top_k, asks, plausible))
        names = self._offered([match.name for match in others], k)
        confidences = {match.skill.bare_name: match.confidence for match in others}
        needed = tuple(match.skill.bare_name for match in matches[: min(asks, k)])
        return Picks({name: confidences.get(name, 0) for name in names}, needed)

    def _offered(self, ranked: Sequence[str], k: int) -> list[str]:
        return [skill.bare_name for skill in self._policy.offered(map(self.router.catalogue.position, ranked), k, None)]
