"""What an index keeps for reading conversations: typical turns, and what each skill's name says that it does."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import Self

import numpy as np

from skillpick.index.arrays import Floats, unit
from skillpick.index.encoders.base import Encoder
from skillpick.index.keywords import Counts, KeywordIndex, without_stop_words
from skillpick.index.terms import terms
from skillpick.router.parameters import Dialogue
from skillpick.skills.skill import Skill


@dataclass(frozen=True)
class Cues:
    follow_ups: Floats
    """The vectors of some typical follow-ups."""
    acts: Floats
    """The mean vector of each dialogue act."""
    actions: Floats
    """For each skill, from -1 if it only looks something up to 1 if it does something."""
    names: KeywordIndex

    @classmethod
    def of(cls, encoder: Encoder, descriptions: Floats, names: Counts, baseline: float) -> Self:
        groups = [*dict(Dialogue.follow_ups + Dialogue.other_acts).values(), Dialogue.doing, Dialogue.looking]
        vectors = np.split(encoder.encode(list(chain(*groups)))[:, 0], list(accumulate(map(len, groups[:-1]))))
        *acts, doing, looking = (each.mean(axis=0) for each in vectors)
        leaning = np.vecdot(descriptions, unit(doing - looking)) / (1 - baseline) ** 0.5
        follow_ups = np.concatenate(vectors[: len(Dialogue.follow_ups)])
        return cls(follow_ups, unit(np.array(acts)), np.tanh(leaning / Dialogue.clear), KeywordIndex.bm25(names))

    def name_coverage(self, words: Collection[str]) -> Floats:
        """For each skill, the share of its name that is among these terms. A rare term is a larger share."""
        return self.names.total(words) / self._whole_names

    @cached_property
    def _whole_names(self) -> Floats:
        return (np.bincount(self.names.documents, self.names.weights, self.names.size) + 1e-9).astype(np.float32)


def name_terms(skill: Skill) -> list[str]:
    return without_stop_words(dict.fromkeys(terms(skill.bare_name)))
