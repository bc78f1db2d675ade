"""The argument of the commands that measure: files of cases."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from skillpick.errors import SkillpickError
from skillpick.settings import Settings
from skillpick.skills.case import Case, read_cases, without_starters

CaseFiles = Annotated[
    list[Path] | None,
    Argument(metavar="CASES", help="Files of labelled requests. The default is `cases` in skillpick.toml."),
]
TaskFiles = Annotated[
    list[Path] | None, Option("--tasks", metavar="FILE", help="Task cases, to measure completion on. Repeatable.")
]
SelfTest = Annotated[
    bool,
    Option("--self-test", help="Test the descriptions on the examples that a model wrote. The default with no cases."),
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
    return without_starters(cases) or cases  # So that a new project can try `eval`. The gate never counts them.


def cases_or_written(files: list[Path] | None, settings: Settings, self_test: bool) -> tuple[list[Case], bool]:
    """What to measure on, and whether that makes a self-test."""
    from skillpick.eval.self_test import are_among, written_requests

    written = written_requests(files if self_test and files else settings.examples)
    if self_test and not written:
        raise SkillpickError(
            'a self-test needs examples with "labelled_by": "model". Write them with skillpick teach, and name the '
            "file with --examples or in skillpick.toml."
        )
    if not written:
        return cases_of(files, settings), False
    held = {} if self_test else {file: without_starters(read_cases(file)) for file in files or settings.cases}
    real = {file: cases for file, cases in held.items() if cases}
    taught = [file for file, cases in real.items() if are_among(cases, written)]
    if not taught:
        return (cases_of(files, settings), False) if real else (written, True)
    if len(taught) < len(real):
        raise SkillpickError(
            f"{taught[0]}: the router learns from these requests, so they cannot be measured along with other cases. "
            "Leave the file out, or name it alone for a self-test."
        )
    return [case for cases in real.values() for case in cases], True
