"""Follow-ups: the less a request says by itself, the more the turns before it count."""

from collections.abc import Iterable, Sequence
from math import exp
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats
from skillpick.router.evidence import Evidence
from skillpick.router.reading import Query
from skillpick.skills.case import Message

_TURNS = 6
_TURN_CHARACTERS = 1000
_ROLE_WEIGHTS = {"user": 1.0, "assistant": 0.5, "tool": 0.25}
_ALONE_FROM, _ALONE_SPREAD = 0.4, 0.08
_HISTORY_WEIGHT = 3.0
_SHADOW = 0.6
"""How much a turn that states its subject hides the turns before it."""
_LARGEST_HANDICAP = 0.2
"""The history favours its own subject, but does not choose among the skills that have nothing to do with it."""
_NEGLIGIBLE = 0.05


class Turn(NamedTuple):
    text: str
    weight: float


def recent_turns(history: Sequence[Message]) -> list[Turn]:
    """Newest first. System prompts are left out: they are the same whatever the user wants."""
    spoken = [message for message in history if message.role in _ROLE_WEIGHTS and message.content.strip()]
    return [Turn(_ends(message.content), _ROLE_WEIGHTS[message.role]) for message in reversed(spoken[-_TURNS:])]


def stands_alone(evidence: Evidence, query: Query) -> float:
    """The chance that the text names its own subject."""
    return 1 / (1 + exp((_ALONE_FROM - float(evidence.scores.max())) / _ALONE_SPREAD))


def with_history(scores: Floats, alone: float, turns: Iterable[tuple[Turn, Floats, float]]) -> tuple[Floats, float]:
    """The scores in context, and the history's share in them. Turns are only read for as long as they matter."""
    unexplained = 1 - alone
    subject, total, visible = np.zeros_like(scores), 0.0, 1.0
    for turn, theirs, states_subject in turns if unexplained > _NEGLIGIBLE else ():
        weight = turn.weight * states_subject
        subject += visible * weight * theirs
        total += visible * weight
        visible *= 1 - _SHADOW * weight
    if not total:
        return scores, 0.0
    subject /= total
    odds = _HISTORY_WEIGHT * unexplained * total / (total + _NEGLIGIBLE)
    share = odds / (1 + odds)
    return (1 - share) * scores + share * np.maximum(subject, subject.max() - _LARGEST_HANDICAP), share


def _ends(text: str) -> str:
    half = _TURN_CHARACTERS // 2
    return text if len(text) <= _TURN_CHARACTERS else f"{text[:half]} {text[-half:]}"
