"""skillpick test"""

from typing import Annotated

from typer import Argument, Exit, Option

from skillpick.cli.options import Json, with_catalogue_options
from skillpick.cli.output import one_line, print_json
from skillpick.errors import SkillpickError
from skillpick.settings import Settings
from skillpick.skills.sources import catalogue_of


@with_catalogue_options
def test(
    settings: Settings,
    names: Annotated[list[str] | None, Argument(metavar="NAME", help="The skills to test. The default is all.")] = None,
    timeout: Annotated[float, Option(metavar="SECONDS", min=0, help="For each skill's tests.")] = 300,
    json: Json = False,
) -> None:
    """Run the tests of each folder skill. Exit 1 if any are missing or fail."""
    from skillpick.runtime.backends.folder.testing import run_tests

    catalogue = catalogue_of(settings)
    tested = run_tests([catalogue[name] for name in dict.fromkeys(names)] if names else catalogue, timeout)
    if not tested:
        raise SkillpickError("there is nothing to test: no such skill is a folder with a skill.yaml and a core.py.")
    passed = all(each.passed for each in tested) and (catalogue.complete or bool(names))
    if json:
        print_json({"passed": passed, "skills": [each._asdict() for each in tested], "problems": catalogue.problems})
    else:
        for each in tested:
            print("ok  " if each.passed else "FAIL", one_line(str(each)))
            for line in each.output.splitlines():
                print("    ", "".join(filter(str.isprintable, line)))
        if not catalogue.complete and not names:
            print("FAIL", one_line(f"The catalogue is incomplete: {' '.join(catalogue.problems)}"))
    raise Exit(0 if passed else 1)
