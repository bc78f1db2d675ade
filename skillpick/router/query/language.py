"""Language detection, by script and by how frequent the words are in each language (naive Bayes).

A wrong guess costs a model download. So a word counts against English only as far as it is neither English, nor a
misspelling of English, nor a name.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from string import ascii_lowercase
from typing import Literal, NamedTuple

import numpy as np

from skillpick.index.arrays import Floats
from skillpick.index.frequencies import frequencies
from skillpick.index.pieces import ends
from skillpick.index.terms import STOP_WORDS, UNSPACED
from skillpick.skills.case import Message

Language = Literal["english", "chinese", "other"]

_DOUBTFUL, _CLEAR = 1.5, 4.0
"""The odds of another language against English. They and the Zipf frequencies below are logarithms to base 10."""
_UNLISTED_ENGLISH, _UNLISTED_OTHER = 1.0, 1.5
_TYPO = 1.75
"""How much rarer a misspelling is taken to be than its word."""
_INTERNATIONAL = 5
"""A word that so many languages share is a name or a loan, and English may use it as often."""
_ENGLISH_WEIGHT = 2
"""The lists of other languages hold more English than their requests do."""
_LONGEST_WORD, _MOST_WORDS, _SAMPLE = 40, 64, 2000

_WORD = re.compile(rf"[{UNSPACED}]{{2}}(?![{UNSPACED}])|[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_CODE = re.compile(r"(?<![!-~])[!-~]*?[A-Za-z0-9][_/.@][A-Za-z0-9][!-~]*|\b[\u0391-\u03c9][a-zA-Z]?\b")
"""Identifiers, paths, addresses, and Greek symbols."""
# These scripts have no capitals, so a name shows by a surname that begins few other words.
_SURNAMES = "王李张張刘劉陈陳杨楊黄黃赵趙吴吳徐孙孫朱郭林罗羅郑鄭梁宋邓曹田佐鈴渡伊김박최"
_EAST_ASIAN_NAME = re.compile(rf"(?<=[A-Za-z] )[{_SURNAMES}][{UNSPACED}]{{1,3}}(?![{UNSPACED}])")
_CHINESE = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")
_END_OF_LATIN = "\u0250"


def detect_language(request: str, history: Sequence[Message] = ()) -> Language:
    """The language of the user's latest text that shows one: an "OK, go ahead" in a Chinese conversation is Chinese."""
    for text in _deciding(request, history):
        if not is_english(text):
            return "chinese" if _CHINESE.search(text) and not _KANA.search(text) else "other"
    return "english"


def is_english(text: str) -> bool:
    """Unless it clearly is not. A foreign name or quotation in an English sentence leaves it English."""
    return _odds(ends(text, _SAMPLE)) < _CLEAR


def in_doubt(request: str, history: Sequence[Message], is_known: Callable[[str], bool]) -> bool:
    """Whether what passes for English may well not be, even without the words that the catalogue knows."""
    samples = (ends(text, _SAMPLE) for text in _deciding(request, history))
    return any(
        _odds(sample) > _DOUBTFUL and _latin_odds([word for word in _words(sample) if not is_known(word)]) > _DOUBTFUL
        for sample in samples
    )


def _deciding(request: str, history: Sequence[Message]) -> Iterator[str]:
    """The user's texts from the latest back, until one has more than three words."""
    for text in (request, *(message.content for message in reversed(history) if message.role == "user")):
        yield text
        if len(text.split(maxsplit=3)) > 3:
            break


@lru_cache(maxsize=1024)
def _odds(sample: str) -> float:
    """Cached, since a service asks before it routes."""
    if sample.isascii():  # In most English the stop words settle it, and the others need no looking up.
        words = sample.lower().split()
        if sum(_evidence(word).most for word in words if word in STOP_WORDS) < -len(words) / 4:
            return -np.inf
    words = _words(sample)
    if not sample.isascii():
        latin = [word for word in words if word[0] < _END_OF_LATIN or "\u1e00" <= word[0] < "\u1f00"]
        # Other languages borrow English nouns freely, but not its grammar.
        english = sum(1.5 if len(word) > 1 and word in STOP_WORDS else 0.2 for word in latin)
        if len(words) - len(latin) > english:
            return np.inf
        words = latin
    if (odds := _latin_odds(words)) > _DOUBTFUL:  # Then the capitals may be German nouns.
        return max(odds, _latin_odds(_words(sample, names=True)))
    return odds


def _words(text: str, *, names: bool = False) -> list[str]:
    """Casefolded, and without code."""
    if not text.isascii():
        text = _EAST_ASIAN_NAME.sub("", unicodedata.normalize("NFKC", text)).replace("İ", "I")
    found = enumerate(_WORD.findall(_CODE.sub(" ", text)))
    return [word.casefold()[:_LONGEST_WORD] for at, word in found if names or not (at and word.istitle())]


class _Evidence(NamedTuple):
    by_language: Floats
    most: float


def _latin_odds(words: list[str]) -> float:
    """For the likeliest other language. Below the threshold of doubt, a bound is good enough."""
    found = list(map(_evidence, words[:: 1 + len(words) // _MOST_WORDS]))
    if (bound := sum(each.most for each in found)) <= _DOUBTFUL:
        return bound
    return float(np.sum([each.by_language for each in found], axis=0).max())


@lru_cache(maxsize=20_000)
def _evidence(word: str) -> _Evidence:
    """How much likelier the word is in each other language than in English."""
    found = frequencies().of([word])
    others = np.maximum(found[1:], _UNLISTED_OTHER)
    english = max(found[0], np.sort(found[1:])[-_INTERNATIONAL], _UNLISTED_ENGLISH)
    if others.max() > english and word.isascii():
        english = max(english, frequencies().of(_one_edit_away(word))[0] - _TYPO)
    # The shorter a word, the likelier it is an abbreviation or a scrap.
    odds = np.minimum(others - english, (others - english) * _ENGLISH_WEIGHT) * min(len(word) / 4, 1)
    return _Evidence(odds, float(odds.max()))


def _one_edit_away(word: str) -> Iterator[str]:
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        yield from (head + tail[1:], head + tail[1::-1] + tail[2:])
        yield from (head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:]))
