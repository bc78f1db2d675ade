import asyncio
import fcntl
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from skillpick import SkillRegistry

PID = "import os\ndef pid(): return os.getpid()"
# The lock is free again only when the skill and its child have both ended.
HANG = """
import fcntl, os, signal, subprocess
def hang():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    fcntl.flock(lock := os.open("held", os.O_CREAT | os.O_RDWR), fcntl.LOCK_EX)
    subprocess.Popen(["sleep", "120"], pass_fds=[lock])
    if os.path.exists("started"):
        open("started", "w").close()
    while True: pass
"""


def wait_until_ended():
    with Path("held").open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)


def test_a_hung_skill_is_stopped_with_its_children(runner, folder):
    skills = runner(folder("hang", HANG), folder("pid", PID), skills={"hang": {"timeout": 1.5}})
    warm = skills.run("pid").data
    assert skills.run("hang").message == "The skill did not finish within 1.5 s."
    wait_until_ended()
    assert skills.run("pid").data == warm != os.getpid()


def test_a_hung_skill_ends_with_a_program_that_is_killed(folder):
    os.mkfifo("started")
    program = f"from skillpick import SkillRegistry as R; R({str(folder('hang', HANG))!r}).run('hang')"
    with subprocess.Popen([sys.executable, "-c", program]) as process:
        Path("started").read_bytes()
        process.kill()
    wait_until_ended()


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("os._exit(3)", "CRASHED", "status 3"),
        ("sys.exit(0)", "CRASHED", "status 0"),
        ("os.kill(os.getpid(), 11)", "CRASHED", "Segmentation"),
        ("{}['key']", "SKILL_FAILED", "KeyError at core.py:3"),
        ("input()", "SKILL_FAILED", "EOFError"),
        ("return {1}", "INVALID_OUTPUT", "holds a set"),
        ("return 'x' * 17_000_000", "INVALID_OUTPUT", "16 MB"),
        ("return {'error': 'NO_ROOM', 'message': 'Full.'}", "NO_ROOM", "Full."),
    ],
)
def test_a_skill_that_goes_wrong_runs_again(runner, folder, line, code, said):
    source = f"import os, sys\ndef it(bad):\n    if bad: {line}\n    return 'fine'"
    skills = runner(folder("it", source, inputs=[{"name": "bad", "required": True}]))
    result = skills.run("it", {"bad": True})
    assert (result.code, said in result.message) == (code, True), result
    assert skills.run("it", {"bad": False}).data == "fine"


def test_prints_go_nowhere_and_helpers_are_its_own(runner, folder, write, capfd):
    code = "import os, helper\nprint('a')\nasync def it(): os.write(1, b'{}\\n'); os.write(2, b'b'); return helper.X"
    write("skills/it/helper.py", "X = '你好'")
    assert runner(folder("it", code)).run("it").data == "你好"
    assert capfd.readouterr() == ("", "")


def test_parallel_calls_fail_independently(runner, folder):
    # Each end of a pipe waits for the other, so these finish only if they run at the same time.
    os.mkfifo("pipe")
    code = "import os\ndef it(mode):\n    open('pipe', mode).close()\n    return os._exit(1) if mode == 'w' else mode"
    skills = runner(folder("it", code, inputs=[{"name": "mode", "required": True}]))

    async def both():
        return await asyncio.gather(*(skills.arun("it", {"mode": mode}) for mode in "rw"))

    read, written = asyncio.run(both())
    assert (read.data, written.code) == ("r", "CRASHED")


def test_only_declared_arguments_arrive_and_defaults_are_filled(runner, folder):
    skills = runner(folder("it", "def it(n, root='/safe'): return [n, root]", inputs=[{"name": "n", "default": 5}]))
    assert skills.run("it").data == [5, "/safe"]
    assert 'no field "root"' in skills.run("it", {"root": "/"}).message


def test_an_edit_takes_effect_and_closing_ends_the_process(runner, folder):
    skills = runner(folder("pid", "import no_such_module\ndef pid(): pass"))
    assert "No module named 'no_such_module'" in skills.run("pid").message
    folder("pid", PID)
    pid = skills.run("pid").data
    skills.close()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_a_skill_sees_only_the_variables_that_it_is_given(runner, folder, monkeypatch):
    monkeypatch.setenv("MINE", "hunter2-mine")
    monkeypatch.setenv("OTHER", "hunter2-other")
    code = "import os\ndef it(): return [os.environ.get(name) for name in ('A', 'B', 'OTHER')] + [len(os.environ['A'])]"
    env = {"A": "key ${MINE}", "B": "plain text"}
    assert runner(folder("it", code), skills={"it": {"env": env}}).run("it").data == ["key ***", "plain text", None, 16]
    assert "UNSET is not set" in runner("skills", skills={"it": {"env": {"A": "${UNSET}"}}}).run("it").message


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("def other(n): pass", 'no function "it"'),
        ("def it(n:", "not valid Python"),
        ("def it(count=1): pass", 'does not take the input "n"'),
        ("def it(n, /): pass", 'does not take the input "n"'),
        ("def it(n=1, *, unit): pass", 'needs "unit", which is not an input'),
        ("def it(n): pass", 'needs "n", which is optional'),
        ("def it(n: list[str] | None = None): pass", "skill.yaml says integer"),
    ],
)
def test_a_signature_that_disagrees_is_refused_at_start_up(folder, caplog, code, said):
    folder("it", f"open('imported', 'w')\n{code}", inputs=[{"name": "n", "type": "integer"}])
    registry = SkillRegistry("skills")
    assert said in caplog.text and "skills/it/core.py:" in caplog.text
    assert (registry.run("it").code, Path("imported").exists()) == ("NOT_RUNNABLE", False)


def wheel(folder, version):
    """A package `tiny` that only knows its version."""
    file, info = folder / f"tiny-{version}-py3-none-any.whl", f"tiny-{version}.dist-info"
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("tiny.py", f"VERSION = {version!r}")
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: tiny\nVersion: {version}\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", "")
    return file


def test_two_skills_that_need_conflicting_versions(runner, folder, tmp_path, empty_cache, monkeypatch):
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    wheels = [wheel(tmp_path, version) for version in ("1.0", "2.0")]
    for name, version in {"old": "1.0", "new": "2.0", "absent": "3.0"}.items():
        home = folder(name, f"import tiny\ndef {name}(): return tiny.VERSION")
        (home / "requirements.txt").write_text(f"--no-index\n--find-links {tmp_path}\ntiny=={version}\n")
    skills = runner("skills")
    assert [skills.run(name).data for name in ("old", "new", "old")] == ["1.0", "2.0", "1.0"]
    assert (failed := skills.run("absent")).code == "NOT_RUNNABLE" and "tiny==3.0" in failed.message
    for file in wheels:
        file.unlink()
    assert runner("skills").run("new").data == "2.0"


def test_the_calendar_example(runner, examples):
    skills = runner(examples)
    booking = {"title": "Review", "date": "明天", "start": "09:00", "minutes": "150"}

    async def thrice():
        return await asyncio.gather(*(skills.arun("create_meeting", booking) for _ in range(3)))

    assert sorted(result.status for result in asyncio.run(thrice())) == ["error", "error", "success"]
    early = skills.run("check_availability")
    assert (early.code, 'Call "get_today_meetings" first' in early.suggestion) == ("DEPENDENCY_FAILED", True)
    meetings = skills.run("get_today_meetings", {"date": "tomorrow"}).data["meetings"]
    assert skills.run("check_availability", {"meetings": meetings}).data["slots"] == [
        {"start": "11:30", "end": "18:00"}
    ]


def test_defaults_behind_a_reference_are_given(folder, runner):
    schema = {"$ref": "#/$defs/in", "$defs": {"in": {"properties": {"n": {"type": "integer", "default": 4}}}}}
    home = folder("twice", "def twice(n): return 2 * n", input_schema=schema)
    assert runner(home).run("twice").data == 8


def test_an_edit_to_another_module_takes_effect(runner, folder, write):
    skills = runner(folder("it", "import os\nfrom lib import rates\ndef it(): return [rates.VAT, os.getpid()]"))
    write("skills/it/lib/rates.py", "VAT = 19")
    first = skills.run("it").data
    assert skills.run("it").data == first
    write("skills/it/lib/rates.py", "VAT = 7")
    assert (first[0], skills.run("it").data[0]) == (19, 7)
