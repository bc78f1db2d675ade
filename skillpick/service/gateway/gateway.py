"""What the gateway does when a client lists, searches and calls."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any

import anyio
from mcp import MCPError
from mcp.types import INVALID_PARAMS, CallToolResult, InputRequiredResult, TextContent, Tool

from skillpick.clients.mcp.requester import Requester
from skillpick.clients.mcp.servers import Servers
from skillpick.errors import SkillpickError
from skillpick.router.offer import OfferPolicy
from skillpick.router.route import PROVISIONAL
from skillpick.router.router import checked
from skillpick.runtime.backends.mcp import Relayed, relayed
from skillpick.runtime.result import Failed, Failure, Result
from skillpick.runtime.validation import SkillValidator, decoded
from skillpick.service.gateway.library import Library
from skillpick.service.gateway.linked import linked_file, links
from skillpick.service.gateway.search import search
from skillpick.service.gateway.tools import CALL, INSTRUCTIONS, OWN, READ, SEARCH
from skillpick.service.gateway.view import View, is_instructions, is_read_only, server_of
from skillpick.service.queues import ConcurrencyLimit
from skillpick.service.runs import MOST_CALLS, NEEDS_TOKEN, Runs
from skillpick.service.state import Service
from skillpick.service.tokens import Caller
from skillpick.skills.instructions import folder_with_files, instructions
from skillpick.skills.skill import Skill

Answer = CallToolResult | InputRequiredResult

PATIENCE = 25
"""Seconds that a search waits for a model. It may wait for two, and clients give up at 60."""
_SEARCH = SkillValidator(Skill(name=SEARCH.name, input_schema=SEARCH.input_schema), closed=True)
_NO_FIT = "No skill seems to fit. These are the nearest; other words may find a better one."
_LINKS = 'To read a file that these instructions link to, call this skill again with {"file": "its path"}.'


class Gateway:
    """It keeps nothing about a client, so any replica can answer any request."""

    def __init__(self, service: Service, servers: Servers, runs: Runs) -> None:
        self._service, self.servers, self._runs = service, servers, runs
        self.prepared = asyncio.Event()
        """Set once there is a router to search with."""
        # For each server, so that one that hangs cannot take every place.
        self._limit = defaultdict[object, ConcurrencyLimit](lambda: ConcurrencyLimit(MOST_CALLS * 3 // 4))
        self._release = service.live.release
        self._views: dict[Caller, View] = {}
        self._libraries: dict[Caller, Library] = {}

    def tools(self, caller: Caller) -> list[Tool]:
        return list(self._view(caller).listed.values())

    def library(self, caller: Caller) -> Library:
        if caller not in self._libraries:
            # Reading uses the service's credentials, as a call does.
            allowed = partial(self._whole_servers, caller) if caller.runs else list
            self._libraries[caller] = Library(self.servers, allowed, self._limit.__getitem__)
        return self._libraries[caller]

    def instructions(self, caller: Caller) -> str:
        """With those of the servers that a model uses without a search: for a core tool, or for want of tools."""
        view = self._view(caller)
        toolless = (name for name in self._whole_servers(caller) if name not in view.servers)
        theirs = self._instructions([*map(server_of, view.core.values()), *toolless]).items()
        return "\n\n".join([INSTRUCTIONS, *(f'Instructions of the server "{name}":\n{text}' for name, text in theirs)])

    async def call(self, caller: Caller, tool: str, arguments: dict[str, Any], requester: Requester) -> Answer:
        """What a model could put right is a result. An unknown tool, and a server's own error, are raised."""
        view = self._view(caller)
        if tool not in view.listed:
            raise MCPError(INVALID_PARAMS, f'There is no tool "{tool:.300}". Find skills with {SEARCH.name}.')
        result = await self._answer(caller, view, tool, arguments, requester)
        if isinstance(result, CallToolResult) and result.is_error and view.listed[tool].output_schema:
            return _within_schema(result, view.skill(tool))
        return result

    async def _answer(
        self, caller: Caller, view: View, tool: str, arguments: dict[str, Any], requester: Requester
    ) -> Answer:
        try:
            if tool == SEARCH.name:
                return await self._search(caller, **_SEARCH.arguments(arguments))
            if tool not in OWN:
                return await self._run(caller, view.skill(tool), arguments, requester)
            if not isinstance(name := arguments.get("name"), str) or arguments.keys() - {"name", "arguments"}:
                raise SkillpickError('give the skill as "name", and all of its own arguments inside "arguments".')
            skill = view.skill(name)
            if tool == READ.name and skill.user_only:
                raise SkillpickError(f'only the user may ask for "{name}". If they named it, use {CALL.name}.')
            if tool == READ.name and not is_read_only(skill):
                raise SkillpickError(f'"{name}" is not marked as read-only, so it did not run. Use {CALL.name}.')
            return await self._run(caller, skill, arguments.get("arguments"), requester)
        except Failed as failed:
            return _result(failed.failure)
        except SkillpickError as error:
            return _failure(error)

    async def _search(self, caller: Caller, request: str, top_k: int | None = None) -> CallToolResult:
        checked(request, None)
        if not self.prepared.is_set():
            with anyio.move_on_after(PATIENCE) as waiting:
                await self.prepared.wait()
            if waiting.cancelled_caught:
                raise SkillpickError(
                    "the model is still being downloaded, or the index built. Search again in a moment."
                )
        service, view, release = self._service, self._view(caller), self._release
        skills, instructions, notes = [], {}, self._outages(caller)
        if view.skills:
            router = release.router
            work = partial(search, router, request, top_k, caller.only(release.catalogue), view.servers)
            # A model would take "try again" for a failure, and the index is usually in the cache.
            route = await service.routing.run(router, [(request, None)], work, len(request), patience=PATIENCE)
            service.routed(request, route)
            skills = view.found(route)
            instructions = self._instructions(server_of(each.skill) for each in route.matches)
            notes += [_NO_FIT] if route.decision == "none" else [PROVISIONAL] if route.provisional else []
        more = {"server_instructions": instructions, "note": " ".join(notes)}
        return _json({"skills": skills} | {key: value for key, value in more.items() if value})

    async def _run(self, caller: Caller, skill: Skill, arguments: object, requester: Requester) -> Answer:
        if is_instructions(skill):
            return await anyio.to_thread.run_sync(_instructions, self._view(caller), skill, arguments)
        if not caller.runs:
            raise SkillpickError(NEEDS_TOKEN)
        relayed.set(call := Relayed(requester))
        with self._limit[server := server_of(skill)].take():
            result = await self._runs.run(self._release, caller, skill.name, arguments)
        if isinstance(call.answer, MCPError):
            raise call.answer
        if server and isinstance(call.answer, CallToolResult):
            await self.library(caller).adopt_links(server, call.answer.content)
        return call.answer or _result(result)

    def _whole_servers(self, caller: Caller) -> list[str]:
        """Those that the caller has as a whole: not just for some tools, and not with every tool hidden."""
        with_tools = self._view(caller).servers
        granted = (
            each for name, each in self.servers.connections.items() if caller.limit is None or name in caller.limit
        )
        return sorted(each.name for each in granted if each.name in with_tools or not each.has_tools)

    def _instructions(self, servers: Iterable[str | None]) -> dict[str, str]:
        connections = (self.servers.connections.get(name) for name in servers if name)
        return {each.name: each.instructions for each in connections if each and each.instructions}

    def _outages(self, caller: Caller) -> list[str]:
        """The causes are for the log, unless the user must sign in. A limited caller hears of none."""
        if caller.limit is not None or not (down := ", ".join(sorted(self.servers.problems))):
            return []
        logins = (each.entry.login for each in self.servers.connections.values() if each.needs_sign_in and caller.runs)
        return [
            f"These MCP servers are not available now: {down}.",
            *(f"To sign in, the user must run `{each}`." for each in logins),
        ]

    def _view(self, caller: Caller) -> View:
        if (release := self._service.live.release) is not self._release:
            self._release, self._views = release, {}
        if caller not in self._views:
            self._views[caller] = View(release.catalogue, caller, OfferPolicy(release.catalogue, release.settings.mode))
        return self._views[caller]


def _failure(error: SkillpickError) -> CallToolResult:
    message = str(error)
    return CallToolResult(content=[TextContent(text=message[0].upper() + message[1:])], is_error=True)


def _within_schema(error: CallToolResult, skill: Skill) -> CallToolResult:
    """The TypeScript client throws at structured content that breaks the tool's schema, even in an error."""
    if (data := error.structured_content) is None:
        return error
    try:
        SkillValidator(skill, closed=False).output(data)
    except Failed:
        as_text = _json(data).content
        content = error.content if error.content == as_text else [*error.content, *as_text]
        return CallToolResult(content=content, is_error=True, _meta=error.meta)
    return error


def _instructions(view: View, skill: Skill, arguments: object) -> CallToolResult:
    if isinstance(given := decoded(arguments), dict) and given.get("file"):
        return CallToolResult(content=[linked_file(skill, str(given["file"]), view.folders)])
    notes = [_LINKS] if any(links(skill, view.folders)) else []
    notes += [f"The instructions' paths start from the folder {home}"] if (home := folder_with_files(skill)) else []
    texts = filter(None, [instructions(skill), "\n".join(notes)])
    return CallToolResult(content=[TextContent(text=text) for text in texts])


def _result(result: Result) -> CallToolResult:
    return _json(result.to_dict(), is_error=isinstance(result, Failure))


def _json(data: dict[str, Any], *, is_error: bool = False) -> CallToolResult:
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return CallToolResult(content=[TextContent(text=text)], structured_content=data, is_error=is_error)
