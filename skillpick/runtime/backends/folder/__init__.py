"""Running a skill folder's core.py in a worker process."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from skillpick.runtime.backends.folder.environments import REQUIREMENTS, python_for
from skillpick.runtime.backends.folder.processes import WorkerPool, WorkerProcess
from skillpick.runtime.backends.folder.signatures import function_name, signature_mismatch
from skillpick.runtime.result import Failed
from skillpick.schema.dialects.portable import portable
from skillpick.skills.files.document import stamp
from skillpick.skills.skill import Skill


class FolderSkill:
    """An edit to its code or requirements.txt is checked, and takes effect, at the next call."""

    def __init__(self, skill: Skill, folder: Path, env: Mapping[str, str], workers: WorkerPool) -> None:
        self._skill, self._folder, self._env, self._workers = skill, folder, env, workers
        self._function = function_name(skill)
        self._watched = (folder / "core.py", folder / REQUIREMENTS)
        self._checked: object = None
        inputs = portable(skill.input_schema or {})["properties"]
        self._defaults = {name: each["default"] for name, each in inputs.items() if "default" in each}

    def call(self, arguments: dict[str, Any], seconds: float) -> Any:
        key = (self._folder, self._function, *map(stamp, self._watched), *self._env.items())
        if key != self._checked:
            if problem := signature_mismatch(self._skill):
                raise Failed("NOT_RUNNABLE", problem, "Make its code and its definition agree.")
            self._checked = key
        return self._workers.call(key, self._start, self._defaults | arguments, seconds)

    def _start(self) -> WorkerProcess:
        return WorkerProcess(python_for(self._folder), self._folder, self._function, self._env)
