"""How frequent a word is in English, and in each of the other languages that are written in Latin letters."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from zlib import crc32

import numpy as np

from skillpick.index.arrays import Bytes, Floats, Integers
from skillpick.index.cache import cached, fingerprint

LANGUAGES = "en ca cs da de es fi fil fr hu id it lt lv nb nl pl pt ro sh sk sl sv tr vi".split()  # noqa: SIM905
_RAREST_ENGLISH, _RAREST_OTHER, _WITHOUT_ACCENTS = 10, 20, 5
"""In tenths on the Zipf scale. The last is what a word loses when it is typed without its accents."""
_STROKED = {"ł": "l", "đ": "d", "ø": "o", "ı": "i"}


@dataclass(frozen=True)
class Frequencies:
    """The lists of the wordfreq package, as sorted hashes: they load at once, in a twentieth of the memory."""

    hashes: Integers
    languages: Bytes
    tenths: Bytes

    def of(self, words: Iterable[str]) -> Floats:
        """For each language, the Zipf frequency of the commonest of these casefolded words, or 0.

        That is the logarithm to base 10 of how often it occurs in a billion words.
        """
        hashes, found = _hashes(word.encode() for word in words), np.zeros(len(LANGUAGES))
        starts, ends = self.hashes.searchsorted(hashes), self.hashes.searchsorted(hashes, "right")
        rows = [row for start, end in zip(starts.tolist(), ends.tolist(), strict=True) for row in range(start, end)]
        np.maximum.at(found, self.languages[rows], self.tenths[rows] / 10)
        return found


@cache
def frequencies() -> Frequencies:
    return cached(Frequencies, fingerprint(LANGUAGES, _RAREST_ENGLISH, _RAREST_OTHER, _WITHOUT_ACCENTS), _gathered)


def _gathered() -> Frequencies:
    bands = [
        _hashes(words).astype(np.uint64) << 16 | number << 8 | tenths
        for number, language in enumerate(LANGUAGES)
        for words, tenths in _bands(language)
    ]
    entries = np.sort(np.concatenate(bands))
    return Frequencies((entries >> 16).astype(np.uint32), (entries >> 8).astype(np.uint8), entries.astype(np.uint8))


def _bands(language: str) -> Iterator[tuple[list[bytes], int]]:
    """The words of each frequency."""
    import wordfreq

    # get_frequency_list would keep every list in memory. Each band is a hundredth rarer than the last, from Zipf 9.
    bands = wordfreq.read_cBpack(wordfreq.available_languages()[language])
    for tenths in range(90, _RAREST_ENGLISH if language == "en" else _RAREST_OTHER, -1):
        words = [word for band in bands[900 - 10 * tenths : 910 - 10 * tenths] for word in band]
        yield list(map(str.encode, words)), tenths
        accented = unicodedata.normalize("NFD", " ".join(word for word in words if not word.isascii()))
        for letter, plain in _STROKED.items():
            accented = accented.replace(letter, plain)
        yield accented.encode("ascii", "ignore").split(), tenths - _WITHOUT_ACCENTS


def _hashes(words: Iterable[bytes]) -> Integers:
    return np.fromiter(map(crc32, words), np.uint32)
