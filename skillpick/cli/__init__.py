"""The command line: one small module for each command."""

import io
import logging
import sys

import typer

from skillpick.cli import (
    compare,
    drift,
    evaluate,
    export,
    gate,
    history,
    index,
    init,
    label,
    lint,
    list_skills,
    mcp,
    publish,
    recorded,
    replay,
    rewrite,
    rollback,
    route,
    run,
    serve,
    snapshot,
    task,
    test,
)
from skillpick.errors import SkillpickError

app = typer.Typer(
    help="Offer an agent the few skills that a request needs, and measure how well that goes.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("init")(init.init)
app.command("route")(route.route)
app.command("list")(list_skills.list_skills)
app.command("index")(index.index)
app.command("export")(export.export)
app.command("lint")(lint.lint)
app.command("label")(label.label)
app.command("eval")(evaluate.evaluate)
app.command("gate")(gate.gate)
app.command("compare")(compare.compare)
app.command("rewrite")(rewrite.rewrite)
app.command("run")(run.run)
app.command("task")(task.task)
app.command("test")(test.test)
app.command("replay")(replay.replay)
app.command("drift")(drift.drift)
app.command("serve")(serve.serve)
app.command("mcp")(mcp.mcp)
app.command("snapshot")(snapshot.snapshot)
app.command("publish")(publish.publish)
app.command("history")(history.history)
app.command("rollback")(rollback.rollback)
app.command("recorded")(recorded.recorded)


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8-sig" if stream is sys.stdin else "utf-8", errors="replace")
    logging.basicConfig(format="warning: %(message)s")
    try:
        app(prog_name="skillpick")
    except SkillpickError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
