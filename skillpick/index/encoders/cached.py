"""An encoder that embeds each text once."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from skillpick.index.arrays import Floats
from skillpick.index.bundles import fingerprint
from skillpick.index.embedding_cache import DiskCache, MemoryCache
from skillpick.index.encoders.base import Encoder, Passage
from skillpick.index.progress import tracked

_CHUNK = 2000
"""Passages between two saves: the most that an interrupted build loses."""


@cache
def _in_memory(model_fingerprint: str) -> MemoryCache:
    return MemoryCache()


class CachedEncoder(Encoder):
    def __init__(self, encoder: Encoder, *, transient: bool = False) -> None:
        """A `transient` one reads what is on disk, but keeps what is new in memory."""
        self.fingerprint = encoder.fingerprint
        self.depth = encoder.depth
        self._encoder = encoder
        self._disk = DiskCache(encoder.fingerprint)
        self._cache = _in_memory(encoder.fingerprint) if transient else self._disk

    def read(self, passages: Sequence[Passage]) -> Iterator[Floats]:
        chunks = (passages[start : start + _CHUNK] for start in range(0, len(passages), _CHUNK))
        return tracked((vectors for chunk in chunks for vectors in self._read(chunk)), len(passages), "Embedding")

    def count_tokens(self, text: str) -> int:
        return self._encoder.count_tokens(text)

    def _read(self, passages: Sequence[Passage]) -> Iterator[Floats]:
        keys = [fingerprint(passage) for passage in passages]
        known = self._cache.get(keys)
        if self._cache is not self._disk:
            known |= self._disk.get([key for key in keys if key not in known])
        missing = {key: passage for key, passage in zip(keys, passages, strict=True) if key not in known}
        fresh = self._encoder.read(list(missing.values()))
        last = next(reversed(missing), None)
        for key, passage in zip(keys, passages, strict=True):
            if key not in known:
                known[key] = next(fresh).tobytes()
                if key == last:
                    self._cache.put({key: known[key] for key in missing})
            rows = 1 + len(passage) if len(passage) > 1 else 1
            yield np.frombuffer(known[key], np.float32).reshape(rows, self.depth, -1)
