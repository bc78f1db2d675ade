"""The one interface of all encoders."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import islice
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, unit
from skillpick.index.cache import fingerprint
from skillpick.index.encoders.prefixes import Prefixes
from skillpick.index.encoders.tagger import Role, Tagger
from skillpick.index.pieces import halves, well_formed

Passage = tuple[str, ...]
"""A text as its clauses, or as one whole."""


class Tagged(NamedTuple):
    vectors: Floats
    """As `Encoder.read` gives them."""
    tags: Floats
    """A row for each token: the probability of each role, then the characters that it spans, without spaces."""


class Encoder(ABC):
    """Turns a text into `depth` unit vectors, which never depend on the other texts in the call.

    The first is the model's sentence vector. An encoder that sees inside its model adds a second from the
    earlier layers, which keep the wording that the last one abstracts away.
    """

    fingerprint: str
    """Changes whenever the vectors would."""
    depth = 1

    def for_documents(self) -> "Encoder":
        """The encoder for the texts that are searched. This one is for requests and examples."""
        return self

    @abstractmethod
    def read(self, passages: Sequence[Passage]) -> Iterator[Floats]:
        """For each passage, an array (row, depth, width): the whole, then each clause if there are several."""

    def tag(self, passages: Sequence[Passage], tagger: Tagger | None) -> Iterator[Tagged]:
        """Reads and tags in one pass. There are no tags without a tagger, or if the encoder cannot see its tokens."""
        return (Tagged(vectors, np.empty((0, len(Role) + 1), np.float32)) for vectors in self.read(passages))

    @abstractmethod
    def count_tokens(self, text: str) -> int: ...

    def encode(self, texts: Sequence[str]) -> Floats:
        """An array (text, depth, width)."""
        return np.concatenate(list(self.read([(text,) for text in texts])))


class ModelEncoder(Encoder):
    """An encoder that runs a model, and puts the model's prefix before each text."""

    def __init__(self, model_fingerprint: str, prefixes: Prefixes) -> None:
        self.fingerprint = model_fingerprint if prefixes == Prefixes() else fingerprint(model_fingerprint, prefixes)
        self.prefix, self._document_prefix = prefixes.query, prefixes.document

    def for_documents(self) -> Encoder:
        if self.prefix == self._document_prefix:
            return self
        twin = copy(self)
        twin.fingerprint, twin.prefix = fingerprint(self.fingerprint, "documents"), self._document_prefix
        return twin


class BatchEncoder(ModelEncoder):
    """An encoder around a model that takes batches of short texts and gives only their sentence vectors."""

    batch_size: int

    @abstractmethod
    def fits(self, text: str) -> bool: ...

    @abstractmethod
    def embed(self, batch: list[str]) -> Floats: ...

    def read(self, passages: Sequence[Passage]) -> Iterator[Floats]:
        rows = [(" ".join(passage), *passage) if len(passage) > 1 else passage for passage in passages]
        pieces = [[halves(well_formed(text), self.fits) for text in texts] for texts in rows]
        vectors = self._embedded(piece for texts in pieces for text in texts for piece in text)
        for texts in pieces:
            yield unit(np.array([[sum(islice(vectors, len(text)))] for text in texts], np.float32))

    def _embedded(self, pieces: Iterator[str]) -> Iterator[Floats]:
        while batch := list(islice(pieces, self.batch_size)):
            yield from unit(self.embed(batch))
