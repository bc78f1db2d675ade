"""Truecasing for other languages: the multilingual model reads "Annuler Vol" badly, and "ANNULER" not at all."""

import re
from collections.abc import Callable
from functools import lru_cache

from skillpick.index.encoders.base import Encoder
from skillpick.index.encoders.fast import FastEncoder
from skillpick.index.terms import UNSPACED
from skillpick.router.parameters import Casing
from skillpick.router.query.parsing import as_queries
from skillpick.router.retrieve.hybrid import Ranker

_WORD = re.compile(r"""`[^`]*`|(?<![^\s("“„«¿¡'’])([^\W\d_]++)(?=['’]|[,.!?;:)"”“»]*+(?!\S))""")
"""It stands alone and outside backticks, unlike the parts of an identifier, a path or an address."""


def truecaser(encoder: Encoder, ranker: Ranker) -> Callable[[str], str]:
    """It leaves a text alone if the model ignores case, or its tokenizer is not at hand."""
    if isinstance(encoder, FastEncoder) and encoder.tokenizer.ids("a") != encoder.tokenizer.ids("A"):
        return _Truecaser(encoder, ranker)
    return str


class _Truecaser:
    def __init__(self, encoder: FastEncoder, ranker: Ranker) -> None:
        self._encoder, self._ranker = encoder, ranker
        self._pieces = lru_cache(4096)(lambda word: len(encoder.tokenizer.ids(word)))

    def __call__(self, text: str) -> str:
        """Each word in the case that takes the fewest tokens, since the model saw that one most often.

        Where that leaves the first of a few words open, the closer match decides: "Flug" is a flight, "flug" a fly.
        """
        if len(text) > Casing.longest or re.search(f"[{UNSPACED}]", text):
            return text
        text = text.lower() if text.isupper() else text
        text = _WORD.sub(lambda match: self._word(match[1]) if match[1] else match[0], text)
        if not (first := _WORD.match(text)) or not (word := first[1]) or len(text.split()) > Casing.few_words:
            return text
        if not word.islower() or self._pieces(word.title()) > self._pieces(word):
            return text
        return max(text, word.title() + text[first.end() :], key=self._best_score)

    def _word(self, word: str) -> str:
        """An acronym or a name such as GitHub stays."""
        return min(word.lower(), word.title(), key=self._pieces) if word.islower() or word.istitle() else word

    def _best_score(self, text: str) -> float:
        return float(self._ranker.score(as_queries(self._encoder, [text])[0]).fused.max())
