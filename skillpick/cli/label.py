"""skillpick label"""

import sys
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, getchar, style

from skillpick.cli.options import with_routing_options
from skillpick.cli.output import one_line, print_rows
from skillpick.errors import SkillpickError
from skillpick.router.router import Router
from skillpick.settings import Settings
from skillpick.skills.case import read_cases, read_traffic
from skillpick.skills.skill import Skill

if TYPE_CHECKING:
    from skillpick.improve.label.session import Session

_KEYS = "n no skill fits   / search   s skip   u undo   q quit"
_LONGEST_SHOWN = 1500
_QUICKEST_READER = 0.2
"""Seconds. A key that comes sooner is held down, pasted or scripted."""


@with_routing_options
def label(
    settings: Settings,
    requests: Annotated[
        Path, Argument(metavar="REQUESTS", help="A text file with one request a line, or a case file.")
    ],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The case file to add to (default: the settings', or cases.jsonl).")
    ] = None,
    random: Annotated[bool, Option("--random", help="Ask in random order, as is done for test cases.")] = False,
) -> None:
    """Label requests with one key each. Run it again to resume."""
    from skillpick.improve.label.guesses import Guesses
    from skillpick.improve.label.labels import Labels
    from skillpick.improve.label.order import questions
    from skillpick.improve.label.session import Session
    from skillpick.improve.starter import CASES_FILE

    # The most informative requests are the hardest, and would make a skewed test.
    is_sample = random or not out or any(out.resolve() == file.resolve() for file in settings.cases)
    guesses = Guesses(settings.examples if is_sample else ())
    labels = Labels(out or next(iter(settings.cases), CASES_FILE), guesses.withdraw)
    if not (texts := read_traffic(requests)):
        raise SkillpickError(f"{requests}: there are no requests in it. Write one a line.")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise SkillpickError(
            "label needs a terminal, because its labels count as a person's. "
            f'A program should write to {labels.file} itself, with "labelled_by": "model".'
        )
    labels.check_writable()
    router = Router.from_settings(settings)
    others = [file for file in settings.cases if file.exists() and not file.samefile(requests)]
    tests = [case.request for file in others for case in read_cases(file)]
    earlier = [case.request for case in labels.earlier]
    session = Session(router, questions(router, texts, earlier, tests, guesses, random=is_sample), labels)
    if not session.questions:
        print(f"Every request in {requests} has a label already.")
        return
    with suppress(KeyboardInterrupt, EOFError):
        while _ask(session):
            pass
    print(f"\nAdded {len(labels):,} to {labels.file}. Waiting: {len(session.questions) - len(labels):,}.")


def _ask(session: "Session") -> bool:
    """One question, until it is answered. False when the person is done."""
    if not (question := session.question):
        print("\nThat was the last one. u undo   any other key ends")
        if again := getchar() == "u":
            session.undo()
        return again

    request = one_line(question.request)
    shown = request if len(request) <= _LONGEST_SHOWN else f"{request[:_LONGEST_SHOWN]}…"
    print(f"\n[{session.position + 1:,}/{len(session.questions):,}] {style(shown, bold=True)}")
    choices = _offer([match.skill for match in question.matches])
    while True:
        asked = monotonic()
        match key := getchar().lower():
            case "q" | "":
                return False
            case "s":
                session.skip()
                return True
            case "u" if session.position:
                session.undo()
                print("-> back one; that answer is gone")
                return True
            case "/":
                words = input("search: ").strip()
                choices = _offer(session.search(words) if words else [match.skill for match in question.matches])
            case _ if key not in choices:
                print(f"Press a number, or: {_KEYS}")
            case _ if monotonic() - asked < _QUICKEST_READER:
                print("That was too quick to have been read. Press it again.")
            case _:
                session.label(skill := choices[key])
                print(f"-> {one_line(skill.name) if skill else 'no skill fits'}")
                return True


def _offer(skills: list[Skill]) -> dict[str, Skill | None]:
    """Without the router's confidence, which would sway the answer."""
    numbered = {str(number): skill for number, skill in enumerate(skills, 1)}
    print_rows([(number, skill.name, skill.description) for number, skill in numbered.items()])
    print(style(_KEYS, dim=True), flush=True)
    return {**numbered, "n": None}
