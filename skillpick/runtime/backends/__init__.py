"""The backend of each kind of skill: a folder, a Python function, an OpenAPI operation or an MCP tool."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import validate_call

from skillpick.runtime.backends.folder import FolderSkill
from skillpick.runtime.backends.folder.processes import WorkerPool
from skillpick.runtime.result import Failed
from skillpick.runtime.secrets import Secrets, interpolated
from skillpick.settings import Api, Running, SkillRunning
from skillpick.skills.code import Folder, Function, McpTool, Operation
from skillpick.skills.skill import Skill

if TYPE_CHECKING:
    from skillpick.clients.mcp.servers import Servers
    from skillpick.runtime.backends.openapi import ApiClient

Handler = Callable[[Any], Any]
"""Takes the validated arguments as one dict, and gives data or a result. It may be async."""

_UNSET = SkillRunning()


class Backends:
    def __init__(self, settings: Running, secrets: Secrets, servers: "Servers | None") -> None:
        self._settings, self._secrets, self._servers = settings, secrets, servers
        self._workers = WorkerPool()
        self._clients: dict[int, ApiClient] = {}
        for each in settings.skills.values():
            secrets.add_from_settings(each.env)
        for api in settings.apis:
            secrets.add_from_settings({"base_url": api.base_url} | api.headers)
        for entry in servers.entries if servers else ():
            secrets.add(*entry.secrets)
            secrets.add_written(entry.env | entry.headers)

    def timeout(self, skill: Skill) -> float:
        default = self._settings.timeout
        if self._servers and isinstance(skill.origin.code, McpTool):
            default = self._servers.longest_call  # The connection keeps the time, and stops it while a user is asked.
        return self._settings_of(skill).timeout or default

    def backend(self, skill: Skill) -> Handler | FolderSkill:
        match skill.origin.code:
            case Folder(path):
                env = {name: interpolated(value) for name, value in self._settings_of(skill).env.items()}
                self._secrets.add_from_settings(
                    self._settings_of(skill).env
                )  # The environment may have changed since start-up.
                return FolderSkill(skill, path, env, self._workers)
            case Function(function):
                return _function_handler(function)
            case Operation() as operation:
                return partial(self._client(self._api(skill)).call, operation, self.timeout(skill))
            case McpTool(server, tool) if self._servers:
                from skillpick.runtime.backends.mcp import call_tool

                return partial(call_tool, self._servers, self._secrets, server, tool)
        message = f'"{skill.name}" is only a definition: there is no code behind it here.'
        raise Failed("NOT_RUNNABLE", message, "Give it a core.py or a handler, or call the tool where it lives.")

    def close(self) -> None:
        self._workers.close()
        for client in self._clients.values():
            client.close()

    def _settings_of(self, skill: Skill) -> SkillRunning:
        """The skill's settings. A bare name counts only while it is unique, lest a namesake get its secrets."""
        return self._settings.skills.get(skill.full_name) or self._settings.skills.get(skill.name, _UNSET)

    def _api(self, skill: Skill) -> Api:
        file = skill.origin.file
        for api in self._settings.apis:
            if file and api.file.resolve() == file.resolve():
                return api
        message = f'The settings give no address for the API of "{skill.name}".'
        raise Failed("NOT_RUNNABLE", message, f'Add [[run.apis]] with file = "{file}" and a "base_url".')

    def _client(self, api: Api) -> "ApiClient":
        from skillpick.runtime.backends.openapi import ApiClient

        if id(api) not in self._clients:
            self._clients[id(api)] = ApiClient(api)
            self._secrets.add_from_settings({"base_url": api.base_url} | api.headers)
        return self._clients[id(api)]


def _function_handler(function: Callable[..., Any]) -> Handler:
    """Calls it with keywords, each converted to its type hint: a date, an enum, a pydantic model."""
    is_routine = inspect.isroutine(function) or isinstance(function, partial)
    converting = validate_call(function if is_routine else function.__call__)  # type: ignore[operator]
    return lambda arguments: converting(**arguments)
