import re
from importlib.metadata import version

from skillpick.cli.commands import app


def test_the_overview_gives_every_command_a_whole_sentence(cli):
    shown = cli("--help").out
    for command in app.registered_commands:
        assert re.search(rf"^  {command.name} +[A-Z]", shown, re.MULTILINE)
    assert "..." not in shown.partition("\n")[2]


def test_the_version(cli):
    assert cli("--version").out == f"skillpick {version('skillpick')}\n"
