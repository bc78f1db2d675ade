"""How many tokens a tool's definition takes."""

import json
import threading

from cachetools import LRUCache
from msgspec import Raw

from skillpick.router.router import Router

_REMEMBERED = 100_000


class Sizes:
    """A new list has mostly old tools, and counting them again would take as long as all the rest of its indexing."""

    def __init__(self, router: Router) -> None:
        self._router = router
        self._known, self._lock = LRUCache[int, int](_REMEMBERED), threading.Lock()

    def of(self, tool: Raw) -> int:
        sent = bytes(tool)
        with self._lock:
            if (key := hash(sent)) not in self._known:
                self._known[key] = self._router.count_tokens(json.loads(sent))
            return self._known[key]
