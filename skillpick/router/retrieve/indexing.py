"""Building the dense and keyword indexes, in segments, so that an edit to a large catalogue builds only one again."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from operator import attrgetter, itemgetter
from zlib import crc32

import numpy as np
from cachetools import LRUCache

from skillpick.index.arrays import Floats, Integers, unit
from skillpick.index.cache import cached, fingerprint
from skillpick.index.encoders.base import Encoder
from skillpick.index.encoders.cross_lingual import CrossLingualMap
from skillpick.index.keywords import Counts, KeywordIndex, without_stop_words
from skillpick.index.progress import tracked
from skillpick.index.terms import terms
from skillpick.index.vectors import VectorIndex
from skillpick.router.parameters import Indexing
from skillpick.router.query.language import is_english
from skillpick.router.query.parsing import Query
from skillpick.router.retrieve.cues import Cues, name_terms
from skillpick.router.retrieve.hybrid import Ranker
from skillpick.router.retrieve.scores import Supervision
from skillpick.router.retrieve.views import Views, described_in_english, views
from skillpick.skills.skill import Skill

_TRANSIENT_SEGMENT = 50
"""Skills, on average. Such a segment is quick to index, and its entries are quick to get from memory."""
_REMEMBERED_BYTES = 100_000_000
_INDEXED_TEXTS = attrgetter("name", "description", "scenarios", "aliases", "tags", "body")


@dataclass(frozen=True)
class Segment:
    skills: Sequence[Skill]

    @cached_property
    def content(self) -> str:
        """A fingerprint of the skills, whichever source they are from."""
        return fingerprint([(each.bare_name, vars(each), each.model_extra) for each in self.skills])


def segmented(skills: Sequence[Skill], *, transient: bool = False) -> list[Segment]:
    """Content-defined chunking: a name's hash starts a segment, so adding or removing a skill moves no other one."""
    size = _TRANSIENT_SEGMENT if transient else Indexing.segment_size
    hashes = (crc32(ascii(skill.name).encode()) for skill in skills)
    starts = [at for at, value in enumerate(hashes) if not at or value % size == 0]
    return [Segment(skills[start:end]) for start, end in pairwise([*starts, len(skills)])]


@dataclass(frozen=True)
class Entries:
    """What the skills of one segment add to the indexes."""

    main: Floats
    further: Floats
    further_counts: Integers
    """For each skill."""
    keywords: Counts
    bodies: Counts
    names: Counts


_REMEMBERED = LRUCache[object, tuple[Entries, Segment, int]](_REMEMBERED_BYTES, itemgetter(2))
_LOCK = threading.Lock()


@dataclass(frozen=True)
class Indexer:
    encoder: Encoder
    cross_lingual: Callable[[], CrossLingualMap] | None
    """For an English-only encoder."""
    cache_key: str | None
    """With one, each segment's entries are cached."""
    transient: bool = False
    """If so, they are cached in memory, and the index is built for few searches."""

    def ranker(self, segments: Sequence[Segment]) -> Ranker:
        if self.transient:
            entries = list(map(self._remembered_entries, segments))
        else:
            entries = list(map(self._cached_entries, tracked(segments, len(segments), "Indexing", " thousand skills")))
        further_counts = np.concatenate([each.further_counts for each in entries])
        positions = np.arange(len(further_counts))
        vectors = [each.main for each in entries] + [each.further for each in entries]
        owners = np.concatenate([positions, positions.repeat(further_counts)])
        index = VectorIndex.of(np.concatenate(vectors, dtype=np.float32), owners, exact=self.transient)
        keywords = KeywordIndex.bm25(Counts.joined([each.keywords for each in entries]))
        counts = Counts.joined([each.bodies for each in entries])
        bodies = KeywordIndex.bm25(counts) if len(counts.terms) else None
        unrelated = self.encoder.encode(Indexing.unrelated)[:, 0]
        baseline = float(np.clip((unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)].mean(), 0, 0.95))
        cues = Cues.of(self.encoder, index.main, Counts.joined([each.names for each in entries]), baseline)
        return Ranker(index, keywords, bodies, baseline, cues, np.full(len(positions), Supervision.DESCRIPTION))

    def descriptions(self, skills: Sequence[Skill]) -> list[Query]:
        """Each skill's description, as if it were a request."""
        all_views, vectors, _ = self._embedded(skills)
        return [Query(_main(each, vectors), terms(each.title)) for each in all_views]

    def _cached_entries(self, segment: Segment) -> Entries:
        build = partial(self._entries, segment.skills)
        return cached(Entries, fingerprint(segment.content, self.cache_key), build) if self.cache_key else build()

    def _remembered_entries(self, segment: Segment) -> Entries:
        """A schema counts by its identity, since a fingerprint of them all takes longer than the rest of the build."""
        key = self.cache_key, *map(_INDEXED_TEXTS, segment.skills), *(id(each.input_schema) for each in segment.skills)
        with _LOCK:
            found = _REMEMBERED.get(key)
        if not found:
            entries = self._entries(segment.skills)
            # The skills are kept so that no other schema gets those ids. They take several times their text's size.
            size = entries.main.nbytes + entries.further.nbytes + 4 * len(repr([*map(vars, segment.skills)]))
            with _LOCK:
                found = _REMEMBERED[key] = entries, segment, min(size, _REMEMBERED_BYTES)
        return found[0]

    def _entries(self, skills: Sequence[Skill]) -> Entries:
        all_views, vectors, glosses = self._embedded(skills)
        mains = np.array([_main(each, vectors)[0] for each in all_views])
        further, further_counts, keywords = [], [], []
        for each, main in zip(all_views, mains, strict=True):
            extras = [vectors[text][0] for text in each.details]
            extras += [Indexing.outline_weight * vectors[each.outline][0]] if each.outline else []
            further += [main + extra for extra in extras]
            further_counts.append(len(extras))
            english = [glosses[text] for text in each.texts if text in glosses]
            keywords.append(terms(" ".join([each.keywords, *english])))
        return Entries(
            mains.astype(np.float16),
            unit(np.reshape(further, (-1, mains.shape[1]))).astype(np.float16),
            np.array(further_counts),
            Counts.of(map(without_stop_words, keywords)),
            Counts.of(without_stop_words(terms(skill.body)) for skill in skills),
            Counts.of(map(name_terms, skills)),
        )

    def _embedded(self, skills: Sequence[Skill]) -> tuple[list[Views], dict[str, Floats], dict[str, str]]:
        """The skills' views, the vectors of their texts, and English words for each text in another language."""
        all_views = [views(skill) for skill in skills]
        texts = list(dict.fromkeys(text for each in all_views for text in each.texts))
        vectors = dict(zip(texts, self.encoder.for_documents().encode(texts), strict=True))
        others = (each for skill, each in zip(skills, all_views, strict=True) if not described_in_english(skill))
        foreign = list({text: None for each in others for text in each.texts if not is_english(text)})
        if not (self.cross_lingual and foreign):
            return all_views, vectors, {}
        glosses, projected = self.cross_lingual().project(foreign)
        for text, vector in zip(foreign, projected, strict=True):
            vectors[text][0] = vector
        return all_views, vectors, dict(zip(foreign, glosses, strict=True))


def _main(its_views: Views, vectors: dict[str, Floats]) -> Floats:
    return unit(np.sum([vectors[text] for text in its_views.main], axis=0))
