from itertools import permutations
from pathlib import Path

import pytest

from skillpick.errors import SkillpickError
from skillpick.settings import Source
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.skill import Skill
from skillpick.skills.sources import load_catalogue


def names(catalogue):
    return [skill.name for skill in catalogue]


def test_clashing_names_are_told_apart_in_any_order(reported):
    sources = [
        Source(path=reported / f"name-collision/server-{name}.json", name=name)
        for name in ("stock", "wiki", "stock__eu")
    ]
    for order in permutations(sources):
        catalogue = load_catalogue(order)
        assert names(catalogue) == ["stock/search", "eu__count", "count", "wiki/search"]
    assert catalogue["wiki/search"].bare_name == "search"
    assert catalogue["stock__eu/count"] is catalogue["count"]
    with pytest.raises(SkillpickError, match=r'^cases.csv:3: "search" .* "stock/search" or "wiki/search"'):
        catalogue.position("search", "cases.csv:3")


def test_paths_tell_apart_what_source_names_cannot(write, reported):
    tools = [{"name": "search", "description": "Search."}]
    files = [write("eu/tools.json", tools), write("us/tools.json", tools)]
    assert names(load_catalogue(files)) == ["eu/tools/search", "us/tools/search"]
    assert names(load_catalogue([files[0], write("eu/tools.yaml", tools)])) == [
        "tools.json/search",
        "tools.yaml/search",
    ]
    assert load_catalogue([reported / "name-collision"])["server-wiki/search"].description == "Search wiki pages."


def test_a_source_given_twice_counts_once(write):
    file = write("a.json", [{"name": "a"}])
    assert names(load_catalogue([file, Path(file)])) == ["a"]


def test_a_name_outranks_an_alias_and_an_unknown_one_gets_a_suggestion():
    catalogue = load_catalogue([{"name": "login", "aliases": ["sign_in", "logout"]}, {"name": "logout"}])
    assert [catalogue.position(name) for name in ("sign_in", "logout", "python/login")] == [0, 1, 0]
    assert "sign_in" in catalogue
    assert "log_in" not in catalogue
    with pytest.raises(SkillpickError, match=r'no skill "log_in".*Did you mean "login"'):
        catalogue["log_in"]


def test_core_skills_keep_the_order_of_the_catalogue():
    catalogue = load_catalogue([{"name": "a"}, {"name": "b"}, {"name": "c", "core": True}], core=["c", "a"])
    assert catalogue.core == (0, 2)
    assert catalogue["a"].core


def test_dependencies_follow_the_skills_that_need_them():
    needs = {"a": [], "b": ["a"], "c": ["b", "a"], "d": []}
    catalogue = load_catalogue([{"name": name, "dependencies": needed} for name, needed in needs.items()])
    assert catalogue.with_dependencies([2, 3, 2]) == [2, 3, 1, 0]


def test_a_dependency_means_the_skill_in_the_same_source(write):
    crm = write("crm.json", [{"name": "login"}, {"name": "find", "dependencies": "login"}])
    catalogue = load_catalogue([crm, write("bank.json", [{"name": "login"}])])
    assert [catalogue.skills[each].name for each in catalogue.with_dependencies([2])] == ["find", "crm/login"]


def test_a_long_chain_of_dependencies():
    chain = [{"name": "s0"}, *({"name": f"s{n}", "dependencies": [f"s{n - 1}"]} for n in range(1, 3000))]
    assert load_catalogue(chain).with_dependencies([2999]) == list(reversed(range(3000)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- name: a\n- name: a", 'crm.yaml:2: skill "a" is defined twice, first at crm.yaml:1.'),
        (
            "- name: login\n- {name: find, dependencies: [log_in]}",
            'crm.yaml:2: skill "find" depends on "log_in", which is not in the catalogue. Did you mean "login"?',
        ),
        ("- {name: a, dependencies: b}\n- {name: b, dependencies: a}", "crm.yaml:1: dependency cycle: a -> b -> a."),
        ("[]", "crm.yaml: the catalogue is empty."),
    ],
)
def test_unsound_catalogues(write, refusal, text, message):
    assert refusal(write("crm.yaml", text)).startswith(message)


def test_include_and_exclude(write, refusal):
    file = write("git.json", [{"name": name} for name in ("get_issue", "get_secret", "push")])
    catalogue = load_catalogue([Source(path=file, include="get_*", exclude="*secret")])
    assert names(catalogue) == ["get_issue"]
    assert catalogue.hidden == {"get_secret", "git/get_secret", "push", "git/push"}
    assert "every skill is hidden or excluded" in refusal(Source(path=file, include="nothing"))


def test_an_accent_is_found_however_it_is_encoded(write):
    write("skills/cafe\u0301/SKILL.md", "---\ndescription: Orders coffee.\n---")
    assert load_catalogue(["skills"]).position("caf\u00e9") == 0


def test_a_revised_catalogue_keeps_what_went_wrong_in_reading():
    a, b = Skill(name="a"), Skill(name="b")
    read = Catalogue([a], problems=["x.json: broken."], stale_overlay=["old"], hidden=["b", "c"])
    revised = read.revised([a, b], core=["b"], hidden=["d"])
    assert (revised.problems, revised.stale_overlay) == (read.problems, read.stale_overlay)
    assert (revised.hidden, revised.core) == ({"c", "d"}, (1,))
    assert read.revised(hidden=["d"]).skills == (a,)
