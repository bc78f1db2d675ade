"""The tool lists that callers have sent lately, each with its router."""

import logging
from collections.abc import Callable
from functools import partial

from cachetools import LRUCache

from skillpick.errors import SkillpickError
from skillpick.live.release import Release
from skillpick.router.knowledge import Knowledge, Notes, routing_settings, stamps
from skillpick.router.router import Router
from skillpick.service.background import Build
from skillpick.service.proxy.definitions import Definitions
from skillpick.service.proxy.picker import Picker
from skillpick.service.proxy.tool_list import ToolList
from skillpick.service.queues import OnThreads
from skillpick.service.tokens import Caller
from skillpick.settings import Settings
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.skill import Skill
from skillpick.skills.writers import Platform

log = logging.getLogger("skillpick")

_BYTES_A_TOOL = 1600
"""A tool with a shorter definition takes as much memory, once it is embedded."""
_BUDGET = 32_000_000
_MOST_LISTS = 128
_BUILDERS, _MOST_WAITING = 2, 32


class IndexedList:
    def __init__(self, tools: ToolList, size: int, index: Callable[[], Picker], builders: OnThreads) -> None:
        self.tools = tools
        self.weight = min(max(size, _BYTES_A_TOOL * len(tools.functions), _BUDGET // _MOST_LISTS), _BUDGET)
        self.picker = picker = Build(partial(builders.run, index))

        async def prepare() -> None:
            await builders.run(partial((await picker.result()).router.prepare, multilingual=True))

        self.multilingual = Build(prepare)


class Lists:
    """For the event loop's use only, so it needs no lock."""

    def __init__(self, settings: Settings, release: Release) -> None:
        self._settings, self._notes = settings, Notes(settings)
        self._take(release)
        self._lists = LRUCache[object, IndexedList](_BUDGET, getsizeof=lambda listed: listed.weight)
        self._builders = OnThreads(_BUILDERS, _MOST_WAITING)
        # Loads the models, so that no caller waits for a download, and a wrong name stops the start.
        first = Router(Catalogue([Skill(name="help")]), routing_settings(settings), transient=True)
        first.prepare()
        self._definitions = Definitions(first)

    def get(self, sent: bytes, release: Release, adding: tuple[Platform, Caller] | None) -> IndexedList:
        """`adding` says in which form, and for whom, the catalogue's own skills join the tools."""
        if self._reread_notes() or release is not self._release:
            self._take(release)
            self._lists.clear()
        if not (listed := self._lists.get((sent, adding))):
            tools = ToolList(sent, self._knowledge)
            if adding:
                tools.add_catalogue(*adding)
            knowledge, definitions = self._knowledge, self._definitions
            listed = IndexedList(tools, len(sent), lambda: Picker(tools, knowledge, definitions), self._builders)
            self._lists[sent, adding] = listed
        return listed

    def _take(self, release: Release) -> None:
        self._release = release
        self._knowledge = Knowledge(release.settings, self._notes, release.catalogue, lambda: release.router.training)

    def _reread_notes(self) -> bool:
        """Whether there was an edit to take."""
        if (now := stamps(self._settings)) == self._notes.stamps:
            return False
        self._notes.stamps = now
        try:
            self._notes = Notes(self._settings)
        except SkillpickError as error:
            log.warning("The proxy keeps what it last read: %s", error)
            return False
        return True
