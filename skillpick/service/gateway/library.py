"""A live catalogue that follows the MCP servers as well as the files and the store."""

from dataclasses import replace

from skillpick.clients.mcp.servers import Servers
from skillpick.library.edition import Edition
from skillpick.library.files import Files
from skillpick.library.library import Library
from skillpick.library.opening import open_library
from skillpick.service.gateway.mirror import Mirror
from skillpick.settings import Settings
from skillpick.skills.catalogue import Catalogue
from skillpick.store.database import Store

_NAMED = 10


class GatewayLibrary(Library):
    """A store that replicas share is still all that they serve: there, tools are published from a snapshot."""

    def __init__(self, settings: Settings, store: Store, servers: Servers) -> None:
        """Starts the servers. The router is not built yet."""
        servers.start(wait=settings.mcp.start_wait)
        self._mirror = Mirror(servers, settings)
        super().__init__(settings, store)
        self._note_servers()

    def refresh(self) -> None:
        super().refresh()
        if self._mirror.update() and not self.store.shared:
            # A tool that has gone is gone, whatever the gate thinks. But no refused edit may slip in with it.
            self.reread(gated="files" in self.problems and not self.live.catalogue.problems)
        self._note_servers()

    def _has_sources(self) -> bool:
        return True

    def _read(self) -> Edition:
        files, absent = self._files()
        names = ", ".join(f'"{name}"' for name in absent[:_NAMED]) + (" and others" if absent[_NAMED:] else "")
        missing = f"No skill is called {names} now, so what refers to it waits. Is its server down?"
        self.note("names in the settings", missing if absent else None)
        thresholds = self.settings.thresholds.items()
        known = {name: value for name, value in thresholds if files and name in files.catalogue}
        return Edition(self.settings.model_copy(update={"thresholds": known}), files, self._state)

    def _files(self) -> tuple[Files | None, list[str]]:
        """With the names in the settings, dependencies and cases that no skill has now."""
        read, absent = self._mirror.read()
        if not read:
            return None, []
        files = Files.read(self.settings, read)
        taught = (name for case in (*files.examples, *files.calibration) for name in case.expected)
        absent += [
            name for name in (*self.settings.thresholds, *taught) if name not in read and name not in read.hidden
        ]
        hidden = [*read.hidden, *absent]
        catalogue = Catalogue(read.skills, problems=read.problems, stale_overlay=read.stale_overlay, hidden=hidden)
        return replace(files, catalogue=catalogue), list(dict.fromkeys(absent))

    def _note_servers(self) -> None:
        self.note("MCP servers", " ".join(self._mirror.problems.values()) or None)
        drift = " ".join(self._mirror.drift.values())
        self.note("snapshot", f"{drift} Run `skillpick snapshot`, then the gate." if drift else None)


def open_with(servers: Servers, settings: Settings) -> Library:
    """`open_library`, with the servers' tools if there are servers."""
    if not servers.names:
        return open_library(settings)
    if (store := Store(settings.store)).shared:
        open_library(settings).store.close()  # Which gives an empty store its first catalogue.
    library = GatewayLibrary(settings, store, servers)
    library.prepare()
    return library
