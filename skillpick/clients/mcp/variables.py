"""The variables in a server's entry."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_VARIABLE = re.compile(
    r"\$\{(?:env:)?(?P<braced>[^{}]+?)(?::-(?P<default>[^{}]*))?\}|\$(?P<bare>[A-Za-z]\w*|_\w+)", re.ASCII
)
# A word of its own, spelt as variables are: `Bearer $API_KEY`, but neither `pa$WORD` nor `$ecret99`.
_SURELY_A_VARIABLE = re.compile(r"(?<![^\s=:/])\$([A-Z]+|[A-Z][A-Z0-9]*_[A-Z0-9_]+)(?![^\s/:@&])")


class Variables:
    """Fills in one entry, and remembers what it could not fill in."""

    def __init__(self, folder: Path) -> None:
        self._known = _editors_variables(folder) | os.environ
        self.unset: list[str] = []
        self.used: list[str] = []
        """The values that it filled in from the environment."""

    def filled(self, value: Any, own: Mapping[str, str]) -> Any:
        """A text, or any JSON value. The entry's `own` variables beat the environment's."""

        def fill(found: re.Match[str]) -> str:
            name = found["braced"] or found["bare"]
            known = own.get(name, self._known.get(name))
            if known and known == os.environ.get(name):
                self.used.append(known)
            if found["default"] is not None:
                return known or found["default"]
            # Any other `$` may be part of a password, which must arrive whole and stay out of the log.
            if known is None and (found["braced"] or _SURELY_A_VARIABLE.match(found.string, found.start())):
                self.unset.append(name)
            return found[0] if known is None else known

        if isinstance(value, dict):
            return {key: self.filled(each, own) for key, each in value.items()}
        if isinstance(value, list):
            return [self.filled(each, own) for each in value]
        return _VARIABLE.sub(fill, value) if isinstance(value, str) else value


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
