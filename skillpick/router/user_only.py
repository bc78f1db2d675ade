"""Skills that only the user may call for, such as one that deploys. Until the user names one, no model sees it."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from skillpick.index.arrays import Mask
from skillpick.router.query.mentions import Mentions
from skillpick.router.query.quoting import written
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
