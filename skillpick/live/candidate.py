"""A change that has been built, and is not live yet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import Self

from skillpick.live.diff import with_replaced
from skillpick.live.gate import Judgement
from skillpick.live.merge import same
from skillpick.live.release import Release
from skillpick.store.changes import State, Version

_KEPT_SECONDS = 900
"""A router can take gigabytes, so one that was only previewed is not held for good."""


@dataclass(eq=False)
class Candidate:
    before: State
    written: Sequence[Version]
    release: Release
    gate_stamps: object
    judgement: Judgement | None = None
    built_at: float = field(default_factory=monotonic)

    @property
    def is_old(self) -> bool:
        return monotonic() > self.built_at + _KEPT_SECONDS

    @property
    def replacing(self) -> list[Version]:
        """What it writes, each with what that replaces."""
        return [with_replaced(version, self.before) for version in self.written]

    def is_same_as(self, other: Self) -> bool:
        """Whether the other would give the same router and the same judgement."""
        return (
            self.before is other.before
            and self.release.files is other.release.files
            and self.gate_stamps == other.gate_stamps
            and same(self.written, other.written)
        )
