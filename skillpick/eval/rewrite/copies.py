"""Keeping cases out of proposals: a router that has learnt a case by heart can no longer be tested with it."""

from collections.abc import Iterable

from skillpick.eval.rewrite.proposal import LONGEST_TEXT, MOST_EXAMPLES, Proposal
from skillpick.eval.screening import identity
from skillpick.index.pieces import size
from skillpick.index.terms import terms
from skillpick.skills.case import Case
from skillpick.skills.skill import Skill

_A_COPY_FROM = 0.75
"""The share of their terms that two requests have in common."""
_A_QUOTATION_FROM = 20
"""Bytes, without spaces. A shorter request turns up in other texts by chance."""


class Copies:
    def __init__(self, cases: Iterable[Case]) -> None:
        self._terms = {_wording(case.request): set(terms(case.request)) for case in cases}

    def removed(self, proposal: Proposal, skill: Skill) -> Proposal:
        """The proposal without what the cases or the skill say already."""
        own = set(map(_wording, skill.examples))
        distinct = {_wording(text): text for text in proposal.examples[: 5 * MOST_EXAMPLES]}
        examples = [text for wording, text in distinct.items() if wording not in own and self._is_new(text)]
        quotes = self._quoted(proposal.description) - self._quoted(skill.description)
        is_new = proposal.description != skill.description and not quotes
        return Proposal(description=proposal.description if is_new else "", examples=tuple(examples[:MOST_EXAMPLES]))

    def _is_new(self, example: str) -> bool:
        if len(example) > LONGEST_TEXT or self._quoted(example):
            return False
        words = set(terms(example))
        return all(len(words & case) < _A_COPY_FROM * len(words | case) for case in self._terms.values())

    def _quoted(self, text: str) -> set[str]:
        said = _wording(text)
        return {case for case in self._terms if case == said or (case in said and size(case) >= _A_QUOTATION_FROM)}


def _wording(text: str) -> str:
    return identity(text)[0]
