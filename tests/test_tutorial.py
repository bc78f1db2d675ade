import os
import re
import subprocess
import sysconfig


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
    assert re.findall(r"^(Passed|Failed)", finished.stdout, re.MULTILINE) == 4 * ["Failed"] + 2 * ["Passed"]
    assert len(re.findall(r"^FAIL recall_at_k", finished.stdout, re.MULTILINE)) == 2
    assert "FAIL The router was fitted on" in finished.stdout
