import os
import re
import subprocess
import sysconfig
import tomllib


def test_each_command_of_the_tutorial_ends_as_it_says(workplace, tmp_path):
    root = workplace.parent.parent
    (tmp_path / "examples").symlink_to(root / "examples")
    commands = "".join(re.findall(r"```sh\n(.*?)```", (root / "docs" / "tutorial.md").read_text("utf-8"), re.DOTALL))
    script = commands.replace("# fails", "&& exit 99 || test $? = 1")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])

    finished = subprocess.run(
        ["sh", "-exc", script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, encoding="utf-8"
    )

    assert finished.returncode == 0, finished.stderr + finished.stdout[-2000:]
    assert re.findall(r"^(Passed|Failed)", finished.stdout, re.MULTILINE) == ["Failed", "Failed", "Passed"]
    assert re.findall(r"^FAIL (\w+)", finished.stdout, re.MULTILINE) == ["accuracy", "recall_at_k", "accuracy"]
    reached, shipped = (
        (folder / "skillpick.toml").read_text("utf-8") for folder in (tmp_path / "my-router", workplace)
    )
    assert tomllib.loads(reached) == tomllib.loads(shipped)
