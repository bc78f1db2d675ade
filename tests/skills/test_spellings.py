"""The names that MCP hosts give to tools."""

import pytest

from skillpick.errors import SkillpickError
from skillpick.service.gateway.view import View
from skillpick.service.tokens import Caller
from skillpick.skills.sources import load_catalogue

SPELLINGS = ["mcp__git__git_add", "mcp__plugin_dev_git__git_add", "mcp_git_git_add", "git__git_add", "git_git_add"]


@pytest.mark.parametrize("file", ["git.json", "mcp-server-git.json", "servers/git.json"])
@pytest.mark.parametrize("name", SPELLINGS)
def test_a_hosts_name_finds_the_skill_of_that_server(write, file, name):
    write(file, [{"name": "git_add", "description": "Right."}])
    other = write("other.json", [{"name": "git_add"}])
    assert load_catalogue([file.split("/")[0], other])[name].description == "Right."


@pytest.mark.parametrize("name", SPELLINGS)
def test_the_catalogue_may_have_the_hosts_name(name):
    catalogue = load_catalogue([{"name": name}, {"name": "mcp__other__git_add"}])
    assert catalogue["git/git_add"].name == catalogue["mcp__git__git_add"].name == name


def test_a_bare_name_finds_a_long_one_while_only_one_has_it():
    catalogue = load_catalogue([{"name": name} for name in ("mcp__a__add", "mcp__a__search", "mcp__b__search")])
    assert catalogue["add"].name == "mcp__a__add"
    with pytest.raises(SkillpickError, match="could be several"):
        catalogue["search"]


def test_hosts_replace_punctuation(write):
    catalogue = load_catalogue([write("My-Docs.json", [{"name": "get-page.v2"}])])
    assert all(name in catalogue for name in ("mcp__My-Docs__get-page_v2", "mcp__my_docs__get_page_v2"))


def test_another_servers_tool_is_not_found(write):
    catalogue = load_catalogue([write("github.json", [{"name": "create_issue"}])])
    others = ("mcp__gitlab__create_issue", "mcp__github_work__create_issue", "gitlab/create_issue", "x_create_issue")
    assert not any(name in catalogue for name in others)


def test_a_source_that_names_no_server_stands_for_any(write):
    catalogue = load_catalogue([write("tools.json", [{"name": "add"}]), write("git.json", [{"name": "add"}])])
    assert [catalogue[f"mcp__{server}__add"].name for server in ("git", "math")] == ["git/add", "tools/add"]
    assert "math_add" not in catalogue
    assert "math/add" not in catalogue


def test_a_skills_own_name_comes_first(write):
    catalogue = load_catalogue([write("git.json", [{"name": "status"}]), {"name": "git_status"}])
    assert [catalogue[name].name for name in ("git_status", "git/status")] == ["git_status", "status"]
    assert catalogue["mcp__git__status"].name == "status"


def test_the_overlay_core_and_dependencies_take_them(write):
    source = write("git.json", [{"name": "git_add"}, {"name": "git_commit"}])
    overlay = write("overlay.yaml", {"mcp__git__git_commit": {"dependencies": ["mcp__git__git_add"]}})
    catalogue = load_catalogue([source], overlay=overlay, core=["mcp__git__git_commit"])
    assert catalogue.with_dependencies(catalogue.core) == [1, 0]


def test_a_hidden_skill_is_hidden_in_every_spelling_and_lends_its_name_to_no_other(write):
    sources = [
        write("git.json", [{"name": "status"}, {"name": "git_add"}]),
        write("own.json", [{"name": "git_status"}]),
    ]
    overlay = write("overlay.yaml", {name: {"hidden": True} for name in ("git_status", "git/git_add")})
    catalogue = load_catalogue(sources, overlay=overlay)
    assert all(name in catalogue.hidden and name not in catalogue for name in ("git_status", *SPELLINGS))
    assert "mcp__git__status" not in catalogue.hidden
    assert catalogue.get("mcp__git__status", exactly=True) is None


def test_the_gateway_finds_only_what_the_caller_may_use(write):
    catalogue = load_catalogue([write(f"{source}.json", [{"name": "add"}]) for source in ("git", "tools")])
    assert View(catalogue, Caller("all"), "tiered").skill("mcp__git__add").name == "git/add"
    with pytest.raises(SkillpickError, match="there is no skill"):
        View(catalogue, Caller("some", limit=frozenset({"tools/add"})), "tiered").skill("mcp__git__add")
