"""Why a skill matched: the words that it shares with a request, and its nearest text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from skillpick.index.arrays import Floats
from skillpick.index.encoders.base import Encoder
from skillpick.index.keywords import STOP_TERMS
from skillpick.index.pieces import sentences
from skillpick.index.terms import UNSPACED, spaced, terms, words
from skillpick.router.retrieve.views import views
from skillpick.skills.skill import Skill

_MOST_TEXTS = 200
_PARTICLES = re.compile("(?<!目)的|了(?!解)|[我你他她]们?|[吗呢吧啊]|[一这那哪][个些下]")
"""Chinese stop words."""


@dataclass(frozen=True)
class Reason:
    name: str
    """The skill's name."""
    similarity: float
    """The cosine between the request and `nearest`."""
    keywords: list[str]
    """The words of the request that the skill has too."""
    nearest: str
    """The sentence of its description, the scenario or the example that is closest to the request."""


def reason(encoder: Encoder, request: str, vector: Floats, skill: Skill, examples: Sequence[str]) -> Reason:
    texts = [*(sentences(skill.description) or [spaced(skill.bare_name)]), *skill.scenarios, *examples][:_MOST_TEXTS]
    cosines = np.vecdot(encoder.encode(texts)[:, 0], vector)
    its_terms = set(terms(views(skill).keywords)) - STOP_TERMS
    shared = dict.fromkeys(part for word in words(_PARTICLES.sub(" ", request)) for part in _shared(word, its_terms))
    return Reason(skill.name, float(cosines.max()), list(shared), texts[cosines.argmax()])


def _shared(word: str, its_terms: set[str]) -> Iterator[str]:
    """Chinese is searched by pairs of characters. A pair may straddle two words, so pairs that overlap are joined."""
    if re.match(f"[{UNSPACED}]", word):
        for is_shared, pairs in groupby(map(str.__add__, word, word[1:]), its_terms.__contains__):
            if is_shared:
                first, *others = pairs
                yield first + "".join(pair[1] for pair in others)
    elif not its_terms.isdisjoint(terms(word)[-1:]):
        yield word
