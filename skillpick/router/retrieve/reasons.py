"""Why a skill matched: the words that it shares with a request, and its nearest text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skillpick.index.arrays import Floats
from skillpick.index.encoders.base import Encoder
from skillpick.index.keywords import STOP_TERMS
from skillpick.index.pieces import sentences
from skillpick.index.terms import spaced, terms, words
from skillpick.router.retrieve.views import views
from skillpick.skills.skill import Skill

_MOST_TEXTS = 200


@dataclass(frozen=True)
class Reason:
    name: str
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
    shared = [word for word in dict.fromkeys(words(request)) if not its_terms.isdisjoint(terms(word)[-1:])]
    return Reason(skill.name, float(cosines.max()), shared, texts[cosines.argmax()])
