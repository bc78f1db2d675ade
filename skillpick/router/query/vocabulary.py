"""Words with their probabilities: those of a catalogue and its examples, and those of an encoder's vocabulary."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from string import ascii_lowercase
from typing import Self

import numpy as np

from skillpick.index.arrays import Bytes, Floats, Integers
from skillpick.index.cache import cached, fingerprint
from skillpick.index.encoders.base import Encoder
from skillpick.index.encoders.fast import FastEncoder
from skillpick.index.terms import spaced
from skillpick.router.parameters import Spelling, method
from skillpick.skills.skill import Skill

_ORDER = 4
_EDGE = "`"
"""Stands before and after a word. It is the character before "a"."""
_SYMBOLS = 1 + len(ascii_lowercase)
_ONLY_LETTERS = bytes(byte if chr(byte) in ascii_lowercase or byte > 127 else 32 for byte in range(256))
_WORD_STARTS = ("▁", "Ġ")
"""How SentencePiece and byte-level tokenizers mark them. WordPiece marks the other pieces instead."""


@dataclass(frozen=True)
class Unigrams:
    words: Bytes
    weights: Floats

    @classmethod
    def counted(cls, skills: Sequence[Skill], examples: Iterable[str]) -> Self:
        """The commonest words of the skills and their examples."""
        texts = (" ".join([spaced(each.bare_name), each.description, *each.scenarios]) for each in skills)
        letters = (text.lower().encode(errors="replace").translate(_ONLY_LETTERS) for text in chain(texts, examples))
        counts = Counter(chain.from_iterable(map(bytes.split, letters)))
        total = counts.total() + Spelling.smoothing
        kept = [(word, count) for word, count in counts.most_common(Spelling.max_words) if _is_word(word)]
        return cls._of({word.decode(): Spelling.own_weight * count / total for word, count in kept})

    @classmethod
    def ranked(cls, vocabulary: Sequence[str]) -> Self:
        """The whole words among the pieces of an English tokenizer, which fall in frequency by Zipf's law."""
        starts = [piece[1:] for piece in vocabulary if piece.startswith(_WORD_STARTS)]
        words = [word for word in starts or vocabulary if _is_word(word.encode()) and len(word) > 1]
        if len(words) < Spelling.english_share * len(vocabulary):
            return cls._of({})
        return cls._of({word: 0.05 / rank for rank, word in enumerate(["a", "i", *words], 10)})

    @cached_property
    def probabilities(self) -> dict[str, float]:
        return dict(zip(self.words.tobytes().decode().split(), self.weights.tolist(), strict=True))

    @classmethod
    def _of(cls, weights: dict[str, float]) -> Self:
        return cls(np.frombuffer(" ".join(weights).encode(), np.uint8), np.array([*weights.values()], np.float32))


@dataclass(frozen=True)
class Vocabulary:
    """The words that a model knows, and a model of their letters, which tells how much any string looks like one."""

    unigrams: Unigrams
    letters: Floats
    """The log-probability of each letter after each three."""

    @classmethod
    def of(cls, unigrams: Unigrams) -> Self:
        counts = np.bincount(_ngrams(unigrams.probabilities), minlength=_SYMBOLS**_ORDER).reshape([_SYMBOLS] * _ORDER)
        smoothed = np.full(_SYMBOLS, 1 / _SYMBOLS)
        for forgotten in reversed(range(_ORDER)):  # Each order is smoothed towards the one below it.
            seen = counts.sum(axis=tuple(range(forgotten))) + Spelling.letter_smoothing * smoothed
            smoothed = seen / seen.sum(axis=-1, keepdims=True)
        return cls(unigrams, np.log(smoothed).ravel().astype(np.float16))

    def likelihood(self, word: str) -> float:
        return float(np.exp(self.letters[_ngrams([word])].sum(dtype=float)))


def vocabulary_of(encoder: Encoder) -> Vocabulary | None:
    """An endpoint has none to show, nor has a model for other languages."""
    return _vocabulary(encoder) if isinstance(encoder, FastEncoder) else None


@lru_cache(maxsize=3)
def _vocabulary(encoder: FastEncoder) -> Vocabulary | None:
    key = fingerprint(encoder.fingerprint, method())
    found = cached(Vocabulary, key, lambda: Vocabulary.of(Unigrams.ranked(encoder.tokenizer.vocabulary())))
    return found if found.unigrams.probabilities else None


def _is_word(word: bytes) -> bool:
    return word.isalpha() and word.islower() and len(word) <= Spelling.longest


def _ngrams(words: Iterable[str]) -> Integers:
    """Each as a number: those that end in a letter of these words, or at the end of one."""
    gap = _EDGE * (_ORDER - 1)
    symbols = np.frombuffer(f"{gap}{gap.join(words)}{_EDGE}".encode(), np.uint8).astype(np.int64) - ord(_EDGE)
    numbers = np.convolve(symbols, _SYMBOLS ** np.arange(_ORDER), "valid")
    found: Integers = numbers[numbers % _SYMBOLS**2 != 0]
    return found
