"""The catalogue as one caller sees it over MCP."""

from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import jsonschema_rs
from mcp.types import Tool

from skillpick.errors import SkillpickError
from skillpick.router.offer import OfferPolicy
from skillpick.router.route import Route
from skillpick.runtime.servers.snapshot import MARK
from skillpick.service.gateway.linked import folder_of
from skillpick.service.gateway.tools import CALL, OWN, READ, SEARCH, search_among
from skillpick.service.tokens import Caller
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.names import Names
from skillpick.skills.skill import Skill
from skillpick.skills.writers import Toolbox

_FILE = {"type": "string", "description": "A file that the instructions link to. Without it, gives the instructions."}


def is_instructions(skill: Skill) -> bool:
    return bool(skill.body) and not skill.origin.code and not hasattr(skill, MARK)


def server_of(skill: Skill) -> str | None:
    server = getattr(skill, MARK, None)
    return server if isinstance(server, str) else None


def is_read_only(skill: Skill) -> bool:
    """We cannot tell the user's words from the model's, so a user-only skill takes the tool that users approve."""
    return (skill.read_only or is_instructions(skill)) and not skill.user_only


class View:
    """To it, a skill that the caller may not use does not exist."""

    def __init__(self, catalogue: Catalogue, caller: Caller, policy: OfferPolicy) -> None:
        self._catalogue, self._caller, self._policy = catalogue, caller, policy
        self.skills = list(filter(caller.may_use, catalogue))
        self._toolbox = Toolbox(catalogue.skills)

    @cached_property
    def listed(self) -> dict[str, Tool]:
        tools = (Tool.model_validate(self._tool(skill)) for skill in self.core.values())
        return OWN | {SEARCH.name: search_among(self.servers)} | {tool.name: tool for tool in tools}

    @cached_property
    def servers(self) -> dict[str, list[str]]:
        """The names of the tools of each MCP server."""
        tools = defaultdict(list)
        for skill in self.skills:
            if server := server_of(skill):
                tools[server].append(skill.name)
        return dict(sorted(tools.items()))

    @cached_property
    def folders(self) -> set[Path]:
        """Those whose files the caller may read."""
        return {folder for skill in self.skills if (folder := folder_of(skill))}

    def found(self, route: Route) -> list[dict[str, Any]]:
        """The matches, best first, and then the other offered skills that the client does not have yet."""
        found = {
            each.name: self._shown(each.skill) | {"confidence": round(each.confidence, 2)} for each in route.matches
        }
        others = (skill for skill in route.offered if skill.name not in found and skill.name not in self.core)
        return [*found.values(), *map(self._shown, others)]

    def skill(self, name: str) -> Skill:
        """By the name that a search or the list gave, or by any name that it has in the catalogue."""
        if self._names.called_exactly(name):
            return self.skills[self._names.position(name)]
        if (skill := self._toolbox.get(name)) and self._caller.may_use(skill):
            return skill
        # A host's spelling is looked up among all skills, or a forbidden one's could lead to a look-alike.
        with suppress(SkillpickError):
            if name in self._catalogue and self._caller.may_use(spelt := self._catalogue[name]):
                return spelt
        hint = Names([skill for skill in self.skills if not skill.user_only]).suggestion(name)
        raise SkillpickError(f'there is no skill "{name:.300}".{hint or " Find one with search_skills."}')

    @cached_property
    def core(self) -> dict[str, Skill]:
        """With all that they depend on. One with the name of a tool of our own is left to the search."""
        skills = self._policy.offered()
        return {skill.name: skill for skill in skills if self._caller.may_use(skill) and skill.name not in OWN}

    @cached_property
    def _names(self) -> Names:
        return Names(self.skills)

    def _shown(self, skill: Skill) -> dict[str, Any]:
        tool = self._tool(skill)
        shown = {key: tool[key] for key in ("name", "description", "inputSchema", "annotations") if key in tool}
        origin = {"server": server} if (server := server_of(skill)) else {}
        return shown | origin | {"call_with": (READ if is_read_only(skill) else CALL).name}

    def _tool(self, skill: Skill) -> dict[str, Any]:
        tool: dict[str, Any] = self._toolbox.write([skill], "mcp")[0]
        # Our own skills answer with a whole result, of which their output is only the data.
        tool.pop("outputSchema", None)
        if is_instructions(skill):
            schema = {"type": "object", "properties": {"file": _FILE}}
            return tool | {"inputSchema": schema, "annotations": {"readOnlyHint": is_read_only(skill)}}
        if not hasattr(skill, MARK):
            return tool
        hints = getattr(skill, "annotations", {})
        ours = {"readOnlyHint": skill.read_only, "idempotentHint": skill.idempotent}
        overlaid = {hint: holds for hint, holds in ours.items() if holds != hints.get(hint, False)}
        theirs = {key: getattr(skill, key, None) for key in ("title", "icons")} | {"annotations": hints | overlaid}
        if (skill.output_schema or {}).get("type") == "object" and _compiles(skill.output_schema):
            theirs["outputSchema"] = skill.output_schema
        return {key: value for key, value in (tool | theirs).items() if value}


def _compiles(schema: Any) -> bool:
    """The TypeScript client compiles each output schema in a list, and loses the whole list if one fails."""
    try:
        jsonschema_rs.validator_for(schema, offline=True)
    except (ValueError, jsonschema_rs.ReferencingError):
        return False
    return True
