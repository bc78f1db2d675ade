"""Cross-lingual projection: a linear map from the multilingual model's vectors to the English model's.

With it, an English request finds a Chinese skill at the cost of the English model alone: the multilingual
model is needed while the index is built, and never while such a request waits.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache
from cachetools import cached as memoised

from skillpick.index.arrays import Floats, unit
from skillpick.index.cache import cached, fingerprint
from skillpick.index.encoders.base import Encoder
from skillpick.index.encoders.cached import CachedEncoder
from skillpick.index.encoders.fast import FastEncoder
from skillpick.index.progress import tracked

_WORDS = 12_000
_LONGEST_GLOSS = 5
_SMALLEST_GAIN = 0.01
_GLOSSES_KEPT = 2000


@dataclass(frozen=True)
class Lexicon:
    """Common English words as the multilingual model sees them, and the map from its space to the English one."""

    words: str
    vectors: Floats
    centre: Floats
    mapping: Floats


class CrossLingualMap:
    def __init__(self, english: FastEncoder, multilingual: Encoder, transient: bool) -> None:
        self._english = CachedEncoder(english, transient=transient)
        self._multilingual = CachedEncoder(multilingual, transient=transient)
        key = fingerprint(english.fingerprint, multilingual.fingerprint, _WORDS)
        self._lexicon = cached(Lexicon, key, lambda: _lexicon(english, multilingual))
        self._words, self._key = self._lexicon.words.split(), key

    def project(self, texts: Sequence[str]) -> tuple[list[str], Floats]:
        """For each text, a few English words that say the same, and a vector in the English model's space."""
        foreign = self._multilingual.encode(texts)[:, 0]
        glosses = [self._gloss(vector) for vector in foreign]
        # Each of the two ways is rough, but they err differently.
        mapped = unit(np.vecdot(foreign[:, None], self._lexicon.mapping))
        return glosses, unit(self._english.encode(glosses)[:, 0] + mapped)

    # Each edit of a small catalogue indexes all its descriptions again.
    @memoised(LRUCache(_GLOSSES_KEPT), lambda self, vector: (self._key, vector.tobytes()), threading.Lock())
    def _gloss(self, vector: Floats) -> str:
        """Greedily adds words, for as long as their sum comes closer to the vector."""
        words = self._lexicon.vectors
        similarity = np.vecdot(words, unit(vector - self._lexicon.centre))
        chosen: list[int] = []
        total, best = np.zeros_like(vector), -1.0
        for _ in range(_LONGEST_GLOSS):
            cosines = (similarity + similarity[chosen].sum()) / np.sqrt(1 + 2 * np.vecdot(words, total) + total @ total)
            cosines[chosen] = -1
            word = int(cosines.argmax())
            if cosines[word] < best + _SMALLEST_GAIN:
                break
            chosen.append(word)
            total, best = total + words[word], cosines[word]
        return " ".join(self._words[word] for word in chosen)


def _lexicon(english: FastEncoder, multilingual: Encoder) -> Lexicon:
    vocabulary = english.tokenizer.vocabulary()
    words = [word for word in vocabulary if word.isascii() and word.isalpha() and len(word) > 2][:_WORDS]
    source, target = (_vectors(encoder, words) for encoder in (multilingual, english))
    mapping = np.linalg.solve(source.T @ source + np.eye(source.shape[1], dtype=np.float32), source.T @ target)
    centre = source.mean(axis=0) / 2
    return Lexicon(" ".join(words), unit(source - centre), centre, mapping.T.copy())


def _vectors(encoder: Encoder, words: list[str]) -> Floats:
    encoded = tracked(encoder.read([(word,) for word in words]), len(words), "Aligning the two models, once")
    return np.array([rows[0, 0] for rows in encoded])
