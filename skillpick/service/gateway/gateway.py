"""What the gateway does when a client lists, searches and calls."""

import json
from collections import defaultdict
from functools import partial
from typing import Any

import anyio
from mcp import MCPError
from mcp.types import INVALID_PARAMS, CallToolResult, TextContent, Tool

from skillpick.clients.mcp.servers import Servers
from skillpick.errors import SkillpickError
from skillpick.router.offer import OfferPolicy
from skillpick.router.route import PROVISIONAL
from skillpick.router.router import checked
from skillpick.runtime.backends.mcp import answers
from skillpick.runtime.result import Failed, Failure, Result
from skillpick.runtime.servers.snapshot import MARK
from skillpick.runtime.validation import SkillValidator, decoded
from skillpick.service.gateway.linked import linked_file, links
from skillpick.service.gateway.tools import CALL, OWN, READ, SEARCH
from skillpick.service.gateway.view import View, is_instructions, is_read_only
from skillpick.service.queues import ConcurrencyLimit
from skillpick.service.runs import MOST_CALLS, NEEDS_TOKEN, Runs
from skillpick.service.state import Service
from skillpick.service.tokens import Caller
from skillpick.skills.skill import Skill

PATIENCE = 25
"""Seconds that a search waits for a model. It may wait for two, and clients give up at 60."""
_SEARCH = SkillValidator(Skill(name=SEARCH.name, input_schema=SEARCH.input_schema), closed=True)
_NO_FIT = "No skill seems to fit. These are the nearest; other words may find a better one."
_LINKS = 'To read a file that these instructions link to, call this skill again with {"file": "its path"}.'


class Gateway:
    """It keeps nothing about a client, so any replica can answer any request."""

    def __init__(self, service: Service, servers: Servers, runs: Runs) -> None:
        self._service, self._servers, self._runs = service, servers, runs
        # For each server, so that one that hangs cannot take every place.
        self._limit = defaultdict[object, ConcurrencyLimit](lambda: ConcurrencyLimit(MOST_CALLS * 3 // 4))
        self._release = service.live.release
        self._views: dict[Caller, View] = {}

    def tools(self, caller: Caller) -> list[Tool]:
        return list(self._view(caller).listed.values())

    async def call(self, caller: Caller, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        """What a model could put right is a result. An unknown tool, and a server's own error, are raised."""
        view = self._view(caller)
        if tool not in view.listed:
            raise MCPError(INVALID_PARAMS, f'There is no tool "{tool:.300}". Find skills with {SEARCH.name}.')
        try:
            if tool == SEARCH.name:
                return await self._search(caller, **_SEARCH.arguments(arguments))
            if tool not in OWN:
                return await self._run(caller, view.skill(tool), arguments)
            if not isinstance(name := arguments.get("name"), str) or arguments.keys() - {"name", "arguments"}:
                raise SkillpickError('give the skill as "name", and all of its own arguments inside "arguments".')
            skill = view.skill(name)
            if tool == READ.name and not is_read_only(skill):
                raise SkillpickError(f'"{name}" is not marked as read-only, so it did not run. Use {CALL.name}.')
            return await self._run(caller, skill, arguments.get("arguments"))
        except Failed as failed:
            return _result(failed.failure)
        except SkillpickError as error:
            return failure(error)

    async def _search(self, caller: Caller, request: str, top_k: int | None = None) -> CallToolResult:
        service, view, release = self._service, self._view(caller), self._release
        checked(request, None)
        skills, notes = [], self._outages(caller)
        if view.skills:
            router = release.router
            work = partial(router.route, request, top_k, only=caller.only(release.catalogue))
            # A model would take "try again" for a failure, and the index is usually in the cache.
            route = await service.routing.run(router, [(request, None)], work, len(request), patience=PATIENCE)
            service.routed(request, route)
            skills = view.found(route)
            notes += [_NO_FIT] if route.decision == "none" else [PROVISIONAL] if route.provisional else []
        return _json({"skills": skills} | ({"note": " ".join(notes)} if notes else {}))

    async def _run(self, caller: Caller, skill: Skill, arguments: object) -> CallToolResult:
        if is_instructions(skill):
            return await anyio.to_thread.run_sync(_instructions, self._view(caller), skill, arguments)
        if not caller.runs:
            raise SkillpickError(NEEDS_TOKEN)
        answers.set(answered := list[CallToolResult | MCPError]())
        with self._limit[getattr(skill, MARK, None)].take():
            result = await self._runs.run(self._release, caller, skill.name, arguments)
        if not answered:
            return _result(result)
        if isinstance(answered[0], MCPError):
            raise answered[0]
        return answered[0]

    def _outages(self, caller: Caller) -> list[str]:
        """Only their names, since the causes are for the log; and not to a caller who may not know of them."""
        down = ", ".join(sorted(self._servers.problems)) if caller.limit is None else ""
        return [f"These MCP servers are not available now: {down}."] if down else []

    def _view(self, caller: Caller) -> View:
        if (release := self._service.live.release) is not self._release:
            self._release, self._views = release, {}
        if caller not in self._views:
            self._views[caller] = View(release.catalogue, caller, OfferPolicy(release.catalogue, release.settings.mode))
        return self._views[caller]


def failure(error: SkillpickError) -> CallToolResult:
    message = str(error)
    return CallToolResult(content=[TextContent(text=message[0].upper() + message[1:])], is_error=True)


def _instructions(view: View, skill: Skill, arguments: object) -> CallToolResult:
    if isinstance(given := decoded(arguments), dict) and given.get("file"):
        return CallToolResult(content=[linked_file(skill, str(given["file"]), view.folders)])
    texts = [skill.body, _LINKS] if any(links(skill, view.folders)) else [skill.body]
    return CallToolResult(content=[TextContent(text=text) for text in texts])


def _result(result: Result) -> CallToolResult:
    return _json(result.to_dict(), is_error=isinstance(result, Failure))


def _json(data: dict[str, Any], *, is_error: bool = False) -> CallToolResult:
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return CallToolResult(content=[TextContent(text=text)], structured_content=data, is_error=is_error)
