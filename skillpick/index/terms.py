"""The terms that keyword search sees in a text."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
"""Kana, Chinese characters and Hangul, in which spaces do not tell the words apart."""

STOP_WORDS = frozenset(
    """a about am an and any are as at be been but by can could d did do does for from had has have he her here him
    his how i if in into is it its just ll m me my of on or our please re s she should so some t than that the their
    them then there these they this those to us ve very was we were what when where which who whom why will with would
    you your""".split()  # noqa: SIM905
)

# Ranges this wide take milliseconds to compile, so that is left to the first text that needs them.
_TOKEN, _IS_UNSPACED = rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+", rf"[{UNSPACED}]"
_ASCII_TOKEN = re.compile("[A-Za-z0-9]+")
_CAMEL_CASE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SEPARATOR = re.compile(r"[\s_\-./:]+")

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def spaced(identifier: str) -> str:
    """`getUser_info` as `get User info`."""
    return _SEPARATOR.sub(" ", _CAMEL_CASE.sub(" ", identifier)).strip() or identifier


def terms(text: str) -> list[str]:
    """Word stems, with identifiers taken apart; for Chinese, each character and each pair of them."""
    found: list[str] = []
    for token in words(unicodedata.normalize("NFKC", text)):
        if not token.isascii() and re.match(_IS_UNSPACED, token):
            found += token
            found += map(str.__add__, token, token[1:])
        else:
            found += _stems(token[:64])
    return found


def words(text: str) -> list[str]:
    """As they were written. A run of Chinese characters is given whole."""
    return _ASCII_TOKEN.findall(text) if text.isascii() else re.findall(_TOKEN, text)


@lru_cache(maxsize=50_000)
def _stems(word: str) -> tuple[str, ...]:
    # "GitHub" must meet both "github" and "git hub".
    spellings = dict.fromkeys([word.casefold(), *_CAMEL_CASE.sub(" ", word).casefold().split()])
    with _stemmer_lock:
        return tuple(_stemmer.stemWords(list(spellings)))
