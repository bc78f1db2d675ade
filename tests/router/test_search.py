"""The tool with which a model finds more tools."""

import pytest

from skillpick import Router, Skill
from skillpick.router.search import ToolSearch

SKILLS = [
    Skill(name="log_in", description="Start a session."),
    Skill(name="track_parcel", description="Say where a parcel is.", dependencies=("log_in",)),
    *(Skill(name=f"github_get_issue_{number}", description="Read an issue.") for number in range(20)),
]


@pytest.fixture(scope="module")
def search():
    return ToolSearch(Router.load(SKILLS))


def test_it_finds_a_tool_with_what_it_depends_on(search):
    found = search.find("where is my package")
    assert (found[0], "log_in" in found) == ("track_parcel", True)
    assert search.find("parcel or github_get_issue_17")[0] == "github_get_issue_17"
    assert search.find("where is my package", allowed={"github_get_issue_3"}) == ["github_get_issue_3"]
    assert search.find("parcel", allowed=()) == search.find(" ") == []


def test_the_same_search_again_finds_more(search):
    first = search.find("read an issue")
    best, *others = search.find("read an issue", offered=first)
    assert (best, len(others), set(others) & set(first)) == (first[0], 8, set())


def test_its_definition_says_what_exists_under_a_free_name(search):
    assert "22, which cover: github, issue, log, parcel" in search.skill.description
    assert ToolSearch(Router.load([Skill(name="search_tools")]), taken=["search_tools_2"]).name == "search_tools_3"


@pytest.mark.parametrize("arguments", [{"query": "a b"}, {"n": 1, "q": "a b"}, {"query": ["a", "b"]}, "a b"])
def test_the_query_is_read_however_it_is_put(arguments):
    assert ToolSearch.query_in(arguments) == "a b"
