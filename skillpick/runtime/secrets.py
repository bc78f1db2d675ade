"""Values from the environment, which must not come back out."""

import json
import os
import re
from typing import Any
from urllib.parse import quote

from skillpick.runtime.result import Failed

MASK = "***"
SHORTEST = 6
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SOUNDS_SECRET = re.compile(r"(^|_)((API)?KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)$", re.IGNORECASE)


class Secrets:
    """Those that the settings name, and any variable with a name such as X_KEY, X_TOKEN or X_PASSWORD."""

    def __init__(self) -> None:
        self._forms: frozenset[str] = frozenset()
        self._pattern: re.Pattern[str] | None = None
        for name, value in os.environ.items():
            if _SOUNDS_SECRET.search(name):
                self.add(value)

    def add(self, secret: str) -> None:
        """A value shorter than SHORTEST is no secret, and masking it would garble every result."""
        secret = secret.strip()
        if len(secret) >= SHORTEST and secret not in self._forms:
            escaped = (quote(secret, safe="", errors="replace"), json.dumps(secret)[1:-1], repr(secret)[1:-1])
            self._forms |= {secret, *escaped}
            self._pattern = re.compile("|".join(map(re.escape, sorted(self._forms, key=len, reverse=True))))

    def note(self, template: str) -> None:
        """Adds the value of each ${NAME} in it."""
        for name in _VARIABLE.findall(template):
            self.add(os.environ.get(name, ""))

    def fill(self, template: str) -> str:
        """The text with each ${NAME} filled in."""
        for name in _VARIABLE.findall(template):
            if not os.environ.get(name):
                raise Failed("NOT_RUNNABLE", f"The environment variable {name} is not set.", "Set it, and start again.")
        self.note(template)
        return _VARIABLE.sub(lambda found: os.environ[found[1]].strip(), template)

    def masked_message(self, message: str, length: int) -> str:
        """At most this long, and without the start of a secret in a value that it quotes in part."""
        message = self.masked(message)
        *cut, last = (message if len(message) <= length else f"{message[: length - 1]}…").split("…")
        return "…".join([*map(self._without_start, cut), last])

    def _without_start(self, text: str) -> str:
        starts = (form[:length] for form in self._forms for length in range(1, min(len(form), len(text) + 1)))
        longest = max(filter(text.endswith, starts), key=len, default="")
        return text.removesuffix(longest) + MASK if len(longest) >= SHORTEST else text

    def masked(self, value: Any) -> Any:
        """A text, or any JSON value, without the secrets."""
        if self._pattern is None:
            return value
        if isinstance(value, str):
            return self._pattern.sub(MASK, value)
        if isinstance(value, int) and str(value) in self._forms:
            return MASK
        if isinstance(value, dict):
            return {self.masked(key): self.masked(each) for key, each in value.items()}
        return list(map(self.masked, value)) if isinstance(value, list) else value
