"""The earlier turns of a conversation that count for a request."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from skillpick.index.pieces import ends
from skillpick.router.parameters import FollowUps
from skillpick.skills.case import Message


class WeightedTurn(NamedTuple):
    text: str
    weight: float


def recent_turns(history: Sequence[Message]) -> list[WeightedTurn]:
    """The last few turns, newest first. System prompts are left out: they are the same whatever the user wants."""
    weights = dict(FollowUps.role_weights)
    spoken = [message for message in history if message.role in weights and message.content.strip()]
    # Of a run of tool results the last will do, or they would push out what the user said.
    spoken = [
        each for each, after in pairwise([*spoken, None]) if each and not (after and each.role == after.role == "tool")
    ]
    recent = reversed(spoken[-FollowUps.turns :])
    return [WeightedTurn(ends(each.content, FollowUps.turn_characters), weights[each.role]) for each in recent]
