"""Every command, under its heading."""

import typer

from skillpick.cli import (
    compare,
    drift,
    evaluate,
    export,
    gate,
    history,
    hook,
    import_logs,
    index,
    init,
    label,
    lint,
    list_skills,
    login,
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
    teach,
    test,
    tune,
    undo,
)
from skillpick.cli.help import Sections, overview
from skillpick.cli.options import Command

app = typer.Typer(
    cls=Sections,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback()(overview)

_SECTIONS: dict[str, dict[str, Command]] = {
    "Route": {
        "init": init.init,
        "route": route.route,
        "list": list_skills.list_skills,
        "export": export.export,
        "index": index.index,
        "serve": serve.serve,
        "hook": hook.hook,
        "mcp": mcp.mcp,
        "snapshot": snapshot.snapshot,
        "login": login.login,
        "logout": login.logout,
    },
    "Measure": {"eval": evaluate.evaluate, "compare": compare.compare, "gate": gate.gate},
    "Improve": {
        "teach": teach.teach,
        "import": import_logs.import_logs,
        "lint": lint.lint,
        "label": label.label,
        "rewrite": rewrite.rewrite,
        "tune": tune.tune,
    },
    "Run": {"run": run.run, "task": task.task, "test": test.test, "replay": replay.replay, "drift": drift.drift},
    "Store": {
        "publish": publish.publish,
        "history": history.history,
        "undo": undo.undo,
        "rollback": rollback.rollback,
        "recorded": recorded.recorded,
    },
}
for heading, commands in _SECTIONS.items():
    for name, command in commands.items():
        app.command(name, rich_help_panel=heading)(command)
