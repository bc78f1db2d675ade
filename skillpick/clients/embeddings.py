"""An OpenAI-compatible embeddings endpoint."""

from array import array
from base64 import b64decode
from math import isfinite
from sys import maxsize

from skillpick.clients.connection import Connection, EndpointError

_TOO_MANY = (400, 413, 422)
"""The statuses with which servers refuse a batch that is over their limit."""


class EmbeddingClient(Connection):
    _most = maxsize
    """Texts a call. No server tells its limit, which may be as low as 1, so each refusal halves it."""

    def embed(self, texts: list[str]) -> list[list[float]]:
        vectors: list[list[float]] = []
        while batch := texts[len(vectors) :][: self._most]:
            try:
                vectors += self._call(batch)
            except EndpointError as error:
                if error.status not in _TOO_MANY or len(batch) == 1:
                    self._most = maxsize  # The size was not the cause.
                    raise
                self._most = len(batch) // 2
        if len(set(map(len, vectors))) > 1:
            raise self.failure("answered with vectors of different lengths")
        return vectors

    def _call(self, texts: list[str]) -> list[list[float]]:
        with self.reporting():
            items = self.post("/embeddings", input=texts, encoding_format="base64")["data"]
            # The order of the list is not promised; servers that leave `index` out keep it.
            vectors = [_decoded(item["embedding"]) for item in sorted(items, key=lambda item: item.get("index") or 0)]
            if len(vectors) != len(texts):
                raise self.failure(f"did not answer {len(texts)} texts with as many vectors")
            if not all(isfinite(sum(vector)) and any(vector) for vector in vectors):
                raise self.failure("answered with a vector that is zero or not a number")
            return vectors


def _decoded(vector: str | list[float]) -> list[float]:
    """Not every server heeds the request for base64."""
    return array("f", b64decode(vector)).tolist() if isinstance(vector, str) else vector
