"""From the tagger's probabilities for each token to the spans of a text that play each role."""

import re
from collections.abc import Sequence
from itertools import accumulate, groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats
from skillpick.index.encoders.tagger import Role
from skillpick.index.terms import UNSPACED
from skillpick.router.parameters import Understanding

HAS_A_WORD = re.compile(r"[^\W_]")
_WORD = rf"(?=[\s\S])\s*[^\w\s]*(?:[{UNSPACED}]|[^\s{UNSPACED}，。！？；：]+)?[，。！？；：]*\s*"
_ENDS_A_CLAUSE = re.compile(r"[,.!?;:，。！？；：] *$|\n")
_ENDS_A_SENTENCE = re.compile(r"[.!?:，。！？：] *$|\n")


class Span(NamedTuple):
    text: str
    role: Role


class Sentence(NamedTuple):
    text: str
    kept: str
    """Without its asides."""
    aside: float
    """The mean probability of its words."""


def spans(text: str, tags: Floats) -> list[Span]:
    """Runs of whole words, which together are the text. A question counts as asked, and so does any doubtful run."""
    if not len(tags) or tags[:, Role.ASIDE : Role.MENTIONED + 1].max() < 0.5:
        return [Span(text, Role.ASKED)]
    words, roles, _ = _by_word(text, tags)
    runs = groupby(zip(words, roles, strict=True), itemgetter(1))
    return [Span("".join(word for word, _ in same), role) for role, same in runs]


def sentences_in(text: str, tags: Floats) -> list[Sentence]:
    """Those that hold a word. Chinese runs its sentences together by commas."""
    words, roles, probabilities = _by_word(text, tags)
    found = []
    for run in _runs(_numbered(words, _ENDS_A_SENTENCE)):
        kept = "".join(words[at] for at in run if roles[at] != Role.ASIDE)
        whole, aside = "".join(words[at] for at in run), float(probabilities[run, Role.ASIDE].mean())
        found += [Sentence(whole, kept if HAS_A_WORD.search(kept) else "", aside)] if HAS_A_WORD.search(whole) else []
    return found


def shares(tags: Floats) -> list[float]:
    """For each role, how much of a text has it, apart from the text's asides."""
    characters: list[float] = np.vecdot(tags[:, :-1].T, tags[:, -1]).tolist()
    counted = sum(characters) - characters[Role.ASIDE] + 1e-3
    return [each / counted for each in characters]


def _by_word(text: str, tags: Floats) -> tuple[list[str], list[Role], Floats]:
    """The words, their roles, and an array (word, role) of the mean probabilities over each one's characters."""
    words = re.findall(_WORD, text)
    ends = np.array([0, *accumulate(len("".join(word.split())) for word in words)])
    totals = np.cumsum(tags[:, :-1] * tags[:, -1:], axis=0)
    token_ends = [0, *np.cumsum(tags[:, -1])]
    at_ends = [np.interp(ends, token_ends, [0, *total]) for total in totals.T]
    probabilities = (np.diff(at_ends) / np.maximum(np.diff(ends), 1)).T
    clauses = (probabilities[run] for run in _runs(_numbered(words, _ENDS_A_CLAUSE)))
    return words, [role for clause in clauses for role in _roles(clause)], probabilities


def _roles(clause: Floats) -> list[Role]:
    """Of its words. A role mostly lasts to the end of its clause, so a change within one takes more."""
    if clause[:, Role.ASIDE].mean() >= Understanding.sure and clause[:, Role.ASIDE].min() > Understanding.still:
        return [Role.ASIDE] * len(clause)
    likeliest = (clause[:, Role.ASIDE] > 0.5) * Role.ASIDE + (clause[:, Role.MENTIONED] > 0.5) * Role.MENTIONED
    roles: list[Role] = []
    for run in _runs(likeliest.tolist()):
        role, means = Role(likeliest[run[0]]), clause[run].mean(axis=0)
        cuts_deep = role == Role.ASIDE and len(clause) > len(run) > Understanding.short_aside
        if role == Role.ASKED and roles[-1:] == [Role.MENTIONED] and means[Role.MENTIONED] > Understanding.still:
            role = Role.MENTIONED
        elif means[role] < (Understanding.very_sure if cuts_deep else Understanding.sure):
            role = Role.ASKED
        roles += [role] * len(run)
    return roles


def _numbered(words: list[str], ending: re.Pattern[str]) -> list[int]:
    """For each word, how many such endings come before it."""
    return list(accumulate((bool(ending.search(word)) for word in words[:-1]), initial=0))


def _runs(keys: Sequence[int]) -> list[list[int]]:
    """The positions of each run of equal keys."""
    return [list(positions) for _, positions in groupby(range(len(keys)), keys.__getitem__)]
