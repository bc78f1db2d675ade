"""An OpenAI-compatible embeddings endpoint."""

from math import isfinite

from skillpick.clients.connection import Connection


class EmbeddingClient(Connection):
    def embed(self, texts: list[str]) -> list[list[float]]:
        with self.reporting():
            answer = self.client.embeddings.create(model=self.endpoint.model, input=texts)
            # The order of the list is not promised; servers that leave `index` out keep it.
            vectors = [item.embedding for item in sorted(answer.data, key=lambda item: item.index or 0)]
            if len(vectors) != len(texts) or len(set(map(len, vectors))) != 1:
                raise self.failure(f"did not answer {len(texts)} texts with as many vectors of one length")
            if not all(isfinite(sum(vector)) and any(vector) for vector in vectors):
                raise self.failure("answered with a vector that is zero or not a number")
            return vectors
