"""Building a ranker from what the skills say about themselves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from skillpick.index.arrays import Floats, Integers, unit
from skillpick.index.encoders.base import Encoder
from skillpick.index.encoders.bridge import Bridge
from skillpick.index.keywords import Counts, KeywordIndex, telling
from skillpick.index.language import is_english
from skillpick.index.progress import tracked
from skillpick.index.terms import terms
from skillpick.index.vectors import VectorIndex
from skillpick.router.conversation import FOLLOW_UPS
from skillpick.router.evidence import Schooling
from skillpick.router.ranker import Ranker
from skillpick.router.reading import Query
from skillpick.router.shelves import Shelf
from skillpick.router.views import Views, described_in_english, views
from skillpick.skills.skill import Skill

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


@dataclass(frozen=True)
class Entries:
    """What the skills of one shelf add to the indexes."""

    main: Floats
    further: Floats
    further_counts: Integers
    """For each skill."""
    keywords: Counts
    bodies: Counts


@dataclass(frozen=True)
class Indexer:
    encoder: Encoder
    bridge: Callable[[], Bridge] | None
    """For an English-only encoder."""
    kept: Callable[[Shelf, Callable[[], Entries]], Entries]
    """Gives a shelf's entries from the cache, or builds them."""

    def ranker(self, shelves: Sequence[Shelf]) -> Ranker:
        shelves_read = tracked(shelves, len(shelves), "Indexing", " thousand skills")
        entries = [self.kept(shelf, partial(self._entries, shelf.skills)) for shelf in shelves_read]
        further_counts = np.concatenate([each.further_counts for each in entries])
        positions = np.arange(len(further_counts))
        vectors = [each.main for each in entries] + [each.further for each in entries]
        index = VectorIndex.of(
            np.concatenate(vectors, dtype=np.float32), np.concatenate([positions, positions.repeat(further_counts)])
        )
        keywords = KeywordIndex.bm25(Counts.joined([each.keywords for each in entries]))
        bodies = Counts.joined([each.bodies for each in entries])
        unrelated, follow_ups = (self.encoder.encode(texts)[:, 0].copy() for texts in (UNRELATED_TEXTS, FOLLOW_UPS))
        return Ranker(
            index,
            keywords,
            KeywordIndex.bm25(bodies) if len(bodies.terms) else None,
            _usual_cosine(unrelated),
            follow_ups,
            np.full(len(positions), Schooling.DESCRIPTION),
        )

    def described(self, skills: Sequence[Skill]) -> list[Query]:
        """Each skill's description, as if it were a request."""
        seen, vectors, _ = self._read(skills)
        return [Query(_main(each, vectors), terms(each.title)) for each in seen]

    def _entries(self, skills: Sequence[Skill]) -> Entries:
        seen, vectors, glosses = self._read(skills)
        mains = np.array([_main(each, vectors)[0] for each in seen])
        further, further_counts, keywords = [], [], []
        for each, main in zip(seen, mains, strict=True):
            extras = [vectors[text][0] for text in each.details]
            extras += [_OUTLINE_WEIGHT * vectors[each.outline][0]] if each.outline else []
            further += [main + extra for extra in extras]
            further_counts.append(len(extras))
            english = [glosses[text] for text in each.texts if text in glosses]
            keywords.append(terms(" ".join([each.keywords, *english])))
        return Entries(
            mains.astype(np.float16),
            unit(np.reshape(further, (-1, mains.shape[1]))).astype(np.float16),
            np.array(further_counts),
            Counts.of(map(telling, keywords)),
            Counts.of(telling(terms(skill.body)) for skill in skills),
        )

    def _read(self, skills: Sequence[Skill]) -> tuple[list[Views], dict[str, Floats], dict[str, str]]:
        """The skills' views, the vectors of their texts, and English words for each text that crossed the bridge."""
        seen = [views(skill) for skill in skills]
        texts = list(dict.fromkeys(text for each in seen for text in each.texts))
        vectors = dict(zip(texts, self.encoder.encode(texts), strict=True))
        foreigners = (each for skill, each in zip(skills, seen, strict=True) if not described_in_english(skill))
        foreign = list({text: None for each in foreigners for text in each.texts if not is_english(text)})
        if not (self.bridge and foreign):
            return seen, vectors, {}
        glosses, crossed = self.bridge().cross(foreign)
        for text, vector in zip(foreign, crossed, strict=True):
            vectors[text][0] = vector
        return seen, vectors, dict(zip(foreign, glosses, strict=True))


def _main(seen: Views, vectors: dict[str, Floats]) -> Floats:
    return unit(np.sum([vectors[text] for text in seen.main], axis=0))


def _usual_cosine(vectors: Floats) -> float:
    return float(np.clip((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean(), 0, 0.95))
