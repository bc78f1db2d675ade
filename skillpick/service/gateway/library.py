"""A live catalogue that follows the MCP servers as well as the files and the store."""

from skillpick.clients.mcp.servers import Servers
from skillpick.errors import SkillpickError
from skillpick.library.edition import Edition
from skillpick.library.files import Watcher
from skillpick.library.gatekeeper import admit
from skillpick.library.library import Library
from skillpick.library.opening import open_library
from skillpick.service.gateway.mirror import Mirror
from skillpick.settings import Settings
from skillpick.store.database import Store

_NAMED = 10


class GatewayLibrary(Library):
    """A store that replicas share is still all that they serve: there, tools are published from a snapshot."""

    def __init__(self, settings: Settings, store: Store, servers: Servers) -> None:
        """Starts the servers. The router is not built yet."""
        super().__init__(settings, store, read_files=False)
        servers.start(wait=settings.mcp.start_wait)
        self._mirror = Mirror(servers, settings)
        if not store.shared:
            self._watcher = Watcher(settings)
            self.live = self._read()
            broken = self.live.catalogue.problems
            self.problems |= {"files": f"Skills are missing. {' '.join(broken)}"} if broken else {}
        self._note_servers()

    def refresh(self) -> None:
        super().refresh()
        if self._mirror.update() and self._watcher:
            with self._lock:
                # A tool that has gone is gone, whatever the gate thinks. But no refused edit may slip in with it.
                self._reread(gated="files" in self.problems and not self.live.catalogue.problems)
        self._note_servers()

    def _reread(self, *, gated: bool = True) -> None:
        self._files_wait = False
        try:
            candidate = self._read()
            if broken := [each for each in candidate.catalogue.problems if each not in self.live.catalogue.problems]:
                raise SkillpickError(" ".join(broken))
            if candidate.skills:
                candidate.prepare(multilingual=self._multilingual)
            judged = gated and candidate.skills and candidate.revision != self.live.revision
            verdict = admit(candidate, self.live) if judged else None
        except SkillpickError as error:
            self.note("files", f"A change is not live, and the last good revision serves: {error}")
            return
        self.note("files", self.problems.get("files") if candidate.catalogue.problems else None)
        self._swap(candidate, verdict)

    def _read(self) -> Edition:
        files, absent = self._mirror.read()
        names = ", ".join(f'"{name}"' for name in absent[:_NAMED]) + (" and others" if absent[_NAMED:] else "")
        missing = f"No skill is called {names} now, so the settings and examples for it wait. Is its server down?"
        self.note("names in the settings", missing if absent else None)
        thresholds = self.settings.thresholds.items()
        known = {name: value for name, value in thresholds if files and name in files.catalogue}
        return Edition(self.settings.model_copy(update={"thresholds": known}), files, self._state)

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
