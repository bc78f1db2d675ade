"""The variables in a server's entry."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from skillpick.errors import SkillpickError

_VARIABLE = re.compile(
    r"\$\{(?:env:)?(?P<braced>[^{}]+?)(?::-(?P<default>[^{}]*))?\}|\$(?P<bare>[A-Za-z]\w*|_\w+)", re.ASCII
)
_WORD_START = re.compile(r"""(?<![^\s=:/@,;"'])""")


class Variables:
    """Fills in one entry, and remembers what it could not fill in."""

    def __init__(self, folder: Path, *, literal: bool = False) -> None:
        """In a `literal` entry, a $ is only text."""
        self._literal = literal
        self._known = _editors_variables(folder) | os.environ
        self._unset: list[str] = []
        self._ambiguous: list[str] = []
        self.used: list[str] = []
        """The values that it filled in from the environment."""

    def filled(self, key: str, value: Any, own: Mapping[str, str]) -> Any:
        """The text, or any JSON value, under this key. The entry's `own` variables beat the environment's."""

        def fill(found: re.Match[str]) -> str:
            name = found["braced"] or found["bare"]
            known = own.get(name, self._known.get(name))
            if known and known == os.environ.get(name):
                self.used.append(known)
            if found["default"] is not None:
                return known or found["default"]
            if found["braced"] and known is None:
                self._unset.append(name)
            # `Bearer $SET` is a variable and `pa$unset` is text. `Bearer $UNSET` and `pa$SET` could be either.
            if found["bare"] and bool(_WORD_START.match(found.string, found.start())) == (known is None):
                self._ambiguous.append(key)
            return found[0] if known is None else known

        if isinstance(value, dict):
            return {name: self.filled(name, each, own) for name, each in value.items()}
        if isinstance(value, list):
            return [self.filled(key, each, own) for each in value]
        return _VARIABLE.sub(fill, value) if isinstance(value, str) and not self._literal else value

    def named(self, name: object, *, needed: bool = False) -> str | None:
        """The value of a variable that the entry gives by its name alone."""
        if value := os.environ.get(str(name)):
            self.used.append(value)
        elif needed:
            self._unset.append(str(name))
        return value or None

    def refuse_unfilled(self) -> None:
        """What follows a bare $ may be part of a password, so only its key is named."""
        if self._unset:
            raise SkillpickError(f"set {', '.join(dict.fromkeys(self._unset))} in the environment.")
        if self._ambiguous:
            raise SkillpickError(
                f'the $ in "{self._ambiguous[0]:.60}" could start a variable or be part of the text. If it starts a '
                'variable, write ${NAME} and set it. If not, move the text into a variable or an "envFile".'
            )


def workspace(folder: Path) -> Path:
    """The project that a servers' file in this folder belongs to."""
    folder = folder.resolve()
    return folder.parent if folder.name.startswith(".") else folder


def _editors_variables(folder: Path) -> dict[str, str]:
    """Those of VS Code and Cursor."""
    home, project = Path.home(), workspace(folder)
    variables = {"userHome": str(home), "pathSeparator": os.sep, "/": os.sep}
    # A user's own file, such as ~/.cursor/mcp.json, has no project, and must not hand a server the whole home folder.
    if not home.resolve().is_relative_to(project):
        variables |= {"workspaceFolder": str(project), "workspaceFolderBasename": project.name}
    return variables
