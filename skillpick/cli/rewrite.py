"""skillpick rewrite"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from skillpick.cli.case_options import cases_of
from skillpick.cli.chat_options import ChatKeyEnv, ChatModel, ChatUrl, chat_endpoint
from skillpick.cli.options import Json, with_routing_options
from skillpick.cli.output import one_line, print_json
from skillpick.errors import SkillpickError
from skillpick.router.router import Router
from skillpick.settings import Settings
from skillpick.skills.case import read_cases

if TYPE_CHECKING:
    from skillpick.improve.rewrite.trials import Trial


@with_routing_options
def rewrite(
    settings: Settings,
    files: Annotated[list[Path], Argument(metavar="CASES", help="Labelled requests that the gate does not use.")],
    out: Annotated[Path, Option(metavar="FILE", help="The overlay to create.")] = Path("overlay.proposed.yaml"),
    skills: Annotated[int, Option(metavar="N", min=1, help="How many of the worst skills to try.")] = 10,
    chat_model: ChatModel = None,
    chat_url: ChatUrl = None,
    chat_key_env: ChatKeyEnv = None,
    json: Json = False,
) -> None:
    """Have a chat model reword the worst skills. Only what wins on cases that it never saw is kept."""
    from skillpick.clients.chat import ChatClient
    from skillpick.improve.rewrite.overlay import Draft
    from skillpick.improve.rewrite.trials import Rewriting
    from skillpick.skills.files.saving import check_new, create

    check_new(out, "Move it away, or name another file with --out.")
    chat = ChatClient(chat_endpoint(settings, chat_model, chat_url, chat_key_env))
    cases, router = cases_of(files, settings), Router.from_settings(settings)
    tests = [case for file in settings.cases if file.exists() for case in read_cases(file)]
    draft, rewriting = Draft(router.catalogue, settings.overlay), Rewriting(router, cases, chat, tests)

    trials = []
    for trial in rewriting.trials(skills):
        trials.append(trial)
        if not json:
            _print(trial)
    if trials and all(trial.error for trial in trials):
        raise SkillpickError(trials[-1].error)
    if kept := [trial for trial in trials if trial.kept]:
        create(out, draft.text(kept, chat.endpoint.model))

    report = rewriting.to_dict()
    if json:
        print_json(report | {"overlay": out if kept else None, "proposals": [trial.to_dict() for trial in trials]})
    elif kept:
        print(
            f"\nOn the {report['held_out']:,} held-out cases, accuracy went from {report['before']:.1%} to "
            f"{report['after']:.1%}. They chose the winners, so expect somewhat less on new ones.\n"
            f"Read {out}: a model wrote it, and may claim what a skill cannot do. Then, on other cases:\n"
            f"  skillpick compare CASES --against-overlay {out}"
        )
    else:
        why = (
            f"No proposal won on the {report['held_out']:,} held-out cases" if trials else "No case to learn from fails"
        )
        print(f"{why}, so nothing was written.")


def _print(trial: "Trial") -> None:
    robbed = ", ".join(f"{count} from {name}" for name, count in trial.robbed.items())
    outcome = f"fixed {trial.moved.fixed}, broke {trial.moved.broken}" + (f" (took {robbed})" if robbed else "")
    if not trial.proposal.variants():
        outcome = trial.error or "the proposal had nothing new but copies of cases"
    print("kept   " if trial.kept else "dropped", one_line(f"{trial.skill.name}: {outcome}"), flush=True)
