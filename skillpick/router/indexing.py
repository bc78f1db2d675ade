"""Building a ranker from what the skills say about themselves."""

from collections.abc import Callable, Iterable

import numpy as np

from skillpick.index.arrays import Floats, unit
from skillpick.index.encoders.base import Encoder
from skillpick.index.encoders.bridge import Bridge
from skillpick.index.keywords import KeywordIndex
from skillpick.index.language import is_english
from skillpick.index.terms import terms
from skillpick.index.vectors import VectorIndex
from skillpick.router.conversation import FOLLOW_UPS
from skillpick.router.evidence import Schooling
from skillpick.router.ranker import Ranker
from skillpick.router.reading import Query
from skillpick.router.views import Views, described_in_english, views
from skillpick.skills.catalogue import Catalogue

_DETAIL_WEIGHT = 1.0
_OUTLINE_WEIGHT = 0.5

UNRELATED_TEXTS = (
    "the old bridge was painted green last spring",
    "how do whales sleep",
    "pour the batter into a warm pan",
    "which team won in extra time",
    "quarterly interest is added to the principal",
    "my knee hurts when I climb stairs",
    "compile the driver with debug symbols",
    "a sonnet has fourteen lines",
)


def index_skills(
    catalogue: Catalogue, encoder: Encoder, bridge: Callable[[], Bridge] | None
) -> tuple[Ranker, list[Query]]:
    """The ranker, and each skill's description as if it were a request. `bridge` is for an English-only encoder."""
    seen = [views(skill) for skill in catalogue]
    texts = list(dict.fromkeys(text for each in seen for text in _texts(each)))
    vectors = {text: rows[0] for text, rows in zip(texts, encoder.read([(text,) for text in texts]), strict=True)}
    foreign = (each for skill, each in zip(catalogue, seen, strict=True) if not described_in_english(skill))
    glosses = _carry_over(foreign, vectors, bridge) if bridge else {}

    described, further, owners, keywords = [], [], [], []
    for position, each in enumerate(seen):
        main = unit(np.sum([vectors[text] for text in each.main], axis=0))
        extras = [_DETAIL_WEIGHT * vectors[text][0] for text in each.details]
        extras += [_OUTLINE_WEIGHT * vectors[each.outline][0]] if each.outline else []
        further += [main[0] + extra for extra in extras]
        owners += [position] * len(extras)
        english = [glosses[text] for text in dict.fromkeys(_texts(each)) if text in glosses]
        keywords.append(terms(" ".join([each.keywords, *english])))
        described.append(Query(main, terms(each.title)))

    mains = np.array([query.vectors[0] for query in described])
    index = VectorIndex(mains, unit(np.array(further, np.float32).reshape(-1, mains.shape[1])), np.array(owners, int))
    has_bodies = any(skill.body for skill in catalogue)
    bodies = KeywordIndex.bm25(terms(skill.body) for skill in catalogue) if has_bodies else None
    unrelated, follow_ups = (encoder.encode(texts)[:, 0].copy() for texts in (UNRELATED_TEXTS, FOLLOW_UPS))
    schooling = np.full(len(catalogue), Schooling.DESCRIPTION)
    return Ranker(
        index, KeywordIndex.bm25(keywords), bodies, _usual_cosine(unrelated), follow_ups, schooling
    ), described


def _texts(each: Views) -> list[str]:
    return list(filter(None, [*each.main, *each.details, each.outline]))


def _carry_over(skills: Iterable[Views], vectors: dict[str, Floats], bridge: Callable[[], Bridge]) -> dict[str, str]:
    """Replaces the vectors of their foreign texts, and gives English words for each."""
    if not (texts := list({text: None for each in skills for text in _texts(each) if not is_english(text)})):
        return {}
    glosses, crossed = bridge().cross(texts)
    for text, vector in zip(texts, crossed, strict=True):
        vectors[text] = np.array([vector, *vectors[text][1:]])
    return dict(zip(texts, glosses, strict=True))


def _usual_cosine(vectors: Floats) -> float:
    return float(np.clip((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean(), 0, 0.95))
