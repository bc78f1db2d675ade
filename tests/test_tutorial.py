"""The tutorial's commands, with the workplace project in place of the public set and of the chat model."""

import json
import re
import shlex
import subprocess
from pathlib import Path

from skillpick.skills.sources import load_catalogue


def commands(page):
    """A command is a line, or several if it has a here-document."""
    script = "".join(re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    return re.findall(r".*<<END\n(?s:.*?)\nEND|.+", script)


def rows(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def test_each_command_of_the_tutorial_ends_as_it_says(cli, workplace, write, endpoint, tmp_path, monkeypatch):
    def build_the_set(folder, name):
        skills = [skill.model_dump(exclude_defaults=True) for skill in load_catalogue([workplace / "skills"])]
        write(f"{folder}/{name}/skills.jsonl", skills)
        for part, file in (("test", "cases.jsonl"), ("train10", "more_examples.jsonl")):
            write(f"{folder}/{name}/{part}.jsonl", [row | {"labelled_by": "person"} for row in rows(workplace / file)])

    def model(body):
        skills = json.loads(body["messages"][-1]["content"])
        if "requests" in skills:
            return "\n".join(json.dumps({"id": each["id"], "expected": None}) for each in skills["requests"])
        return "\n".join(json.dumps(answer(each)) for each in ([skills] if "id" in skills else skills["skills"]))

    def answer(skill):
        texts = [row["request"] for row in written if row["expected"] == ([skill["name"]] if "name" in skill else [])]
        return {key: skill.get(key) for key in ("id", "name")} | {
            "requests": [f"{text}, again" for text in texts] if "written_so_far" in skill else texts
        }

    written, endpoint.answer = rows(workplace / "examples.jsonl"), model
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    monkeypatch.setenv("OPENAI_API_KEY", "scripted")
    monkeypatch.chdir(tmp_path)

    shown = ""
    for command in commands(Path(__file__).parent.parent / "docs" / "tutorial.md"):
        match shlex.split(command, comments=True):
            case ["skillpick", *arguments]:
                finished = cli(*arguments)
                assert finished.code == (1 if command.endswith("# fails") else 0), (command, finished)
                shown += finished.out
            case ["python", "scripts/sets", folder, name]:
                build_the_set(folder, name)
            case ["cd", folder]:
                monkeypatch.chdir(folder)
            case _:
                subprocess.run(["sh", "-ec", command], check=True)

    assert "Descriptions to fix" in shown and "Better: accuracy went" in shown
    assert re.search(r"^FAIL wrong selects", shown, re.MULTILINE)
