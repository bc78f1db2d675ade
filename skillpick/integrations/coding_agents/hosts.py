"""The coding agents that we know, and the folders in which they keep their settings."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

HostName = Literal["claude", "codex", "gemini", "cursor"]


class Hook(NamedTuple):
    """The event that comes with each prompt, and whose answer the model gets to see."""

    event: str
    file: str
    timeout: int
    """Ten seconds, in the host's unit."""
    last_step: str


class Host(NamedTuple):
    name: HostName
    title: str
    hook: Hook | None

    @property
    def folder(self) -> Path:
        """The user's own."""
        match self.name:
            case "claude" | "codex":
                moved = os.environ.get("CLAUDE_CONFIG_DIR" if self.name == "claude" else "CODEX_HOME")
                return Path(moved).expanduser() if moved else home() / f".{self.name}"
            case "gemini":
                return Path(os.environ.get("GEMINI_CLI_HOME") or home()) / ".gemini"
        return home() / ".cursor"


_RESTART = "It runs from the next session on."
HOSTS: dict[HostName, Host] = {
    "claude": Host("claude", "Claude Code", Hook("UserPromptSubmit", "settings.json", 10, _RESTART)),
    "codex": Host("codex", "Codex", Hook("UserPromptSubmit", "hooks.json", 10, "Trust it with /hooks in Codex.")),
    "gemini": Host("gemini", "Gemini CLI", Hook("BeforeAgent", "settings.json", 10_000, _RESTART)),
    # Its beforeSubmitPrompt can only let a prompt through or block it.
    "cursor": Host("cursor", "Cursor", None),
}


def home() -> Path:
    return Path.home()
