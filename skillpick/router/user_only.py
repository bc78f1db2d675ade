"""Skills that only the user may call for, such as one that deploys. Until the user names one, no model sees it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from skillpick.index.arrays import Mask
from skillpick.router.query.mentions import Mentions
from skillpick.router.query.quoting import written
from skillpick.router.retrieve.ranking import Ranking
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.messages import without_notes


class UserOnly:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.positions = frozenset(position for position, skill in enumerate(catalogue) if skill.user_only)

    def withheld(self, said: Iterable[str]) -> frozenset[int]:
        """Those that the user names in none of these texts. A client's note, a quoted mail or a log does not count."""
        if not self.positions:
            return self.positions
        own = (written(without_notes(text)).own for text in said)
        return self.positions.difference(*(group for text in own for group in self._mentions.find(text)))

    def narrowed(self, among: Mask | None, said: Iterable[str]) -> Mask | None:
        if not (withheld := self.withheld(said)):
            return among
        narrowed = np.ones(len(self._catalogue), bool) if among is None else among.copy()
        narrowed[list(withheld)] = False
        return narrowed

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(self._catalogue)


def led_by_an_allowed_part(ranking: Ranking, among: Mask) -> Ranking:
    """Of "deploy this and write the release notes", the part that can be served is what the route is about."""
    parts = [] if ranking.all_scores.from_history else ranking.order[: ranking.intents]
    return ranking._replace(order=list(dict.fromkeys([*[at for at in parts if among[at]][:1], *ranking.order])))


def without_withheld(ranking: Ranking, confidences: Sequence[float], among: Mask) -> tuple[Ranking, list[float], float]:
    """Also the confidence that leaves with them. A withheld skill competes, or its requests would go to a neighbour."""
    is_kept = among[ranking.order].tolist()
    order, scores = list(compress(ranking.order, is_kept)), list(compress(ranking.scores, is_kept))
    kept = list(compress(confidences, is_kept))
    ranking = ranking._replace(order=order, scores=scores, intents=max(1, sum(is_kept[: ranking.intents])))
    return ranking, kept, sum(confidences) - sum(kept)
