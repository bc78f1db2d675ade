import re
import shlex
import subprocess
import tomllib
from pathlib import Path


def commands(page):
    """A command is a line, or several if it has a here-document."""
    script = "".join(re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    return re.findall(r".*<<END\n(?s:.*?)\nEND|.+", script)


def test_each_command_of_the_tutorial_ends_as_it_says(cli, workplace, tmp_path, monkeypatch):
    root = workplace.parent.parent
    (tmp_path / "examples").symlink_to(root / "examples")
    monkeypatch.chdir(tmp_path)

    shown = ""
    for command in commands(root / "docs" / "tutorial.md"):
        match shlex.split(command, comments=True):
            case ["skillpick", *arguments]:
                finished = cli(*arguments)
                assert finished.code == (1 if command.endswith("# fails") else 0), (command, finished)
                shown += finished.out
            case ["cd", folder]:
                monkeypatch.chdir(folder)
            case _:
                subprocess.run(["sh", "-ec", command], check=True)

    assert re.findall(r"^FAIL (\w+)", shown, re.MULTILINE) == ["accuracy", "recall_at_k", "accuracy"]
    assert re.findall(r"^(.+): accuracy went", shown, re.MULTILINE)[:2] == ["No evidence of a difference", "Better"]
    reached, shipped = (tomllib.loads((folder / "skillpick.toml").read_text("utf-8")) for folder in (Path(), workplace))
    assert reached == shipped
