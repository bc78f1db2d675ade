"""Near copies of test cases: a router that has learnt a case by heart can no longer be tested with it.

They are found by wording alone. By meaning, every good example would be a copy of its skill's cases.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from skillpick.index.terms import UNSPACED
from skillpick.skills.case import Case

Words = tuple[str, ...]

_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_LEAST_SIMILARITY = 0.85
"""A word changed in seven, or a typo in two words. At 0.8, twice as many honest examples would count as copies."""
_LEAST_PART = 0.4
"""How much of a text a case must make up, for the rest to be a mere prefix or suffix."""
_LEAST_LETTERS_KEPT, _LEAST_WORDS_SHARED = 0.92, 0.6
"""For a copy that was both padded and edited."""
_DISTINCTIVE_BYTES = 20
"""About five words, or seven Chinese characters. A shorter request turns up in other texts by chance."""
_MOST_WORDS_QUOTED = 100
"""Looking for a longer case at each place in a text would take quadratic time."""
_MOST_POSTINGS, _CANDIDATES = 300, 5
_MOST_LETTERS = 1000
"""Longer texts are compared by their words alone, which takes linear time."""


class Originals:
    """Test cases, indexed so that the time to check a text does not grow with their number."""

    def __init__(self, cases: Iterable[Case]) -> None:
        self._cases = {wording(case.request): case for case in cases}
        self._wordings = sorted(self._cases)
        self._postings = defaultdict[str | Words, list[int]](list)
        self._lengths = defaultdict[Words, set[int]](set)  # Of the distinctive cases, by their first three words.
        for number, words in enumerate(self._wordings):
            for gram in _grams(words):
                self._postings[gram].append(number)
            if 3 <= len(words) <= _MOST_WORDS_QUOTED and _size(words) >= _DISTINCTIVE_BYTES:
                self._lengths[words[:3]].add(len(words))

    def copied_by(self, request: str) -> Case | None:
        """The case that this request repeats: as it is, with words around it, reordered or slightly edited."""
        words = wording(request)
        if words in self._cases:
            return self._cases[words]
        scored = ((_similarity(original, words), original) for original in self._candidates(words))
        similarity, nearest = max(scored, default=(0.0, words))
        return self._cases[nearest] if similarity >= _LEAST_SIMILARITY else next(self.quoted_in(request), None)

    def quoted_in(self, text: str) -> Iterator[Case]:
        """The cases that stand in this text word for word, and are too long to do so by chance."""
        words = wording(text)
        for start in range(len(words)):
            for length in sorted(self._lengths.get(words[start : start + 3], ()), reverse=True):
                if (run := words[start : start + length]) in self._cases and _size(run) >= _DISTINCTIVE_BYTES:
                    yield self._cases[run]
                    break

    def _candidates(self, words: Words) -> list[Words]:
        """Those that share the most of its rarest words and word pairs, as in prefix filtering."""
        room, chosen = _MOST_POSTINGS, []
        for numbers in sorted(filter(None, map(self._postings.get, _grams(words))), key=len):
            chosen.append(numbers[:room])
            if (room := room - len(numbers)) <= 0:
                break
        return [self._wordings[number] for number, _ in Counter(chain(*chosen)).most_common(_CANDIDATES)]


def wording(text: str) -> Words:
    """Its words, without case or punctuation. Each Chinese character is one."""
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", text).casefold())) or (text or " ",)


def is_distinctive(request: str) -> bool:
    """Whether it is too long to be a follow-up such as "yes please", which any conversation could hold."""
    return _size(wording(request)) >= _DISTINCTIVE_BYTES


def _similarity(original: Words, words: Words) -> float:
    """The Dice coefficient of their words or of their letters in order. Padding does not take it under the limit."""
    one, other = "".join(original), "".join(words)
    part = len(one) / len(other)
    if part >= _LEAST_PART and f" {' '.join(original)} " in f" {' '.join(words)} ":
        return _LEAST_SIMILARITY + (1 - _LEAST_SIMILARITY) * part
    ours, theirs = set(original), set(words)
    by_words = 2 * len(ours & theirs) / (len(ours) + len(theirs))
    if by_words < 1 / 3 or len(one) + len(other) > _MOST_LETTERS:
        return by_words
    common = _common_subsequence(one, other)
    is_padded = part >= _LEAST_PART and common >= _LEAST_LETTERS_KEPT * len(one) and by_words >= _LEAST_WORDS_SHARED
    return max(by_words, 2 * common / (len(one) + len(other)), _LEAST_SIMILARITY if is_padded else 0)


def _common_subsequence(one: str, other: str) -> int:
    """The length of the longest, by Hyyrö's bit-parallel method."""
    places = defaultdict[str, int](int)
    for place, letter in enumerate(one):
        places[letter] |= 1 << place
    unmatched = everything = (1 << len(one)) - 1
    for letter in other:
        matched = unmatched & places[letter]
        unmatched = (unmatched + matched) | (unmatched - matched)
    return len(one) - (unmatched & everything).bit_count()


def _grams(words: Words) -> Iterable[str | Words]:
    return dict.fromkeys(chain(words, pairwise(("", *words, ""))))


def _size(words: Words) -> int:
    return len("".join(words).encode(errors="replace"))
