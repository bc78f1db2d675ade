"""One interface for tokenizers before and after 1.0: sentence-transformers needs the older API."""

from functools import lru_cache
from typing import Any

import numpy as np

from skillpick.index.arrays import Integers
from skillpick.index.pieces import well_formed


class Tokenizer:
    def __init__(self, definition: str) -> None:
        import tokenizers

        tokenizer: Any = tokenizers.Tokenizer.from_str(definition)
        if hasattr(tokenizer, "compile"):
            tokenizer.padding = tokenizer.truncation = None
            tokenizer = tokenizer.compile()
        else:
            tokenizer.no_padding()
            tokenizer.no_truncation()
        self._tokenizer = tokenizer
        self._opening, self._closing = tokenizer.encode("").ids
        self.length = lru_cache(50_000)(self._length)

    def ids(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(well_formed(text), add_special_tokens=False).ids
        return ids

    def with_special_tokens(self, ids: list[int]) -> Integers:
        """As the model takes them."""
        return np.array([[self._opening, *ids, self._closing]], np.int64)

    def _length(self, token: int) -> int:
        """The characters that a token stands for, without spaces. An unknown one is taken for one character."""
        piece = self._tokenizer.id_to_token(token)
        return 1 if piece in ("[UNK]", "<unk>") else len(piece.removeprefix("##").lstrip("▁"))

    def vocabulary(self) -> list[str]:
        """In the order of their ids, which is that of falling frequency."""
        ids = self._tokenizer.get_vocab()
        return sorted(ids, key=ids.get)
