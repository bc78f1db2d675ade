"""A model behind an OpenAI-compatible embeddings endpoint."""

from math import ceil

import numpy as np

from skillpick.clients.embeddings import EmbeddingClient
from skillpick.index.arrays import Floats
from skillpick.index.cache import cache_dir, fingerprint
from skillpick.index.encoders.base import BatchEncoder
from skillpick.index.encoders.cached import DiskCache
from skillpick.index.encoders.prefixes import named_prefixes
from skillpick.index.pieces import size
from skillpick.settings import Embeddings

# An endpoint tells neither its tokenizer nor its limit. A token is at least a byte, so this fits the
# common 512-token models, and 512 such texts stay under OpenAI's 300,000 tokens a request.
_MAX_BYTES = 500
_BYTES_A_TOKEN = 4


class RemoteEncoder(BatchEncoder):
    def __init__(self, endpoint: Embeddings) -> None:
        self._client = EmbeddingClient(endpoint)
        self._width = 0
        self.batch_size = endpoint.batch_size
        super().__init__(fingerprint(*self._client.identity), named_prefixes(endpoint.model))

    def count_tokens(self, text: str) -> int:
        return ceil(size(text) / _BYTES_A_TOKEN)

    def fits(self, text: str) -> bool:
        return size(text) <= _MAX_BYTES

    def embed(self, batch: list[str]) -> Floats:
        vectors = np.array(self._client.embed([self.prefix + text for text in batch]), np.float32)
        self._width = self._width or self._first_width(vectors.shape[1])
        if vectors.shape[1] != self._width:
            change = f"gives vectors of {vectors.shape[1]} numbers, but gave {self._width} before"
            raise self._client.failure(f"{change}. If it is another model now, delete {cache_dir()}")
        return vectors

    def _first_width(self, width: int) -> int:
        """Only its name tells an endpoint's model from another, so the cache also remembers the width."""
        cache = DiskCache(self.fingerprint)
        if stored := cache.get(["width"]):
            return int(stored["width"])
        cache.put({"width": b"%d" % width})
        return width
