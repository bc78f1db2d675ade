"""skillpick task"""

import signal
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal
from uuid import uuid4

from typer import Argument, Exit, Option

from skillpick.cli.chat_options import ChatKeyEnv, ChatModel, ChatUrl, chat_endpoint
from skillpick.cli.mcp import ServerFiles, with_servers
from skillpick.cli.options import Json, with_routing_options
from skillpick.cli.output import one_line, print_json
from skillpick.cli.store_options import Address, settings_optional
from skillpick.errors import SkillpickError
from skillpick.settings import Settings

if TYPE_CHECKING:
    from skillpick.runtime.tasks import TaskResult

Action = Literal["run", "done", "skip", "stop"]
_REPLIES = {
    "approval": "--do run, skip or stop",
    "input": "--args JSON, or --do skip or stop",
    "unknown_outcome": "--do done if it did, run if it did not, or skip or stop",
    "error": "--do run (with --args JSON to change them), skip or stop",
    "request": "TEXT, or --do stop",
}


@settings_optional
@with_routing_options
def task(
    settings: Settings,
    text: Annotated[str | None, Argument(help="A request for the chat model to plan, or a reply in words.")] = None,
    plan: Annotated[Path | None, Option(metavar="FILE", help="Run this plan, with no model.")] = None,
    key: Annotated[str | None, Option(metavar="TEXT", help="One key is one task: given again, it resumes.")] = None,
    resume: Annotated[str | None, Option(metavar="TASK", help="Finish this task, or show its result.")] = None,
    reply: Annotated[str | None, Option(metavar="QUESTION", help="Reply to this question of a task.")] = None,
    action: Annotated[Action | None, Option("--do", help="The reply. done: the step has happened.")] = None,
    arguments: Annotated[str | None, Option("--args", metavar="JSON", help="Reply with these arguments.")] = None,
    data: Annotated[str | None, Option(metavar="JSON", help="With --do done: what the step gave.")] = None,
    queue: Annotated[bool, Option("--queue", help="Leave it to a worker, and do not wait.")] = False,
    work: Annotated[bool, Option("--work", help="Be a worker: run queued tasks until stopped.")] = False,
    store: Address = None,
    chat_model: ChatModel = None,
    chat_url: ChatUrl = None,
    chat_key_env: ChatKeyEnv = None,
    servers: ServerFiles = None,
    json: Json = False,
) -> None:
    """Run several skills as one task, which survives a crash."""
    from skillpick.extras import require
    from skillpick.runtime.opening import open_runner
    from skillpick.runtime.tasks import Tasks
    from skillpick.runtime.tasks.planner import RunnerSkills

    require("dbos")
    if sum(map(bool, (reply or text, plan, resume, work))) != 1:
        raise SkillpickError("give one of a request, --plan, --resume, --reply and --work.")
    if bool(reply) != bool(action or arguments or data or (reply and text)) or (data and action != "done"):
        raise SkillpickError("a reply is --reply QUESTION with --do, --args or words. --data goes with --do done.")
    fields = {
        "text": text,
        "arguments": _parsed(arguments or "{}", "--args"),
        "data": _parsed(data or "null", "--data"),
    }
    typed = text or chat_model or chat_url or chat_key_env
    chat = chat_endpoint(settings, chat_model, chat_url, chat_key_env) if typed else settings.chat
    settings = with_servers(settings, servers).model_copy(update={"chat": chat, "store": store or settings.store})

    with open_runner(settings) as runner, Tasks(RunnerSkills(runner, settings), settings, worker=work) as tasks:
        if work:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            print(f"Working as {tasks.open().name}.", file=sys.stderr)
            with suppress(KeyboardInterrupt):
                while True:
                    signal.pause()
            return
        if resume:
            result = tasks.result(resume, wait=not queue)
        elif reply:
            result = tasks.reply(reply, action, queue=queue, **fields)
        else:
            used = uuid4().hex if key is None else key
            tell = partial(print, f"If this is cut off, run it again with --key {used}", file=sys.stderr)
            result = tasks.run(text, plan=plan, key=used, queue=queue, on_start=lambda: key or tell())
    _print(result, json)
    raise Exit(0 if result.status in ("success", "running") else 1)


def _parsed(text: str, option: str) -> Any:
    from skillpick.schema.values import parsed

    try:
        return parsed(text)
    except ValueError as error:
        raise SkillpickError(f"{option} is not JSON: {error}.") from None


def _print(result: "TaskResult", json: bool) -> None:
    if json:
        return print_json(result.to_dict())
    if result.data:
        print_json(result.data)
    notes = [
        f"error: {result.code}: {result.message.removesuffix('.')}. {result.suggestion}"
        if result.code
        else result.message
    ]
    if result.skipped:
        notes.insert(0, f"Skipped: {', '.join(result.skipped)}.")
    if result.question:
        reply = f"--reply {result.question.id} {_REPLIES[result.question.kind]}"
        notes.append(f"To go on, with the same sources and store: skillpick task {reply}")
    if result.status == "running":
        notes.append(f"For its result, with the same sources and store: skillpick task --resume {result.task}")
    return print(*map(one_line, notes), sep="\n", file=sys.stderr)
