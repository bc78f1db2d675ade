"""The argument of the commands that measure: files of cases."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from skillpick.errors import SkillpickError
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
