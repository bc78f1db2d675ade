"""skillpick teach"""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from skillpick.cli.chat_options import ChatKeyEnv, ChatModel, ChatUrl, chat_endpoint
from skillpick.cli.options import Json, with_catalogue_options
from skillpick.cli.output import print_json
from skillpick.errors import SkillpickError
from skillpick.settings import Endpoint, Settings
from skillpick.skills.case import read_traffic
from skillpick.skills.files.document import read_text

if TYPE_CHECKING:
    from skillpick.improve.teach.prompts import Batch
    from skillpick.improve.teach.rounds import Rounds
    from skillpick.improve.teach.teaching import Teaching

log = logging.getLogger("skillpick")

_TIMEOUT = 300
"""Seconds, unless [chat] sets its own. A batch is a long answer."""


def _print_skill(wanted: bool) -> None:
    from skillpick.improve.teach.handouts import agent_skill

    if wanted:
        print(agent_skill(), end="")
        raise Exit


@with_catalogue_options
def teach(
    settings: Settings,
    more_answers: Annotated[list[Path] | None, Argument(hidden=True, metavar="")] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The examples file to keep up to date (default: examples.jsonl).")
    ] = None,
    language: Annotated[
        list[str] | None, Option(metavar="NAME", help="Write in this language (default: the skills'). Repeatable.")
    ] = None,
    per_skill: Annotated[
        int | None, Option(metavar="N", min=4, max=100, help="Requests a skill and language (default: 8 to 30).")
    ] = None,
    traffic: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Real requests. The model labels the unsure ones. Repeatable.")
    ] = None,
    labels: Annotated[int, Option(metavar="N", min=1, max=5000, help="The most of them to label.")] = 500,
    prompt: Annotated[bool, Option("--prompt", help="Print the work, for an agent or a chat window.")] = False,
    folder: Annotated[Path | None, Option(metavar="DIR", help="With --prompt: write a file for each batch.")] = None,
    answers: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Take in replies: files, a folder, or - for standard input.")
    ] = None,
    batches: Annotated[int | None, Option(metavar="N", min=1, help="Print or send only the next N batches.")] = None,
    batch_size: Annotated[int, Option(metavar="N", min=1, help="Requests that one reply is to hold.")] = 240,
    parallel: Annotated[int, Option(metavar="N", min=1, max=64, help="Calls at once.")] = 4,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say how many calls it would make.")] = False,
    skill: Annotated[
        bool, Option("--skill", callback=_print_skill, is_eager=True, help="Print a SKILL.md for a coding agent.")
    ] = False,
    chat_model: ChatModel = None,
    chat_url: ChatUrl = None,
    chat_key_env: ChatKeyEnv = None,
    json: Json = False,
) -> None:
    """Have a chat model write example requests for every skill. Run it again to resume, or after an edit."""
    from skillpick.improve.starter import usual_examples
    from skillpick.improve.teach.rounds import Rounds
    from skillpick.improve.teach.teaching import Teaching
    from skillpick.improve.teach.wording import forecast, report, summary

    if more_answers and not answers:
        raise SkillpickError(f"{more_answers[0]}: say what this is: -c for skills, --answers, --traffic or --out.")
    if folder and not prompt:
        raise SkillpickError("--folder is where --prompt writes. Add --prompt, or read replies with --answers DIR.")
    if dry_run and (prompt or answers):
        raise SkillpickError("--dry-run counts the calls to a model. Leave it out with --prompt and --answers.")
    is_called = not (prompt or answers or dry_run)
    endpoint = _endpoint(settings, chat_model, chat_url, chat_key_env) if is_called else None

    requests = [request for file in traffic or () for request in read_traffic(file)]
    if traffic and not requests:
        raise SkillpickError(f"{traffic[0]}: there are no requests in it. Write one a line.")
    languages = list(dict.fromkeys(name.strip() for each in language or () for name in each.split(",") if name.strip()))
    teaching = Teaching(settings, out or usual_examples(settings.examples), languages, requests)
    rounds = Rounds(teaching, per_skill, batch_size, labels)

    if dry_run:
        certain, further = rounds.calls()
        print_json({"calls": certain, "further_calls": further}) if json else print(forecast(rounds))
        return
    if endpoint:
        _call(rounds, endpoint, parallel, batches)
    else:
        _take(teaching, [*(answers or ()), *(more_answers or ())])
    waiting = rounds.waiting()

    shown = _hand_out(waiting[:batches], folder, json) if prompt else {}
    if json:
        print_json(report(teaching, waiting) | shown)
    else:
        step = _next_step(bool(endpoint), prompt, folder) if waiting else _last_step(teaching.out, settings)
        print(*summary(teaching, waiting), step, sep="\n", file=sys.stderr if prompt and not folder else None)
    if endpoint and waiting and (not batches or teaching.tally["calls_failed"]):
        raise Exit(1)


def _endpoint(settings: Settings, model: str | None, url: str | None, key_env: str | None) -> Endpoint:
    if not (model or settings.chat):
        raise SkillpickError(
            "name a chat model: pass --chat-model, or set model under [chat] in skillpick.toml. "
            "Without an API key, run skillpick teach --prompt and let a coding agent or a chat window answer."
        )
    endpoint = chat_endpoint(settings, model, url, key_env)
    has_timeout = settings.chat and "timeout" in settings.chat.model_fields_set
    return endpoint if has_timeout else endpoint.model_copy(update={"timeout": _TIMEOUT})


def _call(rounds: "Rounds", endpoint: Endpoint, parallel: int, most: int | None) -> None:
    from skillpick.clients.chat import ChatClient
    from skillpick.improve.teach.calls import Calls
    from skillpick.improve.teach.wording import forecast

    def progress(done: int, total: int) -> None:
        end = "\r" if sys.stderr.isatty() and done < total else "\n"
        print(f"{done:,} of {total:,} calls done.", end=end, file=sys.stderr, flush=True)

    chat = ChatClient(endpoint, retries=4)
    print(forecast(rounds), file=sys.stderr)
    Calls(rounds, chat, parallel, progress).make(most)


def _take(teaching: "Teaching", paths: list[Path]) -> None:
    from skillpick.improve.teach.intake import take
    from skillpick.improve.teach.replies import answers_in, reply_files

    answers = []
    for file in (file for path in paths for file in reply_files(path)):
        try:
            reply = sys.stdin.read() if str(file) == "-" else read_text(file)
        except SkillpickError as error:
            if file in paths:
                raise
            log.warning("Passed over %s", error)  # One stray file in a folder does not hold up the replies.
            continue
        if not (found := list(answers_in(reply))):
            log.warning("%s: there is no answer in it.", file)
        answers += found
    take(teaching, answers)


def _hand_out(batches: list["Batch"], folder: Path | None, json: bool) -> dict[str, object]:
    from skillpick.improve.teach.handouts import hand_out

    if folder:
        return {"files": hand_out(batches, folder)}
    if not json:
        for number, batch in enumerate(batches, 1):
            print(f"===== Batch {number} of {len(batches)} =====\n\n{batch.text}")
    return {"prompts": [batch.text for batch in batches]}


def _next_step(called: bool, prompt: bool, folder: Path | None) -> str:
    if called:
        return "Run the same command again to go on."
    if not prompt:
        return "Next: the same command with --prompt, for the batches that are left."
    if folder:
        return (
            f"Next: have a model answer each *.prompt.txt in {folder}, and save its reply there as a file of its own.\n"
            f"Then run the same command with --answers {folder}."
        )
    return "Next: have a model answer each batch, save the replies, and run the same command with --answers FILE."


def _last_step(out: Path, settings: Settings) -> str:
    if any(out.resolve() == file.resolve() for file in settings.examples):
        return "Next: skillpick eval"
    return f'The router does not learn from it yet: pass --examples {out}, or list it under "examples" in the settings.'
