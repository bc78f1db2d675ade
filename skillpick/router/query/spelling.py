"""Spelling correction by a noisy channel: a word that nobody knows is read as the likeliest word within one edit."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from string import ascii_lowercase
from typing import NamedTuple

from skillpick.index.keywords import KeywordIndex
from skillpick.index.terms import STOP_WORDS, terms
from skillpick.router.parameters import Spelling
from skillpick.router.query.language import is_english
from skillpick.router.query.vocabulary import Unigrams, english_vocabulary

# A word stands alone, outside backticks, and has a capital only at the start of a sentence. That leaves out names,
# identifiers, paths and addresses.
_WORD = re.compile(
    r"""`[^`]*`|((?:(?<![^\s("“])[a-z]|(?:(?<![^\n])|(?<=[.!?] ))[A-Z]|(?<= )I)[a-z]*+)"""
    r"""(?=(?:['’][a-z]{1,2})?[,.!?;:)"”]*+(?!\S))"""
)
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: (column + row / 2, row) for row, keys in enumerate(_KEYBOARD) for column, key in enumerate(keys)}
_NEAR = {a + b for a, (x, y) in _KEYS.items() for b, (u, v) in _KEYS.items() if abs(x - u) <= 1 and abs(y - v) <= 1}
_NEAR |= {a + b for sounds in ("aeiouy", "csz", "ck", "st") for a in sounds for b in sounds}
"""Pairs of letters that lie side by side, or sound alike."""


class _Correction(NamedTuple):
    odds: float
    start: int
    end: int
    meant: str


class Speller:
    def __init__(self, own: Unigrams, indexes: Sequence[KeywordIndex], foreign: Callable[[str], str] = str) -> None:
        """`indexes` hold all the catalogue's terms, also those of parameters and bodies.

        `foreign` corrects a text in another language.
        """
        self._foreign = foreign
        self._own, self._vocabulary, self._indexes = own.probabilities, english_vocabulary(), indexes
        self._general = self._vocabulary.unigrams.probabilities
        self._likeliest = lru_cache(4096)(self._search)

    def corrected(self, text: str) -> str:
        is_shouted = text.isupper() and text.isascii()
        words = _words(text.lower() if is_shouted else text) if is_english(text) else []
        corrections, unknown = [], []
        for match, following in zip_longest(words, words[1:]):
            word, end = match[1].lower(), match.end()
            if following and following.start() == end + 1 and (known := self._known(word + following[1])):
                odds = known * Spelling.slip / self._as_typed(word) / self._as_typed(following[1].lower())
                corrections.append(_Correction(odds, match.start(), following.end(), word + following[1]))
            if 2 < len(word) <= Spelling.longest and not self._known(word):
                odds, meant = self._likeliest(word)
                corrections.append(_Correction(odds, match.start(), end, meant))
                unknown.append(end)
        likely = [each for each in corrections if each.odds > 1]
        strange = sum(not any(each.start < end <= each.end for each in likely) for end in unknown)
        # A few words of another language can pass for English, but most of them are then beyond repair.
        if 2 * strange >= len(words):
            return self._foreign(text)
        return _applied(likely, text) if likely else text

    def chance(self, word: str) -> float:
        """The probability that someone who writes English types this word, on purpose or by a slip."""
        if any(index.knows(word) for index in self._indexes):
            return 1.0
        plain = "".join(each for each in unicodedata.normalize("NFD", word) if not unicodedata.combining(each))
        if listed := self._known(plain) or Spelling.listed * self._vocabulary.is_rare(plain):
            return listed
        is_readable = word.isascii() and len(word) <= Spelling.longest
        return self._likeliest(word)[0] * self._as_typed(word) if is_readable else 0.0

    def _known(self, word: str) -> float:
        return self._own.get(word, 0.0) + self._general.get(word, 0.0)

    def _as_typed(self, word: str) -> float:
        """The probability that someone means just this."""
        if known := self._known(word):
            return known
        probability = Spelling.unknown * Spelling.unknown_per_letter ** len(word) * self._vocabulary.likelihood(word)
        if len(word) <= 3:
            return max(probability, Spelling.abbreviation)
        is_rare = self._vocabulary.is_rare(word)
        if self._known(terms(word)[0]):
            return max(probability * Spelling.inflected, Spelling.listed * is_rare)
        return max(probability, Spelling.rare * is_rare)

    def _search(self, word: str) -> tuple[float, str]:
        """The likeliest other reading, and its odds against the word as typed."""
        probability, meant = max(self._readings(word), default=(0.0, word))
        if (odds := probability and probability / self._as_typed(word)) <= 1:
            return odds, word
        stem = terms(word)
        if stem != terms(meant) and any(index.knows(stem[0]) for index in self._indexes):
            return 0.0, word
        return odds, meant

    def _readings(self, word: str) -> Iterator[tuple[float, str]]:
        """What may have been meant, each with the probability of meaning it and typing this word."""
        own, general = self._own, self._general
        for at in range(len(word) + 1):
            head, tail, rest = word[:at], word[at:], word[at + 1 :]
            edits = [head + letter + ending for ending in {tail, rest} for letter in ascii_lowercase]
            edits += [head + rest, head + rest[:1] + tail[:1] + rest[1:]]
            for meant in (own.keys() & edits) | (general.keys() & edits):
                yield self._known(meant) * _slip(word, meant, at), meant
            if all(len(part) > 2 or part in STOP_WORDS or part in own for part in (head, tail)):
                yield self._known(head) * self._known(tail) * Spelling.lost_space, f"{head} {tail}"


def _slip(typed: str, meant: str, at: int) -> float:
    """The probability of the one edit, at this letter, that turns the word meant into the one typed."""
    if len(typed) > len(meant):
        beside = typed[max(at - 1, 0) : at] + typed[at + 1 : at + 2]
        is_near = any(letter + typed[at] in _NEAR for letter in beside)
        probability = Spelling.slip if typed[at] in beside else Spelling.extra_key if is_near else Spelling.any_key
    elif len(typed) == len(meant) and typed[at + 1 :] == meant[at + 1 :]:
        probability = Spelling.near_key if typed[at] + meant[at] in _NEAR else Spelling.any_key
    else:
        probability = Spelling.slip
    return probability if at else probability * Spelling.first_letter


def _words(text: str) -> list[re.Match[str]]:
    """Of a long text, only those at its ends, where people type. One word hardly moves the rest."""
    if len(text) <= 2 * Spelling.reach:
        return [match for match in _WORD.finditer(text) if match[1]]
    opening = (match for match in _WORD.finditer(text, 0, Spelling.reach) if match.end() < Spelling.reach - 1)
    return [match for match in (*opening, *_WORD.finditer(text, len(text) - Spelling.reach)) if match[1]]


def _applied(corrections: list[_Correction], text: str) -> str:
    """Of those that overlap, the likeliest wins."""
    chosen: list[_Correction] = []
    for each in sorted(corrections, reverse=True):
        if all(each.end <= other.start or other.end <= each.start for other in chosen):
            chosen.append(each)
    for _, start, end, meant in sorted(chosen, key=lambda each: -each.start):
        text = text[:start] + (meant.capitalize() if text[start].isupper() else meant) + text[end:]
    return text
