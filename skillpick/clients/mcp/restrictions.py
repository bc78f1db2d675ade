"""The keys with which clients restrict a server. Each is honoured, or stops that server."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, Self

from skillpick.errors import SkillpickError

# Over keys in lower case and without "_" and "-". `tools` is Copilot's, `includeTools` and `excludeTools` are
# Gemini CLI's, `enabled_tools` and `disabled_tools` Codex's, and `allowedTools` and `disabledTools` Deep Agents'.
_ALLOWLIST = re.compile(r"(included?|enabled?|allow(ed)?)?tools")
_DENYLIST = re.compile(r"(excluded?|disabled?|(disallow|block)(ed)?|deny|denied)tools")
# Clients keep adding keys, so one that only sounds like a restriction counts as one.
_RESTRICTS = re.compile(
    r"sandbox|isolat|deny|denied|disallow|disable|block|exclude|blacklist|filter|permission|policy|restrict|readonly"
    r"|approval|confirm|guard|^environmentid$|^experimentalenvironment$"
)
_OFF: tuple[object, ...] = (False, {}, [], "auto", "approve", "never", "off", "local")
# These say what a server may do, so an empty one is the strictest.
_PERMITS = re.compile(r"tool|allow|include|whitelist|network|^roots$")
_HARMLESS = re.compile(r"^(always|auto)(allow|approve)|insecure|timeout|^supportsparallel")


@dataclass(frozen=True)
class ToolFilter:
    """A tool must be in every allowlist and in no denylist. Both hold names or glob patterns."""

    allowlists: tuple[tuple[str, ...], ...] = ()
    denied: tuple[str, ...] = ()

    @classmethod
    def of(cls, entry: Mapping[str, Any], denied: Iterable[str]) -> Self:
        """Refuses an entry that is restricted in any other way. `denied` is what its file denies to all servers."""
        allowlists, denylist = [], list(denied)
        for key, value in entry.items():
            plain = re.sub("[_-]", "", key.lower())
            if key == "tools" and _only_approves(value):
                continue
            if _ALLOWLIST.fullmatch(plain):
                # Gemini CLI also takes `name(...)`.
                allowlists.append(tuple(name.partition("(")[0] for name in _names(key, value)))
            elif _DENYLIST.fullmatch(plain):
                denylist += _names(key, value)
            elif key == "sandbox" and entry.get("sandboxEnabled") is False:
                continue
            elif _restricts(plain, value):
                raise SkillpickError(
                    f'skillpick cannot enforce its "{key:.60}". Leave this server with your client, '
                    "or remove the key to run it without that restriction."
                )
        return cls(tuple(allowlists), tuple(denylist))

    def admits(self, server: str, tool: Mapping[str, Any]) -> bool:
        name = tool["name"]
        as_clients_show_it = (name, f"{server}_{name}", f"{server}__{name}", f"mcp_{server}_{name}")
        if not _is_for_models(tool) or any(_matches(each, self.denied) for each in as_clients_show_it):
            return False
        return all(_matches(name, allowlist) for allowlist in self.allowlists)


def withheld(entry: Mapping[str, Any]) -> frozenset[str]:
    """Which of a server's prompts and resources its entry does not simply allow."""
    return frozenset(key for key in ("prompts", "resources") if entry.get(key, True) not in (True, "*", ["*"]))


def _only_approves(tools: object) -> bool:
    """Codex notes under "tools" each one that the user has approved for good."""
    approvals = ({"approval_mode": "approve"}, {"approval_mode": "auto"})
    return isinstance(tools, dict) and bool(tools) and all(each in approvals for each in tools.values())


def _restricts(key: str, value: object) -> bool:
    if _HARMLESS.search(key):
        return False
    if _RESTRICTS.search(key):
        return value not in _OFF
    return bool(_PERMITS.search(key)) and not (value is True and key.startswith(("allow", "include", "network")))


def is_switched_off(entry: Mapping[str, Any]) -> bool:
    switches = (entry.get(key) for key in ("enabled", "active", "isActive"))
    return bool(entry.get("disabled")) or any(switch in (False, "false") for switch in switches)


def is_left_out(server: str, file: Mapping[str, Any]) -> bool:
    """Whether a list of servers beside `mcpServers` leaves it out, as in Gemini CLI's settings."""
    allowed = _listed(file, "mcp.allowed", "allowMCPServers")
    excluded = _listed(file, "mcp.excluded", "excludeMCPServers", "disabledMcpServers")
    return server in excluded or (bool(allowed) and server not in allowed)


def denied_to_all(file: Mapping[str, Any]) -> list[str]:
    """The tools that Gemini CLI's settings exclude, whichever server has them."""
    return _listed(file, "tools.exclude", "excludeTools")


def _listed(file: Mapping[str, Any], *paths: str) -> list[str]:
    names = []
    for path in paths:
        value: Any = file
        for key in path.split("."):
            value = value.get(key) if isinstance(value, Mapping) else None
        names += _names(path, value or [])
    return names


def _names(key: str, value: object) -> list[str]:
    names = value.split(",") if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise SkillpickError(f'skillpick can enforce "{key:.60}" only as a list of names, such as ["search"].')
    return [name.strip() for name in names]


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


def _is_for_models(tool: Mapping[str, Any]) -> bool:
    """MCP Apps, and OpenAI's apps before them, can keep a tool for the app's own panel."""
    match tool.get("_meta"):
        case {"ui": {"visibility": list(audiences)}}:
            return "model" in audiences
        case {"openai/visibility": "private"}:
            return False
    return True
