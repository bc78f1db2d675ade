"""What a run's requests cost, with a prompt cache."""

from collections.abc import Sequence
from typing import NamedTuple

from bench.runs.agent import Request

_LEAST_CACHED = 1024


class Prices(NamedTuple):
    """In dollars for a million tokens."""

    fresh: float
    """At Anthropic, with the surcharge for writing to the cache."""
    cached: float
    output: float


PRICES = {"GPT-5": Prices(1.25, 0.125, 10), "Claude Sonnet 4.5": Prices(3.75, 0.3, 15)}


def dollars(requests: Sequence[Request], prices: Prices, *, warm: bool = False) -> float:
    """Any change of the tools misses the whole cache. If it is `warm`, another run has left the first tools in it."""
    total, before = 0.0, requests[0]._replace(history=0) if warm else None
    for request in requests:
        cached = before.definitions + before.history if before and before.tools == request.tools else 0
        prompt = request.definitions + request.history
        cached = min(cached, prompt) if cached >= _LEAST_CACHED else 0
        total += cached * prices.cached + (prompt - cached) * prices.fresh + request.answer * prices.output
        before = request
    return total / 1e6
