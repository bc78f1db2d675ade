"""The hook, with a home folder of its own."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from skillpick.integrations.coding_agents import hosts, installed, warming
from skillpick.integrations.coding_agents.entry import hook_command

TEA, BREAD = "brew me a pot of green tea", "bake a loaf of sourdough bread"
DESCRIPTIONS = {
    "brew-tea": "Brew a pot of tea.",
    "bake-bread": "Bake a loaf of sourdough bread.",
    "fix-conflicts": "Resolve git merge conflicts.",
    "tidy-photos": "Sort photos into folders by the day they were taken.",
    "ship-it": "Deploy the current branch to production.",
}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (project := tmp_path / "project").mkdir()
    (project / ".git").mkdir()
    monkeypatch.chdir(project)
    monkeypatch.setattr(hosts, "home", lambda: tmp_path / "home")
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path / "home/data" / name)
    return tmp_path / "home"


@pytest.fixture
def skill(write):
    def add(folder, name, more=""):
        return write(f"{folder}/{name}/SKILL.md", f"---\ndescription: {DESCRIPTIONS[name]}\n{more}---\nGo.")

    return add


@pytest.fixture
def kitchen(skill):
    return [skill("home/.claude/skills", name) for name in DESCRIPTIONS]


@pytest.fixture
def ask(cli):
    """The names in the hook's answer. It never exits but with 0, and never writes to standard error."""

    def ask(prompt, *options, **fields):
        sent = {"hook_event_name": "UserPromptSubmit", "prompt": prompt, "cwd": str(Path.cwd())} | fields
        done = cli("hook", *options, stdin=json.dumps(sent))
        assert (done.code, done.err) == (0, "")
        if not done.out:
            return []
        assert done.json["hookSpecificOutput"]["hookEventName"] == sent["hook_event_name"]
        return [line.split()[1] for line in done.json["hookSpecificOutput"]["additionalContext"].split("\n")[1:]]

    assert cli("hook", "--prepare", "-c", Path(__file__).parents[2] / "examples/farm/skills.yaml").code == 0
    return ask


def listed(cli):
    return {each["name"]: each.get("user_only", False) for each in cli("list", "--json").json}


def test_it_names_what_fits_and_is_silent_otherwise(kitchen, ask, write):
    write("home/.claude/skills/broken/SKILL.md", "---\ndescription: [\n")
    write("project/skillpick.toml", "this is never read")
    assert ask(TEA) == ["brew-tea"]
    assert ask("who won the football world cup in 1998?") == []
    assert ask(f"<system-reminder>{TEA}</system-reminder>") == []
    assert ask(TEA, hook_event_name="Stop") == ask(TEA, cursor_version="3.0") == []


def test_a_warm_start_makes_no_pass_over_the_skills(kitchen, ask, monkeypatch):
    assert ask(TEA) == ["brew-tea"]
    monkeypatch.delattr("skillpick.router.retrieve.scope.scoped")
    monkeypatch.delattr("skillpick.router.models.is_mostly_english")
    assert ask(BREAD) == ["bake-bread"]


def test_the_model_can_start_to_load_before_pydantic_is_imported():
    code = "import sys, skillpick.index.encoders, skillpick.index.ngrams; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_an_edit_counts_from_the_next_prompt(kitchen, ask, write):
    assert ask("deploy this branch to production") == ["ship-it"]
    kitchen[-1].write_text("---\ndescription: Tell a bedtime story.\n---")
    assert ask("tell me a bedtime story")[0] == "ship-it"


@pytest.mark.parametrize("sent", ["", "{", "[]", '{"prompt": 3}', '{"prompt": " "}', "[" * 100_000])
def test_bad_input_is_met_with_silence(kitchen, cli, sent):
    done = cli("hook", stdin=sent)
    assert (done.code, done.out, done.err) == (0, "", "")


@pytest.mark.parametrize("options", [["--nonsense"], ["-c", "missing"], ["-k", "0"], ["--host", "vim"]])
def test_a_bad_option_does_not_block_the_prompt(kitchen, cli, options):
    done = cli("hook", *options, stdin=json.dumps({"prompt": TEA}))
    assert (done.code, done.out) == (0, "")


def said(role, text):
    return {
        "claude": {"type": role, "message": {"role": role, "content": [{"type": "text", "text": text}]}},
        "codex": {
            "type": "response_item",
            "payload": {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]},
        },
        "gemini": {"type": "user" if role == "user" else "gemini", "content": [{"text": text}]},
    }


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_a_follow_up_is_read_with_each_hosts_transcript(kitchen, ask, write, host):
    turns = [said("user", BREAD), said("assistant", "The loaf is baked."), said("user", "one more, please")]
    aside = said("user", TEA)["claude"] | {"isSidechain": True}
    lines = ["cut off}", "[]", *(json.dumps(each[host]) for each in turns), json.dumps(aside)]
    transcript = write("session.log", "\n".join(lines))
    assert "bake-bread" not in ask("one more, please", transcript_path="missing")[:1]
    assert ask("one more, please", transcript_path=str(transcript))[0] == "bake-bread"


def test_claude_codes_skills_are_found_as_its_settings_say(skill, write, cli, ask, tmp_path, monkeypatch):
    skill("home/.claude/skills", "brew-tea")
    skill("home/.claude/skills", "ship-it")
    skill("home/.claude/skills", "tidy-photos")
    write("project/.claude/skills/brew-tea/SKILL.md", "---\ndescription: The user's own takes my place.\n---")
    write("project/.claude/commands/shop.md", "Write a shopping list.")
    write("project/.claude/skills/rules.json", [{"name": "stray", "description": "Some other hook's data."}])
    skill("plugins/oven/skills", "bake-bread")
    for plugin in ("off", "elsewhere"):
        skill(f"plugins/{plugin}/skills", "fix-conflicts")
    installs = {
        f"{name}@market": [{"scope": scope, "installPath": str(tmp_path / "plugins" / name), "projectPath": "/other"}]
        for name, scope in {"oven": "user", "off": "user", "elsewhere": "project"}.items()
    }
    write("home/.claude/plugins/installed_plugins.json", {"version": 2, "plugins": installs})
    write("home/.claude/settings.json", {"enabledPlugins": {"oven@market": True, "off@market": True}})
    overrides = {"ship-it": "user-invocable-only", "tidy-photos": "off"}
    write("project/.claude/settings.local.json", {"enabledPlugins": {"off@market": False}, "skillOverrides": overrides})
    monkeypatch.chdir(write("project/src/deep/file", "").parent)

    assert listed(cli) == {"brew-tea": False, "ship-it": True, "shop": False, "bake-bread": False}
    assert (ask(TEA), ask(BREAD)) == (["brew-tea"], ["oven:bake-bread"])
    reasons = [row["why"].split(" by ")[0] for row in cli("list", "--passed-over", "--json").json]
    assert reasons == ["it is turned off in the agent's settings", "its name is taken"]


def test_codexs_and_geminis_skills_are_found_and_each_host_gets_its_own(skill, write, cli, ask, home):
    skill("project/.agents/skills", "fix-conflicts")
    off = skill("home/.codex/skills", "ship-it")
    skill("home/.codex/plugins/cache/market/oven/1.9.0/skills", "tidy-photos")
    skill("home/.codex/plugins/cache/market/oven/1.10.0/skills", "bake-bread")
    config = f'[plugins."oven@market"]\nenabled = true\n[[skills.config]]\npath = "{off}"\nenabled = false'
    write("home/.codex/config.toml", config)
    skill("home/.gemini/extensions/kettle/skills", "brew-tea")
    skill("home/.gemini/skills", "tidy-photos")
    write("home/.gemini/settings.json", '{"url": "http://a", // mine\n "skills": {"disabled": ["tidy-photos",]}}')

    assert listed(cli).keys() == {"fix-conflicts", "bake-bread", "brew-tea"}
    assert (ask(BREAD, turn_id="1"), ask(TEA, hook_event_name="BeforeAgent")) == (["oven:bake-bread"], ["brew-tea"])
    assert "brew-tea" not in ask(TEA, turn_id="1")
    write("home/.gemini/extensions/extension-enablement.json", {"kettle": {"overrides": [f"!{home.parent}/*"]}})
    assert "brew-tea" not in listed(cli)


def test_a_cold_cache_starts_one_process_and_the_prompt_after_it_is_answered(kitchen, ask, cli, write, monkeypatch):
    hint = "the blue folder needs its quarterly zorbing"
    others = [{"request": "hello", "expected": "of-another-project"}]
    rows = [{"request": f"{hint} {n}", "expected": "tidy-photos", "labelled_by": "model"} for n in range(5)]
    write("home/data/skillpick/examples.jsonl", [*rows, *others, {"request": str(Path.cwd()), "expected": []}])
    started, popen = [], subprocess.Popen
    # The process would not see this test's home folder, so its command is run here instead.
    stand_in = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    monkeypatch.setattr(subprocess, "Popen", lambda command, **how: started.append(command) or popen(stand_in, **how))
    monkeypatch.setattr(warming, "_lock", lambda: FileLock("lock", timeout=0))
    with FileLock("lock"):
        assert (ask(hint), started) == ([], [])
    assert (ask(hint), len(started)) == ([], 1)
    assert cli(*started[0][started[0].index("hook") :]).code == 0
    assert (ask(hint)[0], len(started)) == ("tidy-photos", 1)


def test_the_installed_entry_runs_and_the_rest_of_the_file_stays(kitchen, ask, cli, write, home):
    other = {"hooks": [{"type": "command", "command": "echo hi"}]}
    before = {"model": "größer", "hooks": {"Stop": [other], "UserPromptSubmit": [other]}}
    file = write("home/.claude/settings.json", json.dumps(before, indent="\t"))
    shown = cli("hook", "--show", "claude").json
    assert json.loads(file.read_text()) == before
    for _ in range(2):
        assert cli("hook", "--install", "claude").code == 0
    (ours,) = shown["hooks"]["UserPromptSubmit"]
    before["hooks"]["UserPromptSubmit"].append(ours)
    assert file.read_text("utf-8") == json.dumps(before, indent="\t", ensure_ascii=False) + "\n"

    write("project/skillpick/__main__.py", "raise SystemExit(2)")
    variables = os.environ | {"HOME": str(home), "XDG_DATA_HOME": str(home / "data")}
    command, sent = shlex.split(ours["hooks"][0]["command"]), json.dumps({"prompt": TEA})
    done = subprocess.run(command, input=sent, env=variables, capture_output=True, text=True, check=True)
    assert f"- brew-tea ({kitchen[0]}): Brew a pot of tea." in done.stdout


def running(command):
    return json.dumps({"hooks": {"BeforeAgent": [{"hooks": [{"type": "command", "command": command}]}]}})


@pytest.mark.parametrize("earlier", ["skillpick hook", "'/my venv/python' -P -m skillpick hook -c '/a & b'"])
def test_an_earlier_entry_is_brought_up_to_date(cli, write, earlier):
    file = write("home/.gemini/settings.json", running(earlier))
    assert cli("hook", "--install", "gemini").code == 0
    assert json.loads(file.read_text()) == json.loads(running(shlex.join(hook_command("--host", "gemini"))))


OWN_COMMANDS = ["tee log | skillpick hook", "skillpick hook && notify", "HF_HOME=/models skillpick hook"]


@pytest.mark.parametrize("text", ['{"a": 1, // mine\n}', '{"hooks": []}', "[]", *map(running, OWN_COMMANDS)])
def test_settings_that_cannot_be_kept_are_left_alone(cli, write, text):
    file = write("home/.gemini/settings.json", text)
    done = cli("hook", "--install", "gemini")
    assert (done.code, file.read_text()) == (2, text) and "--show gemini" in done.err


def test_cursor_is_said_to_have_no_such_hook(cli):
    assert "Cursor has no hook that can add context" in cli("hook", "--install", "cursor").err


def test_what_teach_wrote_in_one_project_outlives_teaching_in_another(skill, cli, write, home, monkeypatch):
    def teach():
        for batch in cli("teach", "--prompt", "--json").json["prompts"]:
            skills = json.JSONDecoder().raw_decode(batch, batch.index("\n{\n") + 1)[0].get("skills", [])
            new = [each for each in skills if isinstance(each, dict) and each.get("id", "").startswith("w")]
            rows = [each | {"requests": [f"{each['name']} job {n}" for n in "abcd"]} for each in new]
            cli("teach", "--answers", write("reply.jsonl", rows))
        return {
            name for line in installed.taught_file().read_text().splitlines() for name in json.loads(line)["expected"]
        }

    skill("home/.claude/skills", "brew-tea")
    skill("home/.claude/skills", "ship-it", "disable-model-invocation: true\n")
    skill("project/.claude/skills", "bake-bread")
    assert teach() == {"brew-tea", "bake-bread"}
    assert cli("hook", "--prepare").out == "Indexed 3 skills and 8 examples.\n"
    monkeypatch.chdir(skill("other/.claude/skills", "tidy-photos").parents[3])
    assert teach() == {"brew-tea", "bake-bread", "tidy-photos"}
    assert cli("hook", "--prepare").out == "Indexed 3 skills and 8 examples.\n"
