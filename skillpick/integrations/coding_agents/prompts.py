"""What a host sends its hook: the prompt, and the way to the conversation before it."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from skillpick.errors import SkillpickError
from skillpick.index.pieces import ends
from skillpick.integrations.coding_agents.hosts import HOSTS, HostName
from skillpick.skills.messages import Said, decoded, first_of, read_messages

LARGEST_INPUT = 16 * 2**20
LONGEST_PROMPT = 8000
"""Of a longer one, the two ends are read. That is where people say what they want done with a pasted text."""
_TRANSCRIPT_TAIL = 2 * 2**20
_TURNS = 6
_EVENTS = {host.hook.event for host in HOSTS.values() if host.hook}
_GEMINIS_NOTE = re.compile(r"<hook_context>.*?(?:</hook_context>|\Z)", re.DOTALL)


class Prompt(NamedTuple):
    text: str
    event: str
    host: HostName | None
    """None for a host that speaks Claude Code's protocol, but that we cannot tell."""
    cwd: Path
    history: list[dict[str, str]]


def read_prompt(sent: str, host: HostName | None) -> Prompt:
    fields = decoded(sent)
    if not isinstance(fields, dict) or not isinstance(fields.get("prompt"), str):
        raise SkillpickError('expected a JSON object with a "prompt" on standard input.')
    event = fields.get("hook_event_name", "UserPromptSubmit")
    # Cursor also runs the hooks that were set up for Claude Code.
    if event not in _EVENTS or "cursor_version" in fields:
        raise SkillpickError(f"the event {event} cannot add context to a prompt.")
    if not (text := _own_words(fields["prompt"])):
        raise SkillpickError("the prompt holds no words of the user's.")
    host = host or _sender(fields)
    # Claude Code's cwd follows its shell, but its skills stay those of the folder in which it started.
    folders = os.environ.get("CLAUDE_PROJECT_DIR") if host == "claude" else None, fields.get("cwd")
    cwd = next((each for each in folders if isinstance(each, str) and Path(each).is_dir()), ".")
    history = _history(Path(transcript)) if isinstance(transcript := fields.get("transcript_path"), str) else []
    if history[-1:] == [{"role": "user", "content": text}]:  # Some hosts have written it down already.
        history.pop()
    return Prompt(text, event, host, Path(cwd).absolute(), history)


def _sender(fields: dict[str, Any]) -> HostName | None:
    if fields.get("hook_event_name") == "BeforeAgent":
        return "gemini"
    return "codex" if "turn_id" in fields else "claude" if "CLAUDE_PROJECT_DIR" in os.environ else None


def _own_words(prompt: str) -> str:
    return _shortened(next(read_messages({"role": "user", "content": prompt}), Said("user")).text)


def _shortened(text: str) -> str:
    return ends(_GEMINIS_NOTE.sub("", text).strip(), LONGEST_PROMPT)


def _history(transcript: Path) -> list[dict[str, str]]:
    """The user's last prompts, each with the agent's last words on it."""
    turns: list[dict[str, str]] = []
    for said in _newest_first(transcript):
        is_earlier_in_an_answer = said.role == "assistant" and turns and turns[-1]["role"] == "assistant"
        if said.role in ("user", "assistant") and not is_earlier_in_an_answer and (text := _shortened(said.text)):
            turns.append({"role": said.role, "content": text})
            if len(turns) == _TURNS:
                break
    return turns[::-1]


def _newest_first(transcript: Path) -> Iterator[Said]:
    """No host promises a transcript's format, or that there is one, so whatever cannot be read is left out."""
    try:
        if not transcript.is_file():
            return
        with transcript.open("rb") as stream:
            stream.seek(max(transcript.stat().st_size - _TRANSCRIPT_TAIL, 0))
            lines = stream.read(_TRANSCRIPT_TAIL).splitlines()
    except (OSError, ValueError):
        return
    for line in reversed(lines):
        try:
            yield from reversed(list(_messages(json.loads(line))))
        except (ValueError, TypeError, AttributeError, RecursionError):
            continue


def _messages(line: dict[str, Any]) -> Iterator[Said]:
    match line:
        case {"type": "user" | "assistant", "message": message}:  # Claude Code
            if not first_of(line, "isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage"):
                yield from read_messages(message, line["type"])
        case {"type": "response_item", "payload": item}:  # Codex
            yield from read_messages(item)
        case {"type": "user" | "gemini", "content": content}:  # Gemini CLI
            role = "user" if line["type"] == "user" else "assistant"
            yield from read_messages({"role": role, "content": line.get("displayContent") or content})
