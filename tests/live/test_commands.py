"""publish, history and rollback."""

from pathlib import Path

import pytest

from skillpick import Router
from tests.serving import LUNCH, SKILLS, eventually

pytestmark = pytest.mark.usefixtures("team")


def reworded(description):
    return [*SKILLS[:-1], SKILLS[-1] | {"description": description}]


def test_the_store_alone_serves_the_revision_that_was_gated(team, write, cli, app):
    write(
        "skills/twin.json",
        [{"name": "book_room", "description": "Reserves a hotel room.", "x-owner": {"b": 1, "a": 2}}],
    )
    write("overlay.yaml", "play_music: {hidden: true}\nsend_email: {aliases: [mail]}")
    write(
        "examples.jsonl",
        [{"request": "write to Zoe", "expected": "mail"}, {"request": "jazz", "expected": "play_music"}],
    )
    write("traffic.txt", "is it cold outside\n")
    team('overlay = "overlay.yaml"\nexamples = "examples.jsonl"\ntraffic = "traffic.txt"\ncore = "mail"')
    revision = Router.load().revision
    assert cli("publish", "--json").json["revision"] == revision
    assert cli("publish", "--json").json["change"] is None
    assert app(sources=()).get("/readyz").json()["revision"] == revision


def test_publish_history_and_rollback(cli, write):
    first = cli("publish", "-m", "first", "--author", "ci", "--json").json
    write("skills/all.json", reworded("Plays\x1b[2J podcasts.")[1:])
    assert "removed skills/get_weather" in cli("publish", "-m", "second").out

    assert [(each["id"], each["reason"]) for each in cli("history", "--json").json] == [(2, "second"), (1, "first")]
    shown = cli("history", "play_music").out
    assert '- description: "Plays a song or an album."' in shown and "\x1b" not in shown and " ci " in shown

    Path("skillpick.toml").unlink()
    assert cli("rollback", 1, "--json").json["revision"] == first["revision"]
    assert cli("rollback", 9).code == cli("rollback", 0).code == 2


def test_a_running_service_follows_the_command(app, cli, write):
    client = app()
    assert cli("publish", write("lunch.json", [{"name": "order_lunch", **LUNCH}]), "--retire", "play_music").code == 0
    eventually(lambda: client.get("/v1/skills/order_lunch").is_success)
    assert client.get("/v1/skills/play_music").status_code == 404


def test_a_skill_is_retired_only_with_those_that_depend_on_it(cli, write):
    write("skills/lunch.json", [{"name": "order_lunch", **LUNCH, "dependencies": ["play_music"]}])
    refused = cli("publish", "--retire", "play_music")
    assert (refused.code, 'or retire "order_lunch" too' in refused.err) == (2, True)
    assert cli("publish", "--retire", "play_music", "--retire", "order_lunch").code == 0


def test_the_files_do_not_overwrite_an_edit_in_the_store(cli, write):
    cli("publish")
    cli("publish", write("fix.json", reworded("Fixed in the store.")[-1:]))
    again = cli("publish", "--json")
    assert again.json["change"] is None and "skills/play_music" in again.err

    write("skills/all.json", reworded("Fixed in the file."))
    later = cli("publish", "--json")
    assert later.json["revision"] == Router.load().revision and "earlier edit of its description" in later.err

    cli("publish", "fix.json", "--retire", "book_room")
    assert cli("publish", "--overwrite", "--json").json["revision"] == Router.load().revision


def test_publishing_one_source_leaves_the_others(cli, write, app):
    cli("publish")
    cli("publish", "-c", write("lunch.json", [{"name": "order_lunch", **LUNCH}]))
    assert app(sources=()).get("/v1/status").json()["skills"] == 6


def test_the_gate_refuses_with_exit_1(team, cli, write):
    team('cases = "cases.jsonl"')
    assert cli("publish").code == 0
    write("skills/all.json", SKILLS[1:])
    refused = cli("publish", "--json")
    assert (refused.code, refused.json["passed"], len(cli("history", "--json").json)) == (1, False, 1)


def test_a_catalogue_with_a_broken_file_is_not_published(cli, write):
    write("skills/broken.json", "[{")
    finished = cli("publish")
    assert finished.code == 2 and "broken.json:1" in finished.err


def test_without_a_settings_file_the_store_is_in_the_current_folder(cli):
    Path("skillpick.toml").unlink()
    assert cli("publish", "-c", "skills").code == 0
    assert Path("skillpick.db").exists() and len(cli("history", "--json").json) == 1


def test_reading_makes_no_store(cli):
    assert cli("history", "--store", "typo.db").code == 2 and not Path("typo.db").exists()
