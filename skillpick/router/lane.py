"""One model's view of the catalogue: its encoder, and what was fitted with it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from skillpick.index.arrays import Mask
from skillpick.index.encoders.base import Encoder
from skillpick.router.conversation import recent_turns
from skillpick.router.fitting import Fit
from skillpick.router.mentions import Mentions
from skillpick.router.ranking import Asked, Ranking, Request, rank, read_requests
from skillpick.router.reading import read, read_whole
from skillpick.skills.case import Message

_REMEMBERED_TURNS = 1024


class Lane:
    def __init__(self, encoder: Encoder, caching: Encoder, fit: Fit, mentions: Mentions) -> None:
        """`caching` is the same encoder behind the cache."""
        self.encoder, self.caching, self.fit = encoder, caching, fit
        self._mentions = mentions
        # A conversation sends the same turns again with every request.
        self._turn = lru_cache(_REMEMBERED_TURNS)(lambda text: read_whole(encoder, [text])[0])

    def rank(self, request: str, history: Sequence[Message], among: Mask | None, count: int) -> Ranking:
        turns = [(turn, self._turn(turn.text)) for turn in recent_turns(history)]
        (reading,) = read(self.encoder, [request])
        return rank(self.fit.ranker, self._mentions, Request(reading, turns), among, count)

    def rank_many(self, asked: Sequence[Asked], among: Mask | None, count: int, *, cache: bool) -> Iterator[Ranking]:
        for request in read_requests(self.caching if cache else self.encoder, asked):
            yield rank(self.fit.ranker, self._mentions, request, among, count)
