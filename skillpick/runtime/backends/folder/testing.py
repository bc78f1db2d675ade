"""Running the tests that come with folder skills."""

import os
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple
from xml.etree import ElementTree

from skillpick.extras import require
from skillpick.index.encoders.fast import CORES
from skillpick.runtime.backends.folder.environments import needs_uv, python_for
from skillpick.runtime.backends.folder.processes import start, stop
from skillpick.runtime.backends.folder.signatures import signature_mismatch
from skillpick.runtime.result import Failed
from skillpick.runtime.secrets import Secrets
from skillpick.skills.code import Folder
from skillpick.skills.skill import Skill

MOST_SECONDS = 300
_OUTPUT_KEPT = 8000


class TestReport(NamedTuple):
    skill: str
    version: str | None
    passed: bool
    message: str
    output: str = ""
    """The end of what pytest printed, if the tests failed."""

    def __str__(self) -> str:
        return f"{self.skill}{f' {self.version}' if self.version else ''}: {self.message}"


def run_tests(skills: Iterable[Skill], seconds: float = MOST_SECONDS) -> list[TestReport]:
    """Tests every version of each folder skill, in a process of its own that gets none of our secrets."""
    found = [
        (skill.name, each, each.origin.code.path)
        for skill in skills
        for each in skill.versions
        if isinstance(each.origin.code, Folder)
    ]
    for _, skill, _ in found:
        require("uv" if needs_uv(skill) else "pytest")  # uv installs pytest beside the requirements.
    secrets = Secrets()

    def one(name: str, skill: Skill, folder: Path) -> TestReport:
        passed, *texts = _test_folder(skill, folder, seconds)
        return TestReport(name, skill.version, passed, *map(secrets.masked, texts))

    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(lambda each: one(*each), found))


def _test_folder(skill: Skill, folder: Path, seconds: float) -> tuple[bool, str, str]:
    if problem := signature_mismatch(skill):
        return False, problem, ""
    missing = f"its tests are missing. Add a test_*.py to {Path(skill.origin.file or '').with_name('tests')}."
    if not any((folder / "tests").rglob("*.py")):
        return False, missing, ""
    with TemporaryDirectory() as scratch, Path(scratch, "output").open("w+b") as output:
        try:
            status = _pytest(folder, report := Path(scratch, "report.xml"), output, seconds)
        except Failed as failed:
            return False, failed.failure.message, ""
        output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_KEPT))
        printed = output.read().decode(errors="replace")
        if status is None:
            return False, f"its tests did not finish within {seconds:g} s.", printed
        if not report.exists():
            return False, "its tests crashed.", printed
        cases = list(ElementTree.parse(report).iter("testcase"))
    if failing := [case.get("name", "") for case in cases if {"failure", "error"} & {each.tag for each in case}]:
        return False, f"its tests fail: {', '.join(failing):.300}.", printed
    if not (passing := sum(case.find("skipped") is None for case in cases)):
        return False, "every test was skipped." if cases else missing, ""
    if status:
        return False, f"pytest ended with status {status}.", printed
    return True, f"{passing} {'test passes' if passing == 1 else 'tests pass'}.", ""


def _pytest(folder: Path, report: Path, output: IO[bytes], seconds: float) -> int | None:
    """Its exit status, or None on a timeout. It ignores our plugins, and the settings of any enclosing project."""
    python = python_for(folder, "pytest")
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} if python == Path(sys.executable) else {}
    options = ["-q", "--tb=short", "-pno:cacheprovider", f"-c{os.devnull}", "--rootdir=.", "--confcutdir=."]
    command: list[str | Path] = [python, "-m", "pytest", *options, f"--junitxml={report}", "tests"]
    process = start(command, env, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        stop(process)
