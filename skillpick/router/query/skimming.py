"""Choosing the passages of a very long request that are worth embedding. Keywords are searched in all of it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from skillpick.index.keywords import KeywordIndex
from skillpick.index.terms import terms
from skillpick.router.parameters import Parsing


def skimmed(passages: Sequence[str], keywords: KeywordIndex) -> Sequence[str]:
    """The first and last few, and those that best match some skill's keywords, in their order."""
    if len(passages) <= Parsing.max_passages:
        return passages
    words = [dict.fromkeys(terms(passage)) for passage in passages]
    spread = Counter(term for each in words for term in each)
    rare = ([term for term in each if spread[term] <= Parsing.rare_passages] for each in words)
    match = np.array([keywords.total(each).max() for each in rare])
    from_edge = np.minimum(np.arange(len(passages)), np.arange(len(passages))[::-1])
    match[from_edge < Parsing.edge_passages] = np.inf
    return [passages[at] for at in sorted(np.lexsort((from_edge, -match))[: Parsing.max_passages])]
