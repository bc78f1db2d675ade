"""Packs and plugins of coding agents, as they are laid out."""

from pathlib import Path

import pytest

from skillpick.skills.instructions import instructions
from skillpick.skills.sources import load_catalogue


def md(description="Sweep the floor.", more="", body="Go."):
    return f"---\ndescription: {description}\n{more}---\n{body}\n"


def names(*sources):
    catalogue = load_catalogue(sources)
    assert catalogue.complete
    return sorted(skill.name for skill in catalogue)


def passed_over(cli, source):
    return {row["place"]: row["why"] for row in cli("list", "-c", source, "--passed-over", "--json").json}


def test_a_plugin_gives_its_skills_agents_and_commands_and_none_of_its_own_files(write, cli):
    manifest = {"name": "kitchen", "description": "Skills for cooks.", "version": "1.0"}
    files = {
        "SKILL.md": md(more="name: index\n"),
        "skills/bake/SKILL.md": md(),
        "skills/bake/agents/grader.md": md(),
        "skills/bake/examples/toy/SKILL.md": md(),
        "skills/loose.md": md(),
        "agents/wine.md": md(more="name: sommelier\n"),
        "agents/README.md": md(),
        "commands/bake.md": md(),
        "commands/shop/list.md": "Write a shopping list.\n\nFor $ARGUMENTS.",
        "docs/commands/cli.md": md(),
        ".claude-plugin/plugin.json": manifest,
    }
    data = {
        "kitchen.json": manifest,
        "evals/one/case.yaml": manifest,
        "config/a.json": {"description": "A b c", "b": 1},
    }
    for name, content in files.items():
        write(f"p/{name}", content)
    assert names("p") == ["bake", "index", "shop:list", "sommelier"]
    assert passed_over(cli, "p") == {
        "p/agents/README.md": "it describes no skill",
        "p/commands/bake.md": "a skill beside this command has its name, and takes its place",
        "p/docs/commands/cli.md": (loose := passed_over(cli, "p")["p/skills/loose.md"]),
        "p/skills/bake/examples/toy/SKILL.md": "it is among the examples of another skill",
        "p/skills/loose.md": loose,
    }
    assert "no SKILL.md" in loose and "Passed over: 5." in cli("list", "-c", "p").err

    Path("p/SKILL.md").unlink()
    for name, content in data.items():
        write(f"p/{name}", content)
    write("p/tools.json", {"tools": [{"name": "weigh", "description": "Weighs.", "inputSchema": {"type": "object"}}]})
    assert names("p") == ["bake", "shop:list", "sommelier", "weigh"]
    assert {f"p/{name}" for name in data} < passed_over(cli, "p").keys()


def test_an_index_and_manifests_are_no_skills_without_a_plugin_either(write):
    write("p/skills/bake/SKILL.md", md())
    write("p/index.json", {"skills": [{"name": "bake", "description": "Bakes.", "path": "skills/bake"}]})
    write("p/plugin.yaml", "name: kitchen\ndescription: Skills for cooks.")
    write("p/hooks/hooks.json", {"description": "Hooks of the kitchen", "hooks": {}})
    assert names("p") == ["bake"]


def test_hidden_folders_are_read_if_there_is_nothing_else_and_reported_otherwise(write, caplog):
    for folder in (".agents/skills/bake", ".claude/skills/bake", ".claude/skills/brew", ".git/x", ".venv/lib/y"):
        write(f"p/{folder}/SKILL.md", md())
    write("p/.claude/commands/shop.md", "Write a shopping list.")
    write("p/.claude/settings.json", {"name": "settings", "description": "No skill."})
    assert (names("p"), caplog.messages) == (["bake", "brew", "shop"], [])
    write("p/skills/.curated/bake/SKILL.md", md())
    assert names("p") == ["bake"]
    assert caplog.messages == [
        "Passed over p/.claude/skills/brew/SKILL.md in hidden folders. To read such a folder, name it as a source."
    ]


@pytest.mark.parametrize(
    ("files", "user_only"),
    [
        ({"SKILL.md": md(more="disable-model-invocation: true\n")}, True),
        ({"SKILL.md": md(more='disable-model-invocation: "True"\n')}, True),
        ({"SKILL.md": md(more="disable-model-invocation: false\n")}, False),
        ({"SKILL.md": md(more="disable-model-invocation: yes\n"), "skill.yaml": "description: Ships."}, True),
        ({"SKILL.md": md(), "agents/openai.yaml": "policy:\n  allow_implicit_invocation: false"}, True),
        ({"SKILL.md": md(), "agents/openai.yaml": "policy:\n  allow_implicit_invocation: true"}, False),
        ({"SKILL.md": md(), "agents/openai.yaml": "interface: {"}, False),
    ],
)
def test_each_hosts_way_to_keep_a_skill_for_the_user(write, files, user_only):
    for name, content in files.items():
        write(f"p/ship/{name}", content)
    assert load_catalogue(["p"])["ship"].user_only is user_only


def test_placeholders_lead_to_the_skills_folder_and_its_plugins(write, tmp_path):
    body = "{baseDir}/a ${CLAUDE_SKILL_DIR}/b $CLAUDE_SKILL_DIR/c ${CLAUDE_PLUGIN_ROOT}/d $CLAUDE_SKILL_DIRS $HOME"
    write("p\\1/skills/tidy/SKILL.md", md(body=body))
    root = tmp_path.resolve() / "p\\1"
    home = root / "skills/tidy"
    filled = instructions(load_catalogue(["p\\1"])["tidy"])
    assert filled == f"{home}/a {home}/b {home}/c {root}/d $CLAUDE_SKILL_DIRS $HOME"


NLU = """\
version: "3.1"
nlu:
- intent: brew_tea
  examples: |
    - make me [green](kind) tea, it's #1
    - a [big]{"entity": "size"} [pot][{"entity": "a"}, {"entity": "b"}] please
- synonym: green
  examples: |
    - sencha
- intent: bake
  examples:
  - text: |
      a fresh loaf
    metadata: {sentiment: neutral}
"""


def test_rasas_intents_are_skills_with_examples(write):
    write("bot/data/nlu.yml", NLU)
    write("bot/data/more.yml", "nlu:\n- intent: bake\n  examples: |\n    - rye bread")
    write("bot/tests/test_nlu.yml", "nlu:\n- intent: bake\n  examples: |\n    - held out")
    write("bot/data/rules.yml", 'version: "3.1"\nrules:\n- rule: greet\n  description: Say hello to them\n  steps: []')
    assert names("bot") == ["bake", "brew_tea"]
    assert {skill.name: skill.examples for skill in load_catalogue(["bot"])} == {
        "bake": ("rye bread", "a fresh loaf"),
        "brew_tea": ("make me green tea, it's #1", "a big pot please"),
    }


def test_postman_is_named_with_the_way_to_convert_it(write, refusal):
    write("k.json", {"info": {"name": "Kitchen"}, "item": [{"name": "Brew tea", "request": {"method": "POST"}}]})
    assert "Postman collection. Convert it to OpenAPI" in refusal("k.json")
