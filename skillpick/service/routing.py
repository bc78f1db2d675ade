"""Routing without holding up the event loop."""

import logging
import threading
from collections.abc import Callable, Sequence
from time import monotonic

from skillpick.errors import SkillpickError
from skillpick.index.encoders.fast import CORES
from skillpick.library.library import Library
from skillpick.router.router import History, Router
from skillpick.service.queues import OnTheLoop, OnThreads, Result
from skillpick.store.errors import Unavailable

log = logging.getLogger("skillpick")

_SHORT_TEXT = 1500
_SMALL_CATALOGUE = 20_000
_NETWORK_THREADS = 64
_RETRY_SECONDS = 30


class Routing:
    def __init__(self, library: Library) -> None:
        self._library = library
        settings, most_waiting = library.settings, library.settings.service.max_waiting
        remote = settings.second_opinion or settings.embeddings or (settings.model or "").startswith("openai:")
        self._light = not remote and not settings.model and settings.mode != "full"
        self._loop = OnTheLoop(most_waiting)
        self._threads = OnThreads(_NETWORK_THREADS if remote else min(CORES, 8), most_waiting)
        self._building: threading.Thread | None = None
        self._retry_at = 0.0

    async def run(self, router: Router, work: Callable[[], Result], size: int) -> Result:
        """Does work that routes `size` characters, once it is its turn. Raises Unavailable if too much is waiting."""
        quick = self._light and size <= _SHORT_TEXT and len(router.catalogue) <= _SMALL_CATALOGUE
        return await (self._loop if quick else self._threads).run(work)

    def require_language(self, router: Router, requests: Sequence[tuple[str, History | None]]) -> None:
        """Raises Unavailable, and starts to build the multilingual index, if one of the requests needs it."""
        if all(router.ready_for(request, history) for request, history in requests):
            return
        if not (self._building and self._building.is_alive()) and monotonic() > self._retry_at:
            self._building = threading.Thread(target=self._build, daemon=True)
            self._building.start()
        raise Unavailable(
            "the index for languages other than English is being built. Set multilingual = true to build it at start."
        )

    def _build(self) -> None:
        try:
            self._library.prepare(multilingual=True)
        except SkillpickError as error:
            self._retry_at = monotonic() + _RETRY_SECONDS
            self._library.note("multilingual index", f"Only English can be routed: {error}")
        else:
            self._library.note("multilingual index", None)
