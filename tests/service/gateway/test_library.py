"""Servers' resources, prompts and completions."""

import json

import pytest
from mcp import MCPError
from mcp.types import PromptReference, ResourceTemplateReference

from tests.service.gateway.helpers import RUN, tool
from tests.serving import ROUTE


def offers(name):
    return {
        "prompts": [{"name": "summary"}, {"name": f"tidy_{name}", "arguments": [{"name": "topic"}]}],
        "resources": [{"uri": uri, "name": name} for uri in (f"{name}://index", "config://app")],
        "resourceTemplates": [{"uriTemplate": uri, "name": name} for uri in (f"{name}://page/{{id}}", "file:///{+p}")],
        "completions": True,
    }


def read(session, uri):
    (content,) = session.do("read_resource", uri).contents
    assert content.uri == uri
    return json.loads(content.text)[:2]


def everything(session):
    prompts, resources = session.do("list_prompts").prompts, session.do("list_resources").resources
    templates = session.do("list_resource_templates").resource_templates
    return [each.name for each in prompts], [each.uri for each in resources], [each.uri_template for each in templates]


def link(session, tool, uri):
    result = {"content": [{"type": "resource_link", "uri": uri, "name": "it"}]}
    return session.call(tool, {"answer": {"result": result}}).content[0].uri


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_each_request_reaches_its_own_server(servers, gateway, mode):
    wiki, docs = (servers(name, tool(f"find_{name}"), offers=offers(name)) for name in ("wiki", "docs"))
    session = gateway().as_(RUN, mode=mode)
    assert read(session, "wiki://page/7") == ["wiki", "wiki://page/7"]
    assert everything(session) == (
        ["docs__summary", "tidy_docs", "wiki__summary", "tidy_wiki"],
        ["docs://index", "skillpick://docs/config://app", "wiki://index", "skillpick://wiki/config://app"],
        ["docs://page/{id}", "skillpick://docs/file:///{+p}", "wiki://page/{id}", "skillpick://wiki/file:///{+p}"],
    )
    assert read(session, "skillpick://docs/config://app") == ["docs", "config://app"]
    assert read(session, "docs://unlisted") == ["docs", "docs://unlisted"]
    for name, expected in [("wiki__summary", ["wiki", "summary"]), ("tidy_docs", ["docs", "tidy_docs"])]:
        (message,) = session.do("get_prompt", name, {"topic": "ferns"}).messages
        assert json.loads(message.content.text) == [*expected, {"topic": "ferns"}]
    for reference, own in [
        (PromptReference(name="docs__summary"), {"type": "ref/prompt", "name": "summary"}),
        (
            ResourceTemplateReference(uri="skillpick://docs/file:///{+p}"),
            {"type": "ref/resource", "uri": "file:///{+p}"},
        ),
    ]:
        (value,) = session.do("complete", reference, {"name": "p", "value": ""}).completion.values
        assert json.loads(value)[:2] == ["docs", own]

    assert link(session, "find_wiki", "blob:1") == "blob:1"
    for uri in ("blob:1", "file:///a", "wiki://index", "docs://page/2", "skillpick://wiki/wiki://index"):
        assert read(session, link(session, "find_docs", uri)) == ["docs", uri]
    assert read(session, "blob:1") == ["wiki", "blob:1"]

    before = wiki.requests, docs.requests
    for uri in ("config://app", "secret:plans"):
        with pytest.raises(MCPError, match=f'"skillpick://docs/{uri}" or "skillpick://wiki/{uri}"'):
            read(session, uri)
    assert (wiki.requests, docs.requests) == before


def test_only_a_caller_with_the_whole_server_gets_them(servers, gateway, monkeypatch, write):
    scripts = {name: servers(name, tool(f"find_{name}"), offers=offers(name)) for name in ("docs", "wiki", "hidden")}
    scripts["none"] = servers("none", tool("find_none"), offers=offers("none"), tools=[])
    scripts["off"] = servers("off", tool("find_off"), offers=offers("off"), resources=False, prompts=False)
    write("overlay.yaml", "find_hidden: {hidden: true}")
    monkeypatch.setenv("SKILLPICK_TOKEN", ROUTE)
    monkeypatch.setenv("TEAM_TOKEN", team := "team-secret-0123456789")
    token = 'service.tokens.team = {env = "TEAM_TOKEN", role = "run", only = ["wiki", "find_docs"]}'
    owner = gateway(f'overlay = "overlay.yaml"\n{token}')
    limited, routing = owner.as_(team), owner.as_(ROUTE)
    assert everything(routing) == ([], [], [])
    assert everything(limited)[:2] == (["summary", "tidy_wiki"], ["wiki://index", "config://app"])
    assert read(limited, "config://app") == ["wiki", "config://app"]
    for session, server in [(limited, "docs"), (routing, "docs"), (owner, "hidden"), (owner, "none"), (owner, "off")]:
        assert server not in str(everything(session))
        for method, *arguments in [
            ("read_resource", f"skillpick://{server}/config://app"),
            ("get_prompt", f"{server}__summary"),
            ("complete", PromptReference(name=f"tidy_{server}"), {"name": "topic", "value": ""}),
        ]:
            with pytest.raises(MCPError, match="There is no"):
                session.do(method, *arguments)
        assert not scripts[server].requests
