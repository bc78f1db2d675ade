"""Follow-ups: the less a request says by itself, the more the turns before it count."""

from collections.abc import Sequence
from itertools import pairwise
from math import exp
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, Mask
from skillpick.index.pieces import ends
from skillpick.router.evidence import EXCLUDED, Evidence
from skillpick.router.ranker import Ranker
from skillpick.router.reading import Query
from skillpick.skills.case import Message

FOLLOW_UPS = (
    "yes please",
    "no thanks",
    "thank you, that's all",
    "ok, that sounds good",
    "that's correct",
    "go ahead and do it",
    "what about tomorrow?",
    "make it 3 pm instead",
    "are there any other options?",
    "tell me more about that one",
    "how much does it cost?",
    "what is their address and phone number?",
    "the first one",
    "for two people",
    "on the 5th of March",
    "in New York",
    "try again",
    "do the same for the next one",
    "same again, but for last week",
)
"""A low score alone does not make a follow-up: so has many a new subject. It also has to sound like one of these."""

_TURNS = 6
_TURN_CHARACTERS = 1000
_ROLE_WEIGHTS = {"user": 1.0, "assistant": 0.5, "tool": 0.25}
_HISTORY_WEIGHT = 2.0
_SHADOW = 0.6
"""How much a turn that states its subject hides the turns before it."""
_LARGEST_HANDICAP = 0.15
"""The history favours its own subject, but does not choose among the skills that have nothing to do with it."""
_LITTLE_HISTORY = 0.05


class Turn(NamedTuple):
    text: str
    weight: float


class Subject(NamedTuple):
    """What the earlier turns were about."""

    evidence: Floats
    """The skills' scores, similarities and keywords."""
    weight: float
    turns: Floats
    """Their vectors."""

    @property
    def scores(self) -> Floats:
        scores: Floats = self.evidence[0]
        return scores


def recent_turns(history: Sequence[Message]) -> list[Turn]:
    """Newest first. System prompts are left out: they are the same whatever the user wants."""
    spoken = [message for message in history if message.role in _ROLE_WEIGHTS and message.content.strip()]
    # Of a run of tool results the last will do, or they would push out what the user said.
    spoken = [
        each for each, after in pairwise([*spoken, None]) if each and not (after and each.role == after.role == "tool")
    ]
    return [Turn(ends(each.content, _TURN_CHARACTERS), _ROLE_WEIGHTS[each.role]) for each in spoken[: -_TURNS - 1 : -1]]


def stands_alone(ranker: Ranker, query: Query, scores: Floats) -> float:
    """The chance that the text names its own subject."""
    return _chance(12.5 * scores.max() - 7.5 * _closeness(ranker, query, ranker.follow_ups) - 1.75)


def subject_of(ranker: Ranker, turns: Sequence[tuple[Turn, Query]], among: Mask | None) -> Subject:
    weighed: list[Evidence] = []
    for _, earlier in reversed(turns):
        weighed.insert(0, ranker.weigh(earlier, among, *(each.scores for each in weighed)))
    subject, total, visible = np.zeros((3, len(weighed[0].scores)), np.float32), 0.0, 1.0
    for (turn, earlier), theirs in zip(turns, weighed, strict=True):
        weight = turn.weight * stands_alone(ranker, earlier, theirs.scores)
        subject += visible * weight * np.array(theirs[:3])
        total += visible * weight
        visible *= 1 - _SHADOW * weight
    subject /= total
    subject[0] = np.maximum(subject[0], subject[0].max() - _LARGEST_HANDICAP)
    return Subject(subject, total, np.array([earlier.vectors[0] for _, earlier in turns]))


def with_history(ranker: Ranker, query: Query, own: Evidence, subject: Subject) -> Evidence:
    """The evidence for a request in its context."""
    # A logistic regression, fitted on real follow-ups against requests that were given another one's history.
    continues = _chance(
        16.7 * _closeness(ranker, query, ranker.follow_ups)
        + 7.8 * _closeness(ranker, query, subject.turns)
        + 12.4 * own.scores[subject.scores.argmax()]
        - 15.3 * own.scores.max()
        - 3.3
    )
    odds = _HISTORY_WEIGHT * continues * subject.weight / (subject.weight + _LITTLE_HISTORY)
    scores, similarity, keywords = (np.array(own[:3]) + odds * subject.evidence) / (1 + odds)
    scores[own.scores == EXCLUDED] = EXCLUDED
    return Evidence(scores, similarity, keywords, own.outside / (1 + odds), from_history=odds / (1 + odds))


def _closeness(ranker: Ranker, query: Query, vectors: Floats) -> float:
    return float(ranker.similarity(np.vecdot(vectors, query.vectors[0])).max())


def _chance(log_odds: float) -> float:
    return 1 / (1 + exp(min(-log_odds, 30)))
