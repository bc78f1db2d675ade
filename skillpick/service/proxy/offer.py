"""What became of a request's tools."""

from dataclasses import dataclass
from typing import Literal, NamedTuple
from urllib.parse import quote

from skillpick.service.proxy.selection import Selection
from skillpick.skills.run import ChatMessage

OfferOutcome = Literal[
    "trimmed",
    "deferred",
    "capped",
    "whole",
    "unseen_history",
    "signed_reasoning",
    "no_text",
    "preparing",
    "too_large",
    "failed",
]
_LONGEST_HEADER = 2000
"""nginx refuses an answer whose headers pass 4 KB."""


class Search(NamedTuple):
    query: str
    found: tuple[str, ...]


@dataclass(frozen=True)
class Offer:
    outcome: OfferOutcome
    body: bytes | None = None
    """Set if the tools are not those that were sent."""
    turns: tuple[ChatMessage, ...] = ()
    names: tuple[str, ...] = ()
    left_out: frozenset[str] = frozenset()
    tools_sent: int = 0
    tokens_sent: int = 0
    tokens_offered: int = 0
    searchable: Selection | None = None
    """Set if the search tool is among the tools."""
    is_partial: bool = False
    """Whether `turns` may be only the end of the conversation."""
    was_trimmed: bool = False
    """Whether an earlier request of the conversation may have gone on with other tools."""

    @property
    def is_routed(self) -> bool:
        return self.outcome in ("trimmed", "deferred", "capped")

    @property
    def headers(self) -> dict[str, str]:
        headers: dict[str, str] = {"x-skillpick-outcome": self.outcome}
        if not self.is_routed:
            return headers
        names = ",".join(quote(name, safe="") for name in self.names)
        if len(names) > _LONGEST_HEADER:
            names = f"{names[:_LONGEST_HEADER].rpartition(',')[0]},..."
        return headers | {
            "x-skillpick-offered": names,
            "x-skillpick-tools": f"{len(self.names)}/{self.tools_sent}",
            "x-skillpick-tokens-saved": str(self.tokens_sent - self.tokens_offered),
        }
