"""Files, edits through the API, feedback, undoing and restarts, together."""

import shutil
from pathlib import Path

import pytest

from skillpick import SkillpickError
from tests.live.helpers import GATED, described, edit, put, read, status, undo
from tests.serving import LUNCH, SKILLS, eventually

NAMES = [skill["name"] for skill in SKILLS]
ORDER_LUNCH = {"name": "order_lunch", **LUNCH}


def arguments(**texts):
    return {"type": "object", "properties": {name: {"description": text} for name, text in texts.items()}}


def with_room(**fields):
    return [*SKILLS[:2], SKILLS[2] | fields, *SKILLS[3:]]


@pytest.fixture
def save(write):
    """save(client, skills) writes the file, and gives the number of the change that this becomes."""

    def save(client, skills, name="skills/all.json"):
        before = status(client)["change"]
        write(name, skills)
        return eventually(lambda: (number := status(client)["change"]) > before and number)

    return save


def send(client, request, expected):
    return client.post("/v1/feedback", json={"request": request, "expected": expected}).json()["feedback"]["id"]


def accept(client, request, expected):
    return client.post(f"/v1/feedback/{send(client, request, expected)}/accept").json()["change"]["id"]


def learnt(client):
    release = client.app.state.service.live.release
    return [
        (each.request, release.catalogue.skills[each.expected[0]].name) for each in release.router.training.examples
    ]


def test_a_retirement_outlasts_edits_to_the_file_and_its_absence(app, save, caplog):
    client = app()
    retirement = client.delete("/v1/skills/book_room").json()["change"]["id"]
    for skills in (with_room(description="Reserves a desk."), SKILLS[:2], with_room(description="Reserves a booth.")):
        save(client, skills)
        assert "book_room" not in described(client)
    assert "skills/book_room was retired" in caplog.text
    assert undo(client, retirement).is_success and described(client)["book_room"] == "Reserves a booth."


def test_edits_to_different_fields_and_arguments_all_stay(app, save, write):
    write("skills/all.json", with_room(input_schema=arguments(day="Day", size="Size")))
    client = app()
    edit(client, "book_room", description="Reserves a desk.", input_schema=arguments(day="A date", size="Size"))
    for size in ("How many people", "Size"):
        number = save(client, with_room(input_schema=arguments(day="Day", size=size)))
        room = read(client, "book_room")
        assert (room["description"], room["input_schema"]) == ("Reserves a desk.", arguments(day="A date", size=size))
    change = client.get(f"/v1/changes/{number}").json()
    assert (change["change"]["author"], [each["field"] for each in change["diffs"][0]["fields"]]) == (
        "files",
        ["input_schema"],
    )


def test_going_back_on_a_publish_keeps_an_earlier_edit_and_deletion_in_the_files(app, save):
    client = app()
    edit(client, "book_room", description="Published.")
    edit(client, "play_music", description="Published.")
    before = save(client, with_room(description="Edited in the file.")[:-1])
    expected = described(client)
    edit(client, "send_email", description="A mistake.")
    client.post("/v1/rollback", json={"to": before})
    assert (
        described(client) == expected
        and "play_music" not in expected
        and expected["book_room"] == "Edited in the file."
    )


def test_a_refused_edit_stays_out_after_a_restart_and_so_does_its_alert(app, write):
    revision = status(app(GATED))["revision"]
    for content, cause in ((SKILLS[1:], "gate refused"), ("[{", "all.json:1"), ("", "empty")):
        app.stop()
        write("skills/all.json", content)
        now = status(app(GATED))
        assert (now["revision"], now["change"]) == (revision, 0) and cause in now["problems"][0]


def test_edits_while_it_was_down_are_one_change(app, write):
    app(GATED)
    app.stop()
    write("skills/all.json", with_room(description="Reserves a desk."))
    write("skills/lunch.json", [ORDER_LUNCH])
    latest, _ = app(GATED).get("/v1/changes").json()["changes"]
    assert latest["summary"] == "changed skills/book_room; added skills/order_lunch"


@pytest.mark.parametrize("emptied", ["", "[]", "{}", '{"tools": []}', '{"unrelated": true}'])
def test_an_emptied_file_keeps_its_skills_until_it_is_deleted(app, write, emptied):
    file = write("skills/lunch.json", [ORDER_LUNCH])
    client = app()
    file.write_text(emptied)
    assert "lunch.json" in eventually(lambda: status(client)["problems"])[0] and "order_lunch" in described(client)
    file.unlink()
    eventually(lambda: "order_lunch" not in described(client) and not status(client)["problems"])


def test_an_edit_that_waited_at_the_gate_does_not_replace_a_later_one(app, write):
    client = app(GATED)
    write("skills/all.json", with_room(description="Reserves an early room.", tags=["waited"])[1:])
    eventually(lambda: status(client)["problems"])
    edit(client, "book_room", description="Reserves a later room.")
    write("skills/weather.json", SKILLS[:1])
    eventually(lambda: read(client, "book_room")["tags"] == ["waited"])
    assert described(client)["book_room"] == "Reserves a later room."


def test_a_file_saved_just_before_an_edit_is_the_earlier_one(app, write, cli):
    client = app()
    write("skills/all.json", with_room(description="Earlier."))
    assert cli("publish", write("fix.json", with_room(description="Later.")[2:3])).code == 0
    eventually(lambda: status(client)["change"] == 2)
    app.stop()
    assert described(app())["book_room"] == "Later."


def test_one_change_is_undone_or_the_later_one_in_its_way_is_named(app, save, cli):
    client = app()
    first = edit(client, "book_room", description="First.")
    tags = save(client, with_room(tags=["new"]))
    second = edit(client, "book_room", description="Second.")
    refusal = undo(client, first)
    assert refusal.status_code == 409 and f"change {second} changed the description" in refusal.text
    assert undo(client, tags).is_success and read(client, "book_room") == SKILLS[2] | {"description": "Second."}
    assert (cli("undo", second).code, cli("undo", first).code, cli("undo", 99).code) == (0, 0, 2)
    app.stop()
    client = app()
    assert read(client, "book_room") == SKILLS[2] and undo(client, first).json()["change"] is None


def test_a_skill_that_a_later_change_needs_is_not_taken_away(app):
    client = app()
    added = put(client, "order_lunch", **LUNCH).json()["change"]["id"]
    later = edit(client, "book_room", dependencies=["order_lunch"])
    assert f"change {later} left skills/book_room depending" in undo(client, added).text


def test_an_undone_example_stays_out_when_its_file_gets_another(app, save, write):
    rows = [{"request": text, "expected": "play_music"} for text in ("some jazz", "a wrong one", "some rock")]
    write("examples.jsonl", rows[:1])
    client = app('examples = "examples.jsonl"')
    undo(client, save(client, rows[:2], "examples.jsonl")).raise_for_status()
    save(client, rows, "examples.jsonl")
    assert learnt(client) == [("some jazz", "play_music"), ("some rock", "play_music")]


def test_a_correction_replaces_what_was_learnt_of_the_request(app, write):
    write("examples.jsonl", [{"request": "The usual", "expected": "get_weather"}])
    client = app('examples = "examples.jsonl"')
    accept(client, "the usual", "book_room")
    second, third = accept(client, "The usual!", "play_music"), accept(client, "the  usual", "send_email")
    assert learnt(client) == [("the  usual", "send_email")] and client.get("/v1/feedback").json()["feedback"] == []
    assert f"change {third} corrected" in undo(client, second).text
    assert undo(client, third).is_success and learnt(client) == [("The usual!", "play_music")]
    assert [each["id"] for each in client.get("/v1/feedback").json()["feedback"]] == [3]


@pytest.mark.parametrize("dismissed_before", [False, True])
def test_feedback_dismissed_while_it_is_at_the_gate_stays_out(app, monkeypatch, dismissed_before):
    client = app()
    path = f"/v1/feedback/{send(client, 'the usual', 'book_room')}"
    if dismissed_before:
        client.post(f"{path}/dismiss")
    with monkeypatch.context() as patch:
        patch.setattr(
            "skillpick.live.catalogue.judge", lambda *_: client.post(f"{path}/dismiss").raise_for_status() and None
        )
        assert client.post(f"{path}/accept").status_code == 409
    assert (learnt(client), status(client)["change"]) == ([], 0)
    assert client.post(f"{path}/accept").is_success and learnt(client) == [("the usual", "book_room")]


@pytest.mark.parametrize("other", ["other", "copy/skills"])
def test_each_catalogue_has_its_own_history(app, write, cli, other):
    write(f"{other}/all.json", SKILLS[1:])
    client = app(GATED)
    edit(client, "book_room", description="Reserves a desk.")
    put(client, "order_lunch", **LUNCH)
    send(client, "a pizza", "order_lunch")
    ours = described(client)

    theirs = app(GATED, sources=other)
    assert described(theirs) == {skill["name"]: skill["description"] for skill in SKILLS[1:]}
    assert (status(theirs)["change"], theirs.get("/v1/feedback").json()["feedback"]) == (0, [])
    assert described(client) == described(app(GATED)) == ours
    Path("skillpick.toml").unlink()
    assert cli("rollback", 1).code == 2 and len(cli("history", "-c", "skills", "--json").json) == 3


def test_edits_and_feedback_follow_a_renamed_folder(app):
    client = app()
    edit(client, "book_room", description="Reserves a desk.")
    client.delete("/v1/skills/get_weather")
    accept(client, "some jazz", "play_music")
    before = described(client)
    app.stop()
    shutil.move("skills", "tools")
    client = app(sources="tools")
    assert described(client) == before and learnt(client) == [("some jazz", "play_music")]


def test_a_retirement_follows_a_skill_that_gets_a_namesake(app, save):
    client = app()
    client.delete("/v1/skills/book_room")
    save(client, [{"name": "book_room", "description": "Reserves a hotel room."}], "skills/hotel.json")
    assert described(client)["book_room"] == "Reserves a hotel room."


def test_a_source_that_is_no_longer_named_goes_whatever_the_gate_says_and_keeps_its_edits(app, write):
    write("skills/all.json", SKILLS[1:])
    both = ["skills", write("weather.json", SKILLS[:1])]
    edit(app(GATED, sources=both), "get_weather", tags=["edited"])
    app.stop()
    client = app(GATED)
    assert list(described(client)) == NAMES[1:] and not status(client)["problems"]
    app.stop()
    assert read(app(GATED, sources=both), "get_weather")["tags"] == ["edited"]


def test_another_service_or_command_without_the_overlay_unhides_nothing(app, write, cli):
    write("overlay.yaml", "play_music: {hidden: true}")
    client = app('overlay = "overlay.yaml"')
    assert cli("publish", "-c", "skills", "--retire", "book_room").code == 0
    eventually(lambda: "book_room" not in described(client))
    assert "play_music" in described(app())
    assert "taken over" in eventually(lambda: status(client)["problems"])[0] and "play_music" not in described(client)


def test_examples_may_name_a_published_skill(app, save, write):
    write("examples.jsonl", [{"request": "some jazz", "expected": "play_music"}])
    put(client := app('examples = "examples.jsonl"'), "order_lunch", **LUNCH)
    save(client, [{"request": "I am hungry", "expected": "order_lunch"}], "examples.jsonl")
    assert learnt(client) == [("I am hungry", "order_lunch")]


def test_a_replica_neither_imports_its_files_nor_serves_another_catalogue(app, write, postgres_url):
    app(store=postgres_url)
    write("skills/all.json", [ORDER_LUNCH])
    assert list(described(app(store=postgres_url))) == NAMES
    with pytest.raises(SkillpickError, match="another catalogue, from skills"):
        app(store=postgres_url, sources=write("other.json", [ORDER_LUNCH]))


def test_going_back_past_a_rename_keeps_the_files_in_charge(app, save, write):
    client = app()
    client.delete("/v1/skills/get_weather")
    desk = edit(client, "book_room", description="Reserves a desk.")
    app.stop()
    shutil.move("skills", "tools")
    write("tools/all.json", [skill | {"tags": ["new"]} for skill in SKILLS])
    client = app(sources="tools")
    assert "get_weather" not in described(client) and described(client)["book_room"] == "Reserves a desk."
    assert undo(client, desk).is_success and read(client, "book_room") == SKILLS[2] | {"tags": ["new"]}
    client.post("/v1/rollback", json={"to": 0}).raise_for_status()
    assert [read(client, name) for name in NAMES] == SKILLS
    save(client, with_room(description="Reserves a booth."), "tools/all.json")
    assert described(client)["book_room"] == "Reserves a booth."


def test_a_skill_that_is_cut_and_later_pasted_into_another_source_is_the_same_skill(app, save, write):
    client = app(sources=["skills", write("more.json", [ORDER_LUNCH])])
    client.delete("/v1/skills/play_music")
    edit(client, "convert_currency", tags=["edited"])
    save(client, SKILLS[:3])
    save(client, [ORDER_LUNCH, *SKILLS[3:]], "more.json")
    assert "play_music" not in described(client) and read(client, "convert_currency")["tags"] == ["edited"]


def test_a_published_skill_that_is_added_to_the_files_is_served_once(app, save):
    put(client := app(), "order_lunch", **LUNCH)
    accept(client, "I am hungry", "order_lunch")
    number = save(client, [*SKILLS, ORDER_LUNCH | {"tags": ["food"]}])
    assert client.get("/v1/skills/order_lunch").json()["full_name"] == "skills/order_lunch"
    assert undo(client, number).is_success and read(client, "order_lunch") == ORDER_LUNCH
    assert learnt(client) == [("I am hungry", "order_lunch")]


def test_merged_arguments_stay_a_sound_schema(app, save, write):
    def schema(*names):
        return arguments(**dict.fromkeys(names, "")) | {"required": list(names)}

    write("skills/all.json", with_room(input_schema=schema("room", "floor")))
    client = app()
    edit(client, "book_room", input_schema=schema("room"))
    edit(client, "get_weather", input_schema=schema("city"))
    save(
        client,
        [SKILLS[0] | {"input_schema": schema("day")}, *with_room(input_schema=schema("room", "floor", "day"))[1:]],
    )
    assert read(client, "book_room")["input_schema"] == schema("room", "day")
    weather = read(client, "get_weather")["input_schema"]
    assert sorted(weather["properties"]) == sorted(weather["required"]) == ["city", "day"]


def test_going_back_does_not_bring_back_a_dropped_source(app, write):
    app(sources=["skills", write("more.json", [ORDER_LUNCH])])
    app.stop()
    client = app()
    assert undo(client, 1).is_success and client.post("/v1/rollback", json={"to": 0}).is_success
    assert list(described(client)) == NAMES


def test_catalogues_that_share_a_source_or_a_store_stay_apart(app, write, cli):
    hr = app(sources=["skills", write("hr.json", [{"name": "hire", "description": "Hires."}])])
    put(hr, "order_lunch", **LUNCH)
    assert cli("publish", "-c", write("other.json", [{"name": "launch", "description": "Launches."}])).code == 0
    it = app(sources=["skills", write("it.json", [{"name": "reboot", "description": "Reboots."}])])
    assert (set(described(it)), set(described(hr))) == ({*NAMES, "reboot"}, {*NAMES, "hire", "order_lunch"})
    assert not status(hr)["problems"]


def test_publishing_does_not_drop_the_services_overlay(app, write, cli):
    write("overlay.yaml", "play_music: {hidden: true}")
    app('overlay = "overlay.yaml"')
    refused = cli("publish", "-c", "skills")
    assert refused.code == 2 and "overlay.yaml" in refused.err


def test_skills_keep_their_code_while_the_files_are_broken_and_a_missing_version_is_an_alert(app, write):
    write("skills/greet/skill.yaml", "description: Greets someone.\nversion: 1.0.0")
    write("skills/greet/core.py", "def run(): return 'Hi'")
    app()
    app.stop()
    write("skills/broken.json", [ORDER_LUNCH | {"dependencies": ["nothing"]}])
    client = app()
    assert client.app.state.service.live.release.catalogue["greet"].origin.code
    edit(client, "greet", version="1.1.0")
    assert "skills/greet cannot run" in " ".join(status(client)["problems"])


def test_a_new_skill_replaces_none_that_a_host_would_call_so(app):
    client = app()
    assert client.delete("/v1/skills/all_book_room").status_code == 404
    client.put("/v1/skills/all_book_room", json={"skill": LUNCH}).raise_for_status()
    assert {"book_room", "all_book_room"} <= described(client).keys()
