"""skillpick init"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from skillpick.cli.options import Json
from skillpick.cli.output import print_json, print_rows
from skillpick.errors import SkillpickError
from skillpick.settings import SETTINGS_FILE
from skillpick.skills.sources import load_catalogue

_TEACH = (
    ("skillpick teach --chat-model NAME", "have a model write requests for every skill"),
    ("skillpick teach --prompt", "the same without an API key, by a coding agent or in a chat window"),
)
_EVAL = ("skillpick eval", "see what goes wrong")
_LINT = ("skillpick lint", "find weak descriptions and skills that overlap")
_LABEL = ("skillpick label requests.txt", "label real requests, one a line; aim for 200")
_GATE = ("skillpick gate", "exit 1 under the floors")


def init(
    sources: Annotated[list[Path] | None, Argument(metavar="SOURCE", help="Files or folders of skills.")] = None,
    more: Annotated[list[Path] | None, Option("-c", "--catalogue", metavar="SOURCE", help="The same.")] = None,
    json: Json = False,
) -> None:
    """Start a project here: skillpick.toml, cases and examples. Never overwrites."""
    from skillpick.improve.starter import (
        CASES_FILE,
        EXAMPLES_FILE,
        new_examples,
        present_cases,
        starter_cases,
        starter_settings,
    )
    from skillpick.skills.files.saving import check_new, create, save

    if not (given := [*(sources or ()), *(more or ())]):
        raise SkillpickError("name a file or folder of skills, as in: skillpick init skills/")
    check_new(SETTINGS_FILE, "Edit its sources, or run init in another folder.")
    catalogue = load_catalogue(given)
    present, examples = present_cases(), new_examples()
    files = {} if present else {CASES_FILE: starter_cases(catalogue)}
    files[SETTINGS_FILE] = starter_settings(given, present or CASES_FILE, examples)
    written = list(files)
    if not examples.exists():
        save(examples, "")
        written.append(examples)
    for file, text in files.items():
        create(file, text)

    if json:
        print_json({"skills": len(catalogue), "written": written, "next": "skillpick teach"})
        return
    print(f"Wrote {SETTINGS_FILE}. Skills: {len(catalogue):,}.")
    starter = f"Wrote {CASES_FILE}. Its rows only show the format: replace them with real requests."
    print(f"{present} was here already, and is used as it is." if present else starter)
    if examples in written:
        print(f"Wrote {examples}. It is empty until you teach.")
    if examples != EXAMPLES_FILE:
        print(f'{EXAMPLES_FILE} was here already. To learn from it too, add it to "examples" in {SETTINGS_FILE}.')
    print("\nNext:")
    steps = (*_TEACH, _EVAL, _LINT, *([] if present else [_LABEL]), _GATE)
    print_rows([("", *step) for step in steps])
