"""Language detection, by script and by the n-grams of each word's letters (naive Bayes).

A wrong guess costs a model download, and names and typos look foreign too. So letters alone settle only a clear case.
Two or three words are at most in doubt, and only as far as they are neither English nor a misspelling of it.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from skillpick.index.ngrams import ngrams
from skillpick.index.pieces import ends
from skillpick.index.terms import STOP_WORDS, UNSPACED
from skillpick.skills.case import Message

Language = Literal["english", "chinese", "other"]

_CLEAR, _DOUBTFUL = 45, 26
"""The odds of another language against English. They and the numbers below are natural logarithms."""
_LEAST_A_WORD, _MOST_A_WORD, _MOST_FOR_NAMES = 4, 22, 10
"""The first is for the mean, so that the scraps in a log or in code do not add up."""
_SENTENCE, _SENTENCE_WORDS = 7, 4
"""Added for so many words or more, since English would then have shown its stop words."""
_CHANCES, _BY_CHANCE = (-18, -11), (7, -4)
"""Added for each word: from one that is not even a misspelling of English, to one that English has."""
_SHARED = frozenset(
    "a am an as at be by d do for had has he her i in is m me my of on re s so t to ve was we will".split()  # noqa: SIM905
)
_ONLY_ENGLISH = STOP_WORDS - _SHARED
_PLAINLY_ENGLISH = frozenset(
    """about could does from have how how's i'd i'm it's know many much need please should tell that there this want
    what what's whats when where which who why with would you your""".split()  # noqa: SIM905
)
"""No other language has these, nor do titles that it borrows. A stop word among them counts twice."""
_LONGEST_WORD, _MOST_WORDS, _SAMPLE = 40, 64, 2000

# Ranges this wide take milliseconds to compile, so that is left to the first text that needs them.
_WORD = rf"[{UNSPACED}]{{2}}(?![{UNSPACED}])|[{UNSPACED}]|[^\W\d_{UNSPACED}]+"
_CODE = re.compile(
    r"(?<![!-~])[!-~]*?(?:[A-Za-z0-9][/.@(][A-Za-z0-9]|[_=#\[\]{}<>\\])[!-~]*|\b[\u0391-\u03c9][a-zA-Z]?\b"
)
"""Identifiers, expressions, paths, addresses, and Greek symbols."""
# These scripts have no capitals, so a name shows by a surname that begins few other words.
_SURNAMES = "王李张張刘劉陈陳杨楊黄黃赵趙吴吳徐孙孫朱郭林罗羅郑鄭梁宋邓曹田佐鈴渡伊김박최"
_EAST_ASIAN_NAME = rf"(?<=[A-Za-z] )[{_SURNAMES}][{UNSPACED}]{{1,3}}(?![{UNSPACED}])"
_DRAWN_OUT = re.compile(r"([a-z])\1{2,}")
_CHINESE = "[\u4e00-\u9fff]"
_KANA = "[\u3040-\u30ff]"
_END_OF_LATIN = "\u0250"


def detect_language(request: str, history: Sequence[Message] = ()) -> Language:
    """The language of the user's latest text that shows one: an "OK, go ahead" in a Chinese conversation is Chinese."""
    for text in _deciding(request, history):
        if not is_english(text):
            return "chinese" if re.search(_CHINESE, text) and not re.search(_KANA, text) else "other"
    return "english"


def is_english(text: str) -> bool:
    """Unless it clearly is not. A foreign name or quotation in an English sentence leaves it English."""
    return _is_english(ends(text, _SAMPLE))


def in_doubt(request: str, history: Sequence[Message], chance: Callable[[str], float]) -> bool:
    """Whether what passes for English may well not be. `chance` tells how likely English is to have a word."""
    samples = (ends(text, _SAMPLE) for text in _deciding(request, history))
    return any(_is_doubtful(sample, chance) for sample in samples)


def _deciding(request: str, history: Sequence[Message]) -> Iterator[str]:
    """The user's texts from the latest back, until one has more than three words."""
    for text in (request, *(message.content for message in reversed(history) if message.role == "user")):
        yield text
        if len(text.split(maxsplit=3)) > 3:
            break


@lru_cache(maxsize=8192)
def _is_english(sample: str) -> bool:
    """Cached, since a service asks before it routes, and asks of every example at each edit."""
    if _is_in_another_script(sample):
        return False
    words, odds = _evidence(sample)
    return odds < max(_CLEAR, 1.5 * _LEAST_A_WORD * len(words))


def _is_in_another_script(sample: str) -> bool:
    """Other languages borrow English nouns freely, but not its grammar."""
    words = [] if sample.isascii() else [word for word, is_name in _words(sample) if not is_name]
    latin = list(filter(_is_latin, words))
    return len(words) - len(latin) > sum(1.5 if len(word) > 1 and word in STOP_WORDS else 0.2 for word in latin)


def _is_doubtful(sample: str, chance: Callable[[str], float]) -> bool:
    words, odds = _evidence(sample)
    needed = max(_DOUBTFUL, _LEAST_A_WORD * len(words)) - odds
    if needed >= max(_BY_CHANCE) * len(words):
        return False
    return needed < float(np.interp(np.log([chance(word) or 1e-30 for word in words]), _CHANCES, _BY_CHANCE).sum())


class _Evidence(NamedTuple):
    words: list[str]
    """Those in Latin letters that are no names, each once."""
    odds: float
    """Of the likeliest other language, by letters alone."""


@lru_cache(maxsize=1024)
def _evidence(sample: str) -> _Evidence:
    table, typed = ngrams(), sample.lower().split()
    plain = sum(map(_ONLY_ENGLISH.__contains__, typed)) + sum(map(_PLAINLY_ENGLISH.__contains__, typed))
    if sample.isascii() and 6 * plain >= len(typed):
        return _Evidence([], 0)  # In most English the stop words settle it.
    found = [each for each in dict.fromkeys(_words(sample)) if _is_latin(each[0])]
    found = found[:: 1 + len(found) // _MOST_WORDS]
    odds = np.minimum(table.of([word for word, _ in found]), _MOST_A_WORD)
    words, names = [word for word, is_name in found if not is_name], np.array([is_name for _, is_name in found], bool)
    # What looks like a name may be a German noun.
    total = odds[~names].sum(axis=0) + odds[names].sum(axis=0).clip(0, _MOST_FOR_NAMES)
    is_sentence = len(found) >= _SENTENCE_WORDS and _ONLY_ENGLISH.isdisjoint(words)
    return _Evidence(words, float(total.max()) + _SENTENCE * is_sentence)


def _words(text: str) -> list[tuple[str, bool]]:
    """Casefolded and without code, each with whether a capital makes it look like a name."""
    if not text.isascii():
        text = re.sub(_EAST_ASIAN_NAME, "", unicodedata.normalize("NFKC", text)).replace("İ", "I")
    text = _DRAWN_OUT.sub(r"\1\1", _CODE.sub(" ", text.lower() if text.isupper() else text))
    found = re.findall("[A-Za-z]+" if text.isascii() else _WORD, text)
    return [(word.casefold()[:_LONGEST_WORD], at > 0 and word[0].isupper()) for at, word in enumerate(found)]


def _is_latin(word: str) -> bool:
    return word[0] < _END_OF_LATIN or "\u1e00" <= word[0] < "\u1f00"
