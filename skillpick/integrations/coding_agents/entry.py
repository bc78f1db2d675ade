"""The hook's entry in a host's settings."""

import json
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.integrations.coding_agents.hosts import Hook, Host
from skillpick.skills.files.document import read_text
from skillpick.skills.files.json_text import json_value, without_comments
from skillpick.skills.files.saving import save

_OURS = re.compile(r"\bskillpick(\.exe)?['\"]? hook\b")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_PLAIN = re.compile(r"[^\s=]+(?:(?: -P)? -m skillpick)? hook[^|&;<>`\n]*")
_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)


def hook_command(*options: str) -> list[str]:
    """A host may have another PATH. -P keeps a `skillpick` folder in the project from being run in our place."""
    return [sys.executable, "-P", "-m", "skillpick", "hook", *options]


def settings_file(host: Host) -> Path:
    return host.folder / _hook(host).file


def entry(host: Host, options: Sequence[str]) -> dict[str, Any]:
    """The settings that hold nothing but our hook."""
    hook, command = _hook(host), shlex.join(hook_command("--host", host.name, *options))
    return {"hooks": {hook.event: [{"hooks": [{"type": "command", "command": command, "timeout": hook.timeout}]}]}}


def install(host: Host, options: Sequence[str]) -> None:
    """Adds the entry, or brings an earlier one up to date."""
    file, event = settings_file(host), _hook(host).event
    (group,) = entry(host, options)["hooks"][event]
    text = read_text(file) if file.exists() else ""
    by_hand = f"It is left as it is. Add the entry by hand: skillpick hook --show {host.name}"
    if without_comments(text) != text:
        raise SkillpickError(f"{file}: it has comments or trailing commas, which writing it would lose. {by_hand}")
    try:
        settings = json_value(text, file) if text.strip() else {}
        groups = settings.setdefault("hooks", {}).setdefault(event, [])
        ours = [each for held in groups for each in held.get("hooks", ()) if _OURS.search(each.get("command", ""))]
        if not ours:
            groups.append(group)
    except SkillpickError as error:
        raise SkillpickError(f"{error} {by_hand}") from None
    except (AttributeError, TypeError):
        raise SkillpickError(f'{file}: "hooks" is not in the form that {host.title} documents. {by_hand}') from None
    for each in ours:
        if not _is_only_ours(each["command"]):
            raise SkillpickError(f"{file}: a command of your own runs skillpick hook already. {by_hand}")
        each["command"] = group["hooks"][0]["command"]
    indent = found[1] if (found := _INDENT.search(text)) else 2
    save(file, json.dumps(settings, ensure_ascii=False, indent=indent) + "\n")


def _is_only_ours(command: str) -> bool:
    """Rather than part of a pipe or a script, or run with variables of its own."""
    return bool(_PLAIN.fullmatch(_QUOTED.sub("word", command)))


def _hook(host: Host) -> Hook:
    if not host.hook:
        raise SkillpickError(
            f"{host.title} has no hook that can add context to a prompt. Give it the same skills through "
            "skillpick mcp instead."
        )
    return host.hook
