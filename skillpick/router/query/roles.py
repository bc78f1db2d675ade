"""From the tagger's probabilities for each token to the spans of a text that play each role."""

import re
from collections import Counter
from itertools import accumulate, groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats
from skillpick.index.encoders.tagger import Role
from skillpick.index.terms import UNSPACED
from skillpick.router.parameters import Understanding

_WORD = rf"(?=[\s\S])\s*[^\w\s]*(?:[{UNSPACED}]|[^\s{UNSPACED}，。！？；：]+)?[，。！？；：]*\s*"
_ENDS_A_CLAUSE = re.compile(r"[,.!?;:，。！？；：] *$|\n")
_ENDS_A_SENTENCE = re.compile(r"[.!?:，。！？：] *$|\n")


class Span(NamedTuple):
    text: str
    role: Role


def spans(text: str, tags: Floats) -> list[Span]:
    """Runs of whole words, which together are the text. A question counts as asked, and so does any doubtful run."""
    if not len(tags) or tags[:, Role.ASIDE : Role.MENTIONED + 1].max() < 0.5:
        return [Span(text, Role.ASKED)]
    words, clauses, probabilities = _by_word(text, tags)
    aside, mentioned = probabilities[:, Role.ASIDE] > 0.5, probabilities[:, Role.MENTIONED] > 0.5
    roles, sizes = (aside * Role.ASIDE + mentioned * Role.MENTIONED).tolist(), Counter(clauses)
    runs: list[Span] = []
    for (role, clause), positions in groupby(range(len(words)), lambda at: (roles[at], clauses[at])):
        run = list(positions)
        # A role mostly lasts to the end of its clause, so a change within one takes more.
        cuts_aside = role == Role.ASIDE and sizes[clause] > len(run) > Understanding.short_aside
        ends_mention = role == Role.ASKED and runs and runs[-1].role == Role.MENTIONED and clauses[run[0] - 1] == clause
        if ends_mention and probabilities[run, Role.MENTIONED].mean() > Understanding.still_mentioned:
            role = Role.MENTIONED
        elif probabilities[run, role].mean() < (Understanding.very_sure if cuts_aside else Understanding.sure):
            role = Role.ASKED
        runs.append(Span("".join(words[at] for at in run), Role(role)))
    return [Span("".join(each.text for each in same), role) for role, same in groupby(runs, itemgetter(1))]


def sentences_of(text: str, tags: Floats) -> list[tuple[str, float]]:
    """Each sentence, with the mean probability that it is an aside. Chinese runs its sentences together by commas."""
    words, _, probabilities = _by_word(text, tags)
    numbers = list(accumulate((bool(_ENDS_A_SENTENCE.search(word)) for word in words[:-1]), initial=0))
    letters = [len(word.strip()) for word in words]
    means = np.bincount(numbers, probabilities[:, Role.ASIDE] * letters) / np.maximum(np.bincount(numbers, letters), 1)
    texts = ("".join(word for word, _ in same) for _, same in groupby(zip(words, numbers, strict=True), itemgetter(1)))
    return list(zip(texts, means.tolist(), strict=True))


def share(tags: Floats, role: Role) -> float:
    """How much of a text has this role, apart from its asides."""
    characters: list[float] = np.vecdot(tags[:, :-1].T, tags[:, -1]).tolist()
    return characters[role] / (sum(characters) - characters[Role.ASIDE] + 1e-3)


def _by_word(text: str, tags: Floats) -> tuple[list[str], list[int], Floats]:
    """The words, the number of each one's clause, and an array (word, role): the mean over each one's characters."""
    words = re.findall(_WORD, text)
    clauses = list(accumulate((bool(_ENDS_A_CLAUSE.search(word)) for word in words[:-1]), initial=0))
    ends = np.array([0, *accumulate(len("".join(word.split())) for word in words)])
    totals = np.cumsum(tags[:, :-1] * tags[:, -1:], axis=0)
    at_ends = [np.interp(ends, [0, *np.cumsum(tags[:, -1])], [0, *total]) for total in totals.T]
    return words, clauses, (np.diff(at_ends) / np.maximum(np.diff(ends), 1)).T
