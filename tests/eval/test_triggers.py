"""Trigger tests, as skill authors keep them."""

import shutil

import pytest

from skillpick.skills.sources import load_catalogue
from skillpick.skills.triggers import read_trigger_tests, trigger_files

LOAF, TEA, EGG = "my sourdough loaf came out flat", "brew me a pot of green tea", "who won the cup final in 1998?"


def should(*prompts, trigger=True):
    return [{"query": prompt, "should_trigger": trigger} for prompt in prompts]


@pytest.fixture
def pack(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    skills = {"bake": "Bake a loaf of sourdough bread.", "brew": "Brew a pot of tea.", "wine": "Pick a wine."}
    for name, description in skills.items():
        write(f"pack/skills/{name}/SKILL.md", f"---\ndescription: {description}\n---\n")
    return tmp_path / "pack"


def labels(pack):
    tests = read_trigger_tests(trigger_files(pack), load_catalogue([pack]))
    return {test.request: (test.expected, test.not_expected) for test in tests}


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("skills/bake/evals/trigger-eval.json", should(LOAF) + should(EGG, trigger=False)),
        ("skills/bake/trigger_evals.jsonl", should(LOAF) + should(EGG, trigger="no")),
        ("skills/bake/evals/triggers.csv", f"Prompt,Should trigger\n{LOAF},TRUE\n{EGG},FALSE"),
        ("skills/bake/evals/triggers.yaml", f"should_trigger: [{LOAF}]\nshould_not_trigger:\n- {EGG}"),
        ("skills/bake/evals/evals.json", {"skill_name": "old", "evals": [{"prompt": LOAF}, *should(EGG, trigger=0)]}),
        ("evals/bake/trigger-evals.json", should(LOAF) + should(EGG, trigger=False)),
        ("evals/bake.triggers.json", should(LOAF) + should(EGG, trigger=False)),
        (
            "evals/all.json",
            [*should(LOAF, trigger="bake"), {"query": EGG, "should_trigger": None, "should_not_trigger": ["bake"]}],
        ),
    ],
)
def test_each_layout_gives_the_same_tests(pack, write, file, content):
    write(f"pack/{file}", content)
    assert labels(pack) == {LOAF: (("bake",), ()), EGG: ((), ("bake",))}


def test_namesakes_keep_their_own_tests_and_a_shared_prompt_counts_once(pack, write):
    write("pack/more/bake/SKILL.md", "---\ndescription: Bake clay.\n---\n")
    write("pack/more/bake/evals/evals.json", {"skill_name": "bake", "evals": [{"prompt": "fire my pot"}]})
    write("pack/skills/bake/evals/trigger-eval.json", should(TEA, EGG, trigger=False))
    write("pack/skills/brew/evals/trigger-eval.json", should(TEA) + should(EGG, trigger=False))
    expected = {"fire my pot": (("more/bake",), ()), TEA: (("brew",), ()), EGG: ((), ("skills/bake", "brew"))}
    assert labels(pack) == expected


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("skills/bake/evals/trigger-eval.json", "[{", "not valid JSON"),
        ("skills/bake/evals/trigger-eval.json", [*should(LOAF), {"query": EGG}], '"should_trigger" is missing'),
        ("skills/bake/evals/trigger-eval.json", should(LOAF, ""), '"query" is empty'),
        ("evals/a.json", {"skill_name": "bakke", "evals": should(EGG, trigger=False)}, 'Did you mean "bake"?'),
        ("skills/bake/triggers.json", '[{"query": "a", "should_trigger": true},]', "not valid JSON"),
        ("skills/bake/evals/queries.json", '[{"query": "a", "should_trigger": true},]', "not valid JSON"),
        ("evals/a.json", should(LOAF), "cannot tell which skill"),
    ],
)
def test_a_bad_file_is_named(pack, write, cli, file, content, message):
    write(f"pack/{file}", content)
    assert message in cli("eval", "-c", "pack").err


def test_eval_lists_the_skills_that_miss_or_take_and_a_near_miss_may_reach_another(pack, write, cli):
    write("pack/skills/bake/evals/trigger-eval.json", should(LOAF) + should("make a pot of tea", trigger=False))
    passed = cli("eval", "-c", "pack", "--json").json
    assert (passed["accuracy"], passed["none_recall"], passed["triggers"]) == (1, None, [])

    write("pack/skills/wine/evals/trigger-eval.json", should(TEA) + should("pick a wine for me", trigger=False))
    rows = {row["skill"]: row for row in cli("eval", "pack", "-c", "pack", "--json").json["triggers"]}
    assert rows.keys() == {"wine", "brew"}
    assert rows["wine"]["missed"] == [{"request": TEA, "got": "brew"}]
    assert rows["wine"]["taken"] == [{"request": "pick a wine for me", "expected": []}]
    assert rows["brew"]["taken"] == [{"request": TEA, "expected": ["wine"]}]
    assert "Skills that fail their trigger tests" in cli("eval", "-c", "pack", "--html", "report.html").out


def test_compare_and_gate_see_a_description_that_grabs_a_near_miss(pack, write, cli):
    write("pack/skills/bake/evals/trigger-eval.json", should(LOAF))
    write("pack/skills/wine/evals/trigger-eval.json", should(EGG, trigger=False))
    gate = "gate", "-c", "pack", "--min-accuracy", "0"
    assert cli(*gate, "--save-baseline", "baseline.json").code == 0
    shutil.copytree("pack", "before")
    write("pack/skills/wine/SKILL.md", "---\ndescription: Says which team was the winner of a cup final.\n---\n")

    (broken,) = cli("compare", "-c", "before", "--against", "pack", "--json").json["broken"]
    assert (broken["request"], broken["not_expected"], broken["after"]) == (EGG, ["wine"], "wine")
    assert "not wine" in cli(*gate, "--baseline", "baseline.json").out
    assert cli("gate", "-c", "pack").code == 1
