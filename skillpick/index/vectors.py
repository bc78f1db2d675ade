"""The FAISS index."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from skillpick.index.arrays import Floats, Integers, Mask

NEAREST = 256


@dataclass(frozen=True)
class VectorIndex:
    """Documents with a main vector and any number of further ones. The nearest of them speaks for the document."""

    main: Floats
    further: Floats
    owners: Integers
    """The document of each further vector."""

    @cached_property
    def exhaustive(self) -> bool:
        """Whether a search reaches every vector."""
        return len(self._documents) <= NEAREST

    def similarities(self, query: Floats, among: Mask | None = None, also: Integers | None = None) -> Floats:
        """The cosine to each document that is near or in `also`. The others get that of the last vector reached."""
        # One query a call: FAISS then stays on this thread, and rounds alike whatever else is being routed.
        cosines, rows = self._search(query[None], among)
        found = np.full(len(self.main), cosines[-1])
        if also is not None:
            found[also] = np.vecdot(self.main[also], query)
        np.maximum.at(found, self._documents[rows], cosines)
        return found

    def _search(self, query: Floats, among: Mask | None) -> tuple[Floats, Integers]:
        import faiss

        reach, parameters = len(self._documents), None
        if among is not None and not self.exhaustive:
            wanted = among[self._documents]
            selector = faiss.IDSelectorBitmap(np.packbits(wanted, bitorder="little"))
            reach, parameters = int(wanted.sum()), faiss.SearchParameters(sel=selector)
        cosines, rows = self._faiss.search(query, min(NEAREST, reach), params=parameters)
        return cosines[0], rows[0]

    @cached_property
    def _documents(self) -> Integers:
        return np.concatenate([np.arange(len(self.main)), self.owners])

    @cached_property
    def _faiss(self) -> Any:
        import faiss

        index = faiss.IndexFlatIP(self.main.shape[1])
        index.add(self.main)
        index.add(self.further)
        return index
