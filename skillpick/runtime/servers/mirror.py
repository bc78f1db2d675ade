"""The servers' live tools as sources of skills, read exactly as a saved snapshot is."""

from contextlib import suppress
from pathlib import Path

from skillpick.clients.mcp.listing import Tool
from skillpick.clients.mcp.servers import Servers
from skillpick.errors import SkillpickError
from skillpick.runtime.servers import snapshot
from skillpick.runtime.servers.snapshot import MARK, Drift
from skillpick.settings import Settings, Source
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.code import McpTool
from skillpick.skills.names import Names, some
from skillpick.skills.readers import read_tools
from skillpick.skills.skill import Skill
from skillpick.skills.sources import load_catalogue, source_name


class Mirror:
    """Until a server has answered, its saved snapshot stands in for it."""

    def __init__(self, servers: Servers, settings: Settings) -> None:
        self._servers, self._settings = servers, settings
        self._saved: dict[str, tuple[Source, list[Tool]]] = {}
        self.other_sources = [other for source in settings.sources for other in self._unless_snapshot(source)]
        saved = ((server, tools) for server, (_, tools) in self._saved.items() if server in servers.names)
        self.skills = {server: self._as_skills(server, tools) for server, tools in saved}
        self._seen: dict[str, list[Tool]] = {}
        self.tools: dict[str, list[Tool]] = {}
        self.left_out: dict[str, str] = {}
        self.drift: dict[str, str] = {}
        self.update()

    @property
    def problems(self) -> dict[str, str]:
        return self.left_out | self._servers.problems

    def update(self) -> bool:
        """Whether any server's tools have changed since the last time."""
        seen, self._seen = self._seen, self._servers.tools
        changed = [server for server, tools in self._seen.items() if tools != seen.get(server)]
        for server in changed:
            self._take(server, self._seen[server])
        return bool(changed)

    def read(self) -> tuple[Catalogue | None, list[str]]:
        """The files and the servers together, and the core skills and dependencies that neither has now."""
        listed = {self._source(server): skills for server, skills in self.skills.items() if skills}
        if not (sources := [*self.other_sources, *listed]):
            return None, []
        absent: list[str] = []

        def adjust(skills: list[Skill]) -> list[Skill]:
            _refuse_stray_snapshots(skills)
            return _without_absent(skills, absent)

        read = load_catalogue(sources, overlay=self._settings.overlay, already_read=listed, adjust=adjust)
        core = self._settings.core
        absent += [name for name in core if name not in read and name not in read.hidden]
        return read.revised(core=[name for name in core if name in read]), absent

    def _take(self, server: str, tools: list[Tool]) -> None:
        """A tool that cannot be read must not take the others with it."""
        faults: dict[str, SkillpickError] = {}
        self.skills[server] = self._readable(server, snapshot.marked(server, tools), faults)
        self.tools[server] = tools = [tool for tool in tools if tool["name"] not in faults]
        self.left_out = {name: text for name, text in self.left_out.items() if name != server}
        if faults:
            told = some([f'"{name:.100}" in {error}' for name, error in faults.items()])
            self.left_out[server] = f'The MCP server "{server}" lists a bad tool, which is left out: {" ".join(told)}'
        self.drift.pop(server, None)
        if self._saved and (drift := Drift.of(server, self._saved[server][1] if server in self._saved else [], tools)):
            self.drift[server] = f'The MCP server "{server}" differs from the snapshot: {drift}.'

    def _readable(self, server: str, tools: list[Tool], faults: dict[str, SkillpickError]) -> list[Skill]:
        """Halves the list until the bad tools stand alone. Of two whose names clash, the first stays."""
        try:
            return self._as_skills(server, tools)
        except SkillpickError as error:
            if len(tools) == 1:
                faults[tools[0]["name"]] = error
                return []
        middle = len(tools) // 2
        first, second = (self._readable(server, half, faults) for half in (tools[:middle], tools[middle:]))
        clashing = {skill.name for skill in first} & {skill.name for skill in second}
        for name in (tool["name"] for tool in tools[middle:] if tool["name"].strip() in clashing):
            faults[name] = SkillpickError("tools/list: another tool has this name.")
        return first + [skill for skill in second if skill.name not in clashing]

    def _as_skills(self, server: str, tools: list[Tool]) -> list[Skill]:
        """Only this ties a skill to a server, since anyone can write a field."""
        skills = read_tools(tools, source_name(source := self._source(server)), source.path)
        return [skill.revised(skill.origin._replace(code=McpTool(server, skill.bare_name))) for skill in skills]

    def _source(self, server: str) -> Source:
        if server in self._saved:
            return self._saved[server][0]
        return Source(path=snapshot.file_of(server, Path()), name=server)

    def _unless_snapshot(self, source: Source) -> list[Source]:
        """Takes note of a snapshot's file or folder, and hands back any other source."""
        is_folder = source.path.is_dir()
        files = sorted(source.path.glob("[!.]*")) if is_folder else [source.path]
        with suppress(SkillpickError):
            for file, (server, tools) in {file: snapshot.read(file) for file in files}.items():
                name = server if is_folder or not source.name else source.name
                self._saved[server] = source.model_copy(update={"path": file, "name": name}), tools
            return [] if files else [source]
        return [source]


def _refuse_stray_snapshots(skills: list[Skill]) -> None:
    for skill in skills:
        if hasattr(skill, MARK) and not isinstance(skill.origin.code, McpTool):
            raise SkillpickError(
                f'{skill.place}: "{MARK}" belongs in a snapshot, and a snapshot in a folder of its own. '
                "Move it out of this source, and name the folder as mcp.snapshot."
            )


def _without_absent(skills: list[Skill], absent: list[str]) -> list[Skill]:
    """A dependency on a tool whose server is down waits, in `absent`, and does not stop the rest."""
    names = Names(skills)

    def with_present(skill: Skill) -> Skill:
        missing = [name for name in skill.dependencies if not names.all_called(name)]
        absent.extend(missing)
        return skill.revised(dependencies=tuple(name for name in skill.dependencies if name not in missing))

    return [with_present(skill) if skill.dependencies else skill for skill in skills]
