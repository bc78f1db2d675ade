"""The tool lists that callers have sent lately, each with its router."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial

from cachetools import LRUCache

from skillpick.errors import SkillpickError
from skillpick.library.edition import Edition
from skillpick.service.proxy.knowledge import Knowledge, Notes
from skillpick.service.proxy.picker import Picker
from skillpick.service.proxy.tool_list import ToolList
from skillpick.service.queues import OnThreads, Result
from skillpick.service.tokens import Caller
from skillpick.settings import Settings
from skillpick.skills.writers import Platform

log = logging.getLogger("skillpick")

_BYTES_A_TOOL = 1600
"""A tool with a shorter definition takes as much memory, once it is embedded."""
_BUDGET = 32_000_000
_MOST_LISTS = 128
_BUILDERS, _MOST_WAITING = 2, 32


class Entry:
    def __init__(self, tools: ToolList, knowledge: Knowledge, size: int, builders: OnThreads) -> None:
        self.tools, self.knowledge = tools, knowledge
        self.weight = min(max(size, _BYTES_A_TOOL * len(tools.functions), _BUDGET // _MOST_LISTS), _BUDGET)
        self._builders = builders
        self._picker: asyncio.Task[Picker] | None = None
        self._languages: asyncio.Task[None] | None = None

    async def picker(self) -> Picker:
        """Built once, however many wait for it, and finished even if they all leave."""
        self._picker = self._started(self._picker, partial(Picker, self.tools, self.knowledge))
        return await asyncio.shield(self._picker)

    def learn_languages(self, picker: Picker) -> asyncio.Task[None]:
        self._languages = self._started(self._languages, partial(picker.router.prepare, multilingual=True))
        return self._languages

    def _started(self, task: asyncio.Task[Result] | None, work: Callable[[], Result]) -> asyncio.Task[Result]:
        if not task or (task.done() and task.exception()):
            task = asyncio.create_task(self._builders.run(work))
            task.add_done_callback(_log_failure)
        return task


class Lists:
    """For the event loop's use only, so it needs no lock."""

    def __init__(self, settings: Settings, edition: Edition) -> None:
        self._notes = Notes(settings)
        self._knowledge = Knowledge(edition, self._notes)
        self._entries = LRUCache[object, Entry](_BUDGET, getsizeof=lambda entry: entry.weight)
        self._builders = OnThreads(_BUILDERS, _MOST_WAITING)

    def get(self, sent: bytes, edition: Edition, adding: tuple[Platform, Caller] | None) -> Entry:
        """`adding` says in which form, and for whom, the catalogue's own skills join the tools."""
        if edition is not self._knowledge.edition:
            self._knowledge = Knowledge(edition, self._notes)
            self._entries.clear()
        if not (entry := self._entries.get((sent, adding))):
            tools = ToolList(sent, self._knowledge)
            if adding:
                tools.add_catalogue(*adding)
            entry = self._entries[sent, adding] = Entry(tools, self._knowledge, len(sent), self._builders)
        return entry


def _log_failure(task: asyncio.Task[object]) -> None:
    if not task.cancelled() and (error := task.exception()):
        cause = error if isinstance(error, SkillpickError) else type(error).__name__
        log.warning("A list of tools could not be indexed: %s", cause)
