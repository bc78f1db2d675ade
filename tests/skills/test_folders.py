from pathlib import Path

from skillpick.skills.sources import load_catalogue

SKILL = {"name": "other", "description": "Something else."}
SKILL_MD = "---\ndescription: Sweep the floor.\n---\n"


def test_formats_mix_and_unrelated_files_are_passed_over(write):
    write("all/a.json", {"tools": [{"name": "a"}]})
    write("all/deep/b.csv", "name,description\nb,B.")
    write("all/deep/c/skill.md", SKILL_MD)
    write("all/deep/d/skill.yaml", "version: 1")
    unrelated = {
        "package.json": SKILL,
        "tsconfig.json": "// not JSON\n{}",
        "people.json": [{"name": "Ada", "age": 36}],
        "sales.csv": "region,total\nEU,3",
        "cases.jsonl": '{"request": "hi", "expected": "a", "name": "greeting", "description": "A case."}',
        "overlay.yaml": "a: {description: New.}",
        "deploy.yaml": "kind: Service\n---\nkind: Pod",
        "servers.json": SKILL | {"mcpServers": {}},
        "traffic.jsonl": "",
        "off.yaml": "# - name: e",
        "skillpick.toml": "top_k = 3",
        "README.md": "# Skills",
        ".git/x.json": SKILL,
        "node_modules/x.json": SKILL,
        "deep/c/references/x.json": SKILL,
        "deep/d/tests/broken.json": "{",
    }
    for name, content in unrelated.items():
        write(f"all/{name}", content)
    catalogue = load_catalogue(["all"])
    assert [skill.full_name for skill in catalogue] == ["all/a", "all/b", "all/c", "all/d"]
    assert catalogue.complete


def test_a_bad_file_is_named_while_the_rest_loads(write, caplog):
    write("all/a.json", SKILL)
    write("all/b.json", '[\n{"name": "b",\n')
    write("all/c.yaml", "- {name: c, description: C.}\n- {name: d, core: maybe}")
    write("all/e/skill.yaml", "")
    Path("all/f.json").symlink_to("f.json")
    catalogue = load_catalogue(["all"])
    assert (len(catalogue), catalogue.complete) == (1, False)
    places = [problem.split(": ")[0] for problem in catalogue.problems]
    assert places == ["all/b.json:3", "all/c.yaml:2", "all/f.json", "all/e/skill.yaml"]
    assert caplog.messages == list(catalogue.problems)


def test_a_folder_of_only_bad_files_says_what_is_wrong_with_them(write, refusal):
    write("all/a.json", "{")
    assert refusal("all").startswith("all/a.json:1: not valid JSON")


def test_links_are_followed_but_never_in_circles(write, caplog):
    write("all/a/SKILL.md", SKILL_MD)
    write("elsewhere/b/SKILL.md", SKILL_MD)
    write("outside.json", SKILL)
    for link, target in {"all/out": "../elsewhere", "elsewhere/back": "../all", "all/up": ".."}.items():
        Path(link).symlink_to(target)
    assert [skill.name for skill in load_catalogue(["all"])] == ["a", "b"]
    assert caplog.messages == ["all/up: not followed, because it links to a folder that it is in."]


def test_namesakes_in_one_folder_are_named_by_their_paths(write):
    write("all/sales/review/SKILL.md", SKILL_MD)
    write("all/legal/review/SKILL.md", SKILL_MD)
    assert [skill.name for skill in load_catalogue(["all"])] == ["legal/review", "sales/review"]


def test_a_slip_does_not_take_a_file_out_without_a_word(write, caplog):
    write("tools/a.yaml", "{name: a, descripton: Does a.}")
    write("tools/b.yaml", "{Name: b, description: Does b.}")
    catalogue = load_catalogue(["tools"])
    assert [skill.name for skill in catalogue] == ["a"] and not catalogue.complete
    assert 'Did you mean "description"?' in caplog.text


def test_two_paths_to_one_source_read_it_once(write):
    file = write("tools/a.yaml", "{name: a, description: Does a.}")
    assert len(load_catalogue([file, Path(file).absolute(), "tools/../tools/a.yaml"])) == 1
