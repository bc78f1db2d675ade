"""Reading without the garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_LARGE = 100_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """A large file makes millions of objects and no garbage. Searching them for it would double the time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            _make_old()
            gc.enable()


def _make_old() -> None:
    """Move a large reading to the oldest generation at once. It would be searched twice on its way there."""
    if gc.get_count()[0] > _LARGE and not gc.get_freeze_count():
        gc.freeze()
        gc.unfreeze()
