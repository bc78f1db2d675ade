"""What the plain install leaves out, and the command that adds it."""

import json
import shlex
import sys
from importlib.metadata import distributions
from importlib.util import find_spec
from urllib.parse import unquote, urlsplit

from skillpick.errors import SkillpickError

_RUN_PURPOSES = {"uv": "A skill with a requirements.txt", "pytest": "Testing a skill's code", "dbos": "A task"}


class MissingExtra(SkillpickError):
    def __init__(self, module: str, extra: str = "run", purpose: str | None = None) -> None:
        self.problem = f'{purpose or _RUN_PURPOSES[module]} needs {module}, which comes with the "{extra}" extra.'
        self.fix = _how_to_install(extra)
        super().__init__(f"{self.problem} {self.fix}")


def require(module: str) -> None:
    if not find_spec(module):
        raise MissingExtra(module)


def _how_to_install(extra: str) -> str:
    """The command for this Python and for the folder, wheel or commit that skillpick came from. It is not on PyPI."""
    for installed in distributions(name="skillpick"):
        if origin := json.loads(installed.read_text("direct_url.json") or "{}"):
            url, vcs = origin["url"], origin.get("vcs_info")
            if vcs:  # Older versions of pip refuse such a URL without a host.
                url = f"{vcs['vcs']}+{url.replace('file:///', 'file://localhost/')}@{vcs['commit_id']}"
            target = [f"skillpick[{extra}] @ {url}"]
            if origin.get("dir_info", {}).get("editable"):
                target = ["--editable", f"{unquote(urlsplit(url).path)}[{extra}]"]
            pip = [sys.executable, "-m", "pip", "install"]
            if not find_spec("pip"):  # uv leaves it out of its environments.
                pip = ["uv", "pip", "install", "--python", sys.executable]
            return f"Install it with: {shlex.join([*pip, *target])}"
    return f'Install it in a clone of skillpick with: pip install ".[{extra}]"'
