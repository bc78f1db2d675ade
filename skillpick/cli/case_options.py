"""The argument of the commands that measure: files of cases."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from skillpick.errors import SkillpickError
from skillpick.settings import Settings
from skillpick.skills.case import Case, read_cases, without_starters
from skillpick.skills.folder import is_folder
from skillpick.skills.sources import catalogue_of

CaseFiles = Annotated[
    list[Path] | None,
    Argument(
        metavar="CASES", help="Files of cases, or folders with trigger tests. Default: `cases` in skillpick.toml."
    ),
]
TaskFiles = Annotated[
    list[Path] | None, Option("--tasks", metavar="FILE", help="Task cases, to measure completion on. Repeatable.")
]
SelfTest = Annotated[
    bool,
    Option("--self-test", help="Test the descriptions on the examples that a model wrote. The default with no cases."),
]


def cases_of(files: list[Path] | None, settings: Settings) -> list[Case]:
    others, cases = _trigger_tests(files or list(settings.cases), settings)
    if not (others or cases):
        raise SkillpickError(
            'name a file of cases, or set cases = "cases.jsonl" in skillpick.toml. With -c, that file is read only '
            "if --settings names it. The skills have no trigger tests either; skillpick teach writes requests for eval."
        )
    for file in others:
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
    others, tests = ([], []) if self_test else _trigger_tests(files or list(settings.cases), settings)
    held = {file: without_starters(read_cases(file)) for file in others}
    real = {file: cases for file, cases in held.items() if cases}
    taught = [file for file, cases in real.items() if are_among(cases, written)]
    if not taught:
        return (cases_of(files, settings), False) if real or tests else (written, True)
    if len(taught) < len(real) or tests:
        raise SkillpickError(
            f"{taught[0]}: the router learns from these requests, so they cannot be measured along with other cases. "
            "Leave the file out, or name it alone for a self-test."
        )
    return [case for cases in real.values() for case in cases], True


def _trigger_tests(given: list[Path], settings: Settings) -> tuple[list[Path], list[Case]]:
    """The files of ordinary cases, and the trigger tests among the rest. With nothing given, those of the skills."""
    from skillpick.skills.triggers import holds_trigger_tests, read_trigger_tests, trigger_files

    named = list(filter(holds_trigger_tests, given))
    folders = list(filter(is_folder, given or (source.path for source in settings.sources)))
    found = {file.resolve(): file for folder in folders for file in trigger_files(folder)}
    if given and folders and not found:
        raise SkillpickError(f"{folders[0]}: there are no trigger tests in this folder. Name a file of cases.")
    others = [path for path in given if path not in named and path not in folders]
    if not (named or found):
        return others, []
    logging.disable(logging.WARNING)  # The router reads the catalogue again, and warns then.
    try:
        catalogue = catalogue_of(settings)
    finally:
        logging.disable(logging.NOTSET)
    return others, read_trigger_tests([*named, *found.values()], catalogue, named)
