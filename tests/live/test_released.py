"""A store that format 1 laid over its files."""

import json
from pathlib import Path

import pytest

from tests.dumps import restore
from tests.live.helpers import described, read, status, undo
from tests.live.released.make import FILES
from tests.serving import SKILLS, eventually

RELEASED = Path(__file__).with_name("released")
SERVED = json.loads((RELEASED / "served.json").read_text())


@pytest.fixture(autouse=True)
def old_store(team, write):
    restore(RELEASED / "format-1.sql", "skillpick.db")
    write("skills/all.json", FILES)


def test_it_serves_what_it_served_and_goes_on_doing_so(app, cli):
    for overrides in ({}, {}, {"sources": ()}):
        client = app(**overrides)
        assert [read(client, name) for name in described(client)] == SERVED
        assert (status(client)["change"], status(client)["problems"]) == (9, [])
        app.stop()
    assert json.loads(cli("recorded", "--accepted").out) == {"request": "some jazz", "expected": ["skills/play_music"]}


def test_its_changes_can_be_undone_and_gone_back_to(app):
    client = app()
    assert undo(client, 4).is_success and "convert_currency" in described(client)
    client.post("/v1/rollback", json={"to": 1}).raise_for_status()
    assert described(client) == {each["name"]: each["description"] for each in FILES} | {
        "book_room": "Reserves a desk."
    }


def test_its_edits_merge_with_the_next_edit_to_the_file(app, write):
    client = app()
    write("skills/all.json", [each | {"tags": ["new"]} for each in FILES])
    eventually(lambda: read(client, "book_room")["tags"] == ["new"])
    assert described(client)["book_room"] == "Reserves a desk." and "convert_currency" not in described(client)


def test_it_is_not_laid_over_other_sources(app, write):
    assert list(described(app(sources=write("other.json", SKILLS[:1])))) == ["get_weather"]
    assert list(described(app())) == [each["name"] for each in SERVED]
