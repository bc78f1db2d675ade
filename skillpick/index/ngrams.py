"""How much likelier a word's letters are in other languages than in English, by the model of py3langid."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from skillpick.index.arrays import Floats, Integers
from skillpick.index.cache import cached, fingerprint

LANGUAGES = "ca cs da de es fi fr hr hu id it lt lv nl no pl pt ro sk sl sv tl tr vi".split()  # noqa: SIM905
"""Each one more is another chance for a product's name to look foreign."""
_LONGEST = 6
_PLACES = 256 ** np.arange(_LONGEST)


@dataclass(frozen=True)
class Ngrams:
    """That model as a table, which loads in a few milliseconds. The package takes most of a second, and 100 MB."""

    codes: Integers
    """Each n-gram's bytes as a number, in rising order."""
    odds: Floats
    """A row for each n-gram, with the natural logarithm of the odds of each language against English."""

    def of(self, words: Sequence[str]) -> Floats:
        """A row for each of these casefolded words: the sum for the longest n-gram that ends at each of its bytes."""
        letters = np.frombuffer(" ".join(["", *words, ""]).encode(), np.uint8)
        codes = np.convolve(letters, _PLACES)[1 : len(letters), None] % (256 * _PLACES)
        rows = self.codes.searchsorted(codes, "right") - 1
        longest = (rows * (self.codes[rows] == codes)).max(axis=1)
        return np.add.reduceat(self.odds[longest], np.flatnonzero(letters[:-1] == ord(" ")), dtype=np.float32)


@cache
def ngrams() -> Ngrams:
    return cached(Ngrams, fingerprint(LANGUAGES), _tabulated)


def _tabulated() -> Ngrams:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    codes, features = _codes(model), np.array(model.tk_output)
    states = np.flatnonzero((codes > 0) & (features >= 0))
    states = states[codes[states].argsort()]
    likelihoods = model.nb_ptc[:, list(map(model.nb_classes.index, ["en", *LANGUAGES]))][features[states]]
    odds = likelihoods[:, 1:] - likelihoods[:, :1]
    return Ngrams(np.insert(codes[states], 0, 0), np.insert(odds, 0, 0, axis=0))  # The first row is for no n-gram.


def _codes(model: Any) -> Integers:
    """The shortest way to each state of the model's Aho-Corasick automaton, if a word in lower case can take it."""
    moves, rows = np.reshape(model.tk_nextmove, (-1, 256)), np.asarray(model.tk_row)
    letters = np.r_[ord(" "), ord("a") : ord("z") + 1, 0x80:0xCA, 0xE1]  # The last are those of Latin letters in UTF-8.
    codes, states = np.zeros(len(rows), np.int64), np.array([0])
    for _ in range(_LONGEST):
        reached = moves[np.ix_(rows[states], letters)]
        is_new = (reached > 0) & (codes[reached] == 0)
        codes[reached[is_new]] = (codes[states, None] * 256 + letters)[is_new]
        states = reached[is_new]
    return codes
