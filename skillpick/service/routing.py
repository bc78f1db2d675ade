"""Routing without holding up the event loop."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from skillpick.errors import SkillpickError
from skillpick.index.encoders import parse_model
from skillpick.index.encoders.fast import CORES
from skillpick.live.catalogue import LiveCatalogue
from skillpick.router.router import History, Router
from skillpick.service.background import Build, aside
from skillpick.service.queues import ConcurrencyLimit, OnTheLoop, OnThreads, Value
from skillpick.settings import Embeddings
from skillpick.store.errors import Unavailable

_SHORT_TEXT = 1500
_SMALL_CATALOGUE = 20_000
_NETWORK_THREADS = 64
_RETRY_SECONDS = 30


class Preparing(Unavailable):
    def __init__(self) -> None:
        super().__init__(
            "the index for languages other than English is being built. Set multilingual = true to build it at start."
        )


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
        patience: float | None = 0,
        multilingual: Build[None] | None = None,
    ) -> Value:
        """Does work that routes what is `asked`, of `size` characters. Raises Unavailable if too much is waiting.

        If that needs the multilingual index, it is built: the live catalogue's, or else by `multilingual`.
        Raises Preparing if that takes more than `patience` seconds.
        """

        def if_ready() -> Value:
            if not all(router.ready_for(request, history) for request, history in asked):
                raise Preparing
            return work()

        quick = self._light and size <= _SHORT_TEXT and len(router.catalogue) <= _SMALL_CATALOGUE
        queue = self._loop if quick else self._threads
        try:
            return await queue.run(if_ready)
        except Preparing:
            await self._wait_for(multilingual or self._multilingual, patience)
        return await queue.run(if_ready)

    async def _wait_for(self, index: Build[None], patience: float | None) -> None:
        try:
            with self._awaiting_index.take():
                async with asyncio.timeout(patience):
                    await index.result()
        except TimeoutError:
            raise Preparing from None

    async def _prepare_live(self) -> None:
        try:
            await aside(partial(self._live.prepare, multilingual=True))
        except SkillpickError as error:
            self._live.note("multilingual index", f"Only English can be routed: {error}")
            await asyncio.sleep(_RETRY_SECONDS)
            raise Unavailable("the multilingual model cannot be used, so only English can be routed.") from None
        self._live.note("multilingual index", None)
