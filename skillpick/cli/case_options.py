"""The argument of the commands that measure: files of cases."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from skillpick.errors import SkillpickError
from skillpick.router.router import Router
from skillpick.settings import Settings
from skillpick.skills.case import Case, read_cases

CaseFiles = Annotated[
    list[Path] | None,
    Argument(metavar="CASES", help="Files of labelled requests. The default is `cases` in skillpick.toml."),
]
TaskFiles = Annotated[
    list[Path] | None, Option("--tasks", metavar="FILE", help="Task cases, to measure completion on. Repeatable.")
]


def cases_of(files: list[Path] | None, settings: Settings) -> list[Case]:
    if not files and not settings.cases:
        raise SkillpickError(
            'name a file of cases, or set cases = "cases.jsonl" in skillpick.toml. With -c, that file is read only '
            "if --settings names it."
        )
    cases: list[Case] = []
    for file in files or settings.cases:
        if not (held := read_cases(file)):
            raise SkillpickError(f"{file}: there are no cases in it. Add requests, each with its expected skill.")
        cases += held
    return cases


def protect_inputs(outputs: Iterable[Path | None], files: list[Path] | None, router: Router) -> None:
    """`eval --html cases.jsonl` is an easy slip, and would cost a file of labels."""
    settings = router.settings
    inputs = [*(files or ()), *settings.cases, *settings.examples, *settings.traffic, *settings.calibrate]
    inputs += [source.path for source in settings.sources]
    inputs += filter(None, {skill.origin.file for skill in router.catalogue})
    for file in filter(None, outputs):
        is_read = file.exists() and any(each.exists() and each.samefile(file) for each in inputs)
        if is_read or file.suffix.lower() in (".jsonl", ".yaml", ".yml", ".toml"):
            raise SkillpickError(f"{file}: this names cases, skills or settings. Give the report a file of its own.")
