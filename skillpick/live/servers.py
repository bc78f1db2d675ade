"""A live catalogue that follows the MCP servers as well as the files and the store."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from mcp.types import ClientCapabilities

from skillpick.clients.mcp.requester import Requester
from skillpick.clients.mcp.servers import Servers
from skillpick.errors import SkillpickError
from skillpick.live.catalogue import LiveCatalogue
from skillpick.live.files import Files, readable_skills
from skillpick.live.imports import import_skills
from skillpick.live.opening import open_to_serve
from skillpick.live.release import Release
from skillpick.live.setup import Setup, history_of
from skillpick.live.watched import WatchedCatalogue
from skillpick.runtime.servers.mirror import Mirror
from skillpick.settings import Settings
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.names import some
from skillpick.skills.skill import Skill
from skillpick.store.changes import Version
from skillpick.store.database import Store

_ANY_CLIENT = ClientCapabilities.model_validate({"elicitation": {"form": {}, "url": {}}})
"""What servers are told of a service's clients. Roots would tie a server that all share to one of them."""


class MirroredCatalogue(WatchedCatalogue):
    """A change on a server passes no gate: a tool that has gone is gone. But no file's edit may slip in with it."""

    def __init__(self, settings: Settings, store: Store, servers: Servers) -> None:
        """Starts the servers. The router is not built yet."""
        servers.start(wait=settings.mcp.start_wait)
        self._mirror, self._servers = Mirror(servers, settings), tuple(servers.names)
        super().__init__(settings, history_of(settings, store), self._servers)
        self._note_servers()

    def refresh(self) -> None:
        super().refresh()
        with self._lock:
            if self._mirror.update():
                if self._watcher.changed(at_once=True) or "files" in self.problems:
                    self._take_in()
                else:
                    self._take_in(author="servers", gated=False)
        self._note_servers()

    def _take_in(self, files: Files | None = None, *, author: str = "files", gated: bool = True) -> None:
        """Before a gated change, the servers' tools go in alone."""
        with self._lock, suppress(SkillpickError):  # Whatever is wrong, the gated change notes it.
            if gated:
                files = files or self._read()
                self._apply(partial(self._tools, files=files), "servers", "", gated=False, files=files)
        super()._take_in(files, author=author, gated=gated)

    def _readable_skills(self) -> list[Skill]:
        return [*readable_skills(self._mirror.other_sources), *chain.from_iterable(self._mirror.skills.values())]

    def _tools(self, release: Release, files: Files) -> list[Version]:
        """An overlay rewords tools, so while it differs from the one that passed the gate, tools are only removed."""
        tools = {name: each for name, each in files.contents.items() if each["source"] in self._servers}
        written = import_skills(release.state, tools, self._servers, servers=self._servers)
        stored = Setup.stored_in(release.state)
        if stored and stored.overlay_fingerprint == files.overlay_fingerprint:
            return written
        return [version for version in written if not version.in_files and version.name not in files.catalogue.hidden]

    def _read(self) -> Files:
        """A name in the settings, a dependency or a case that no skill has now waits, as if it were hidden."""
        found, absent = self._mirror.read()
        files = Files.read(self.settings, read := found or Catalogue([]))
        taught = (name for case in (*files.examples, *files.calibration) for name in case.expected)
        absent += [
            name for name in (*self.settings.thresholds, *taught) if name not in read and name not in read.hidden
        ]
        names = ", ".join(some([f'"{name}"' for name in dict.fromkeys(absent)]))
        missing = f"No skill is called {names} now, so what refers to it waits. Is its server down?"
        self.note("names in the settings", missing if absent and found else None)
        return replace(files, catalogue=read.revised(hidden=absent), servers=self._servers)

    def _note_servers(self) -> None:
        self.note("MCP servers", " ".join(self._mirror.problems.values()) or None)
        drift = " ".join(self._mirror.drift.values())
        self.note("snapshot", f"{drift} Run `skillpick snapshot`, then the gate." if drift else None)


def open_with(servers: Servers, settings: Settings) -> LiveCatalogue:
    """`open_to_serve`, with the servers' tools. Replicas serve the store alone, and get tools from a snapshot."""
    servers.serve(Requester(capabilities=_ANY_CLIENT))
    if (store := Store(settings.store)).shared or not servers.names:
        servers.start(wait=settings.mcp.start_wait)  # For their instructions, prompts and resources.
        return open_to_serve(settings, store)
    (live := MirroredCatalogue(settings, store, servers)).start()
    return live
