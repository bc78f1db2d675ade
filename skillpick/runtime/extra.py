"""The `run` extra: uv builds the environments of folder skills, pytest tests them, and DBOS keeps tasks."""

import json
import shlex
import sys
from importlib.metadata import distributions
from importlib.util import find_spec
from urllib.parse import unquote, urlsplit

from skillpick.errors import SkillpickError

_PURPOSES = {"uv": "A skill with a requirements.txt", "pytest": "Testing a skill's code", "dbos": "A task"}


class MissingExtra(SkillpickError):
    def __init__(self, module: str) -> None:
        self.problem = f'{_PURPOSES[module]} needs {module}, which comes with the "run" extra.'
        self.fix = _how_to_install()
        super().__init__(f"{self.problem} {self.fix}")


def require(module: str) -> None:
    if not find_spec(module):
        raise MissingExtra(module)


def _how_to_install() -> str:
    """The command for this Python and for the folder, wheel or commit that skillpick came from. It is not on PyPI."""
    for installed in distributions(name="skillpick"):
        if origin := json.loads(installed.read_text("direct_url.json") or "{}"):
            url, vcs = origin["url"], origin.get("vcs_info")
            if vcs:  # Older versions of pip refuse such a URL without a host.
                url = f"{vcs['vcs']}+{url.replace('file:///', 'file://localhost/')}@{vcs['commit_id']}"
            target = [f"skillpick[run] @ {url}"]
            if origin.get("dir_info", {}).get("editable"):
                target = ["--editable", f"{unquote(urlsplit(url).path)}[run]"]
            pip = [sys.executable, "-m", "pip", "install"]
            if not find_spec("pip"):  # uv leaves it out of its environments.
                pip = ["uv", "pip", "install", "--python", sys.executable]
            return f"Install it with: {shlex.join([*pip, *target])}"
    return 'Install it in a clone of skillpick with: pip install ".[run]"'
