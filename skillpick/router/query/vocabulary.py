"""Words with their probabilities: those of a catalogue and its examples, and those of English at large."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain, islice
from string import ascii_lowercase
from typing import Self
from zlib import crc32

import numpy as np

from skillpick.index.arrays import Bytes, Floats, Integers
from skillpick.index.cache import cached
from skillpick.index.terms import STOP_WORDS, spaced
from skillpick.router.parameters import Spelling, method
from skillpick.skills.skill import Skill

_ORDER = 4
_EDGE = "`"
"""Stands before and after a word. It is the character before "a"."""
_SYMBOLS = 1 + len(ascii_lowercase)
_STOP_WORDS = sorted(word for word in STOP_WORDS if len(word) > 1 or word in "ai")
_ONLY_LETTERS = bytes(byte if chr(byte) in ascii_lowercase or byte > 127 else 32 for byte in range(256))
_BATCH = 500
# The proxy counts a list of tools again whenever one of them changes.
_spaced = lru_cache(20_000)(spaced)


@dataclass(frozen=True)
class Unigrams:
    words: Bytes
    weights: Floats

    @classmethod
    def counted(cls, skills: Sequence[Skill], examples: Iterable[str]) -> Self:
        """The commonest words of the skills and their examples."""
        described = ((_spaced(each.bare_name), each.description, *each.scenarios) for each in skills)
        texts, counts = chain(chain.from_iterable(described), examples), Counter[bytes]()
        while batch := list(islice(texts, _BATCH)):
            counts.update(" ".join(batch).lower().encode(errors="replace").translate(_ONLY_LETTERS).split())
        total = counts.total() + Spelling.smoothing
        kept = [(word, count) for word, count in counts.most_common(Spelling.max_words) if _is_word(word)]
        return cls.of({word.decode(): Spelling.own_weight * count / total for word, count in kept})

    @cached_property
    def probabilities(self) -> dict[str, float]:
        return dict(zip(self.words.tobytes().decode().split(), self.weights.tolist(), strict=True))

    @classmethod
    def of(cls, weights: dict[str, float]) -> Self:
        return cls(np.frombuffer(" ".join(weights).encode(), np.uint8), np.array([*weights.values()], np.float32))


@dataclass(frozen=True)
class Vocabulary:
    """Common words, and a model of their letters, which tells how much any string looks like one."""

    unigrams: Unigrams
    letters: Floats
    """The log-probability of each letter after each three."""
    rare: Integers
    """The sorted hashes of the other words. Some are misspellings, so no word is corrected to one."""

    @classmethod
    def ranked(cls, words: Sequence[str]) -> Self:
        """Of words in falling frequency, by Zipf's law."""
        common = {word: Spelling.zipf / rank for rank, word in enumerate(words[: Spelling.common], 2)}
        unigrams = Unigrams.of(common | {word: max(common.get(word, 0), Spelling.stop_word) for word in _STOP_WORDS})
        counts = np.bincount(_ngrams(unigrams.probabilities), minlength=_SYMBOLS**_ORDER).reshape([_SYMBOLS] * _ORDER)
        smoothed = np.full(_SYMBOLS, 1 / _SYMBOLS)
        for forgotten in reversed(range(_ORDER)):  # Each order is smoothed towards the one below it.
            seen = counts.sum(axis=tuple(range(forgotten))) + Spelling.letter_smoothing * smoothed
            smoothed = seen / seen.sum(axis=-1, keepdims=True)
        rare = np.fromiter((crc32(word.encode()) for word in words[Spelling.common :]), np.uint32)
        return cls(unigrams, np.log(smoothed).ravel().astype(np.float16), np.sort(rare))

    def is_rare(self, word: str) -> bool:
        code = np.uint32(crc32(word.encode()))
        return bool(self.rare.searchsorted(code) < self.rare.searchsorted(code, "right"))

    def likelihood(self, word: str) -> float:
        return float(np.exp(self.letters[_ngrams([word])].sum(dtype=float)))


@cache
def english_vocabulary() -> Vocabulary:
    return cached(Vocabulary, method(), lambda: Vocabulary.ranked(_english_words()))


def _english_words() -> list[str]:
    """Those of Wikipedia, which the wordninja package lists in falling frequency."""
    import wordninja

    listed = wordninja.DEFAULT_LANGUAGE_MODEL._wordcost
    return [word for word in listed if _is_word(word.encode()) and (len(word) > 1 or word in "ai")]


def _is_word(word: bytes) -> bool:
    return word.isalpha() and word.islower() and len(word) <= Spelling.longest


def _ngrams(words: Iterable[str]) -> Integers:
    """Each as a number: those that end in a letter of these words, or at the end of one."""
    gap = _EDGE * (_ORDER - 1)
    symbols = np.frombuffer(f"{gap}{gap.join(words)}{_EDGE}".encode(), np.uint8).astype(np.int64) - ord(_EDGE)
    numbers = np.convolve(symbols, _SYMBOLS ** np.arange(_ORDER), "valid")
    found: Integers = numbers[numbers % _SYMBOLS**2 != 0]
    return found
