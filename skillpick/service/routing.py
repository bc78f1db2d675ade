"""Routing without holding up the event loop."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from skillpick.errors import SkillpickError
from skillpick.index.encoders import parse_model
from skillpick.index.encoders.fast import CORES
from skillpick.live.catalogue import LiveCatalogue
from skillpick.router.pipeline import without_building
from skillpick.router.router import History, Router
from skillpick.service.background import Build, aside
from skillpick.service.queues import ConcurrencyLimit, OnTheLoop, OnThreads, Value
from skillpick.settings import Embeddings

_SHORT_TEXT = 1500
_SMALL_CATALOGUE = 20_000
_NETWORK_THREADS = 64
_PATIENCE = 4
"""Seconds. An index usually loads from the cache in less, and many HTTP clients give up at five."""


class Routing:
    def __init__(self, live: LiveCatalogue) -> None:
        self._live = live
        settings, most_waiting = live.settings, live.settings.service.max_waiting
        model = settings.model or settings.embeddings
        remote = settings.second_opinion or (model and isinstance(parse_model(model), Embeddings))
        self._light = not remote and not settings.model and settings.mode != "full"
        self._loop = OnTheLoop(most_waiting)
        self._threads = OnThreads(_NETWORK_THREADS if remote else min(CORES, 8), most_waiting)
        self._multilingual, self._awaiting_index = Build(self._prepare_live), ConcurrencyLimit(most_waiting + 1)

    async def run(
        self,
        router: Router,
        asked: Sequence[tuple[str, History | None]],
        work: Callable[[], Value],
        size: float,
        *,
        patience: float = _PATIENCE,
        multilingual: Build[None] | None = None,
    ) -> Value:
        """Does work that routes what is `asked`, of `size` characters. Raises Unavailable if too much is waiting.

        If that needs the multilingual index, it is built: the live catalogue's, or else by `multilingual`.
        Once that has failed or has taken `patience` seconds, the work goes ahead and gets provisional routes.
        """

        def if_ready() -> list[Value]:
            return [work()] if all(router.ready_for(request, history) for request, history in asked) else []

        quick = self._light and size <= _SHORT_TEXT and len(router.catalogue) <= _SMALL_CATALOGUE
        queue = self._loop if quick else self._threads
        with without_building():
            if done := await queue.run(if_ready):
                return done[0]
        with suppress(SkillpickError), self._awaiting_index.take():
            await (multilingual or self._multilingual).wait(patience)
        with without_building():
            return await queue.run(work)

    async def _prepare_live(self) -> None:
        try:
            await aside(partial(self._live.prepare, multilingual=True))
        except SkillpickError as error:
            self._live.note("multilingual index", f"Only English can be routed well: {error}")
            raise
        self._live.note("multilingual index", None)
