"""From a failing catalogue to a better one."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.live.helpers import described, edit
from tests.service.page.helpers import (
    ALL_CASES,
    BETTER,
    LAPTOP,
    PHONE,
    WORST,
    box,
    fits,
    go,
    hold,
    on_both_stores,
    press,
    publish,
)
from tests.serving import CASES


@pytest.mark.parametrize(("store", "size"), [("sqlite", PHONE), ("postgresql", LAPTOP)])
def test_the_worst_skill_is_found_and_fixed_though_the_floor_is_not_reached(visit, server, size):
    page = visit(size=size)
    expect(page.locator(".score")).to_have_text("63.2%Fails the gate")
    expect(page.locator(".ranked").first).to_contain_text(f"{WORST}TODOLoses 7 of its 7 cases")
    page.locator(".row", has_text="book_room → get_weather").click()
    expect(page.locator(".row[open] .turns")).to_contain_text("will it rain in Bern")
    assert fits(page)
    page.locator(".row[open]").get_by_role("link", name="Why?").click()
    expect(page.locator(".message")).to_contain_text("This is a test case. Should go to book_room.")
    expect(page.get_by_label("Turn 1", exact=True)).to_have_value("will it rain in Bern")
    page.go_back()

    page.get_by_role("link", name="Fix").first.click()
    expect(page.locator(".case")).to_have_count(5)
    expect(page.locator("main")).to_contain_text("The description is a placeholder")
    box(page, "Description").fill(BETTER)
    press(page, "Preview")
    expect(page.locator(".review h3")).to_have_text("This would fix 7 cases and break none")
    assert described(server)[WORST] == "TODO" and fits(page)
    publish(page)
    expect(page.locator(".published")).to_contain_text(re.compile("63.2% → 81.6%.*not pass the gate yet"))
    expect(page.locator("main")).to_contain_text("It gets its 7 cases right.")

    page.get_by_role("link", name="See what to fix next").click()
    expect(page.locator(".verdict")).to_contain_text(re.compile("81.6%Fails.*2 more cases.*7 fixed, 0 broken"))
    expect(page.locator(".ranked").first).to_contain_text("book_room")


def test_a_run_that_fails_leaves_the_report(visit):
    page = visit()
    expect(page.locator(".score")).to_be_visible()
    refusal = {"error": {"message": "cases.jsonl:3: not valid JSON."}}
    page.route("**/v1/evaluations?*", lambda route: route.fulfill(status=422, json=refusal))
    press(page, "Run again")
    expect(page.locator(".message")).to_have_text("cases.jsonl:3: not valid JSON.")
    expect(page.locator(".score")).to_be_visible()


def test_a_refusal_lists_its_cases_and_reaches_an_owner_who_has_moved_on(visit):
    page = visit("skills/get_weather")
    box(page, "Examples Requests").fill(CASES[0]["request"].upper())
    press(page, "Preview")
    expect(page.locator(".review").first).to_contain_text("copies the test case at cases.jsonl:1")

    press(page, "Preview retiring")
    expect(page.locator(".review h3")).to_have_text("The gate would refuse this")
    expect(page.locator(".broken article", has_text="weather forecast for")).to_have_count(8)
    expect(page.get_by_role("button", name="Publish")).to_have_count(0)

    release = hold(page, "v1/previews")
    press(page, "Preview retiring")
    expect(page.locator(".review .waiting")).to_contain_text("Trying the change")
    go(page, "Try")
    expect(page.get_by_label("Request", exact=True)).to_be_visible()
    release()
    expect(page.locator(".notice")).to_contain_text("Retiring get_weatherThe gate would refuse it.")


@on_both_stores
def test_history_says_what_going_back_touches_and_a_retired_skill_returns(visit, server):
    fixed = edit(server, WORST, description=BETTER)
    edit(server, "book_room", description="Reserves a meeting room or a desk.")
    server.put("/v1/skills/water_plants", json={"skill": {"description": "Waters the plants."}}).raise_for_status()
    server.delete("/v1/skills/water_plants").raise_for_status()

    page = visit(f"history/{fixed}")
    expect(page.locator(".row[open] .fixed article")).to_have_count(7)
    press(page, "Put everything back to just after it")
    expect(page.locator(".review del").first).to_have_text("Reserves a meeting room or a desk.")
    press(page, "Undo only this change")
    expect(page.locator(".review h3")).to_have_text("The gate would refuse this")
    page.locator(".row summary", has_text="changed skills/book_room").first.click()
    press(page.locator(".row[open]").first, "Undo only this change")
    publish(page)
    assert [described(server)[name] for name in (WORST, "book_room")] == [BETTER, "Reserves a meeting room."]

    go(page, "Skills")
    press(page, "Bring back")
    publish(page)
    page.get_by_role("link", name="Open it").click()
    expect(page.locator("main .lead")).to_have_text("Waters the plants.")


@on_both_stores
def test_a_model_teaches_and_rewrites_through_the_preview(visit, server, chat):
    written = ["I am hungry, order me something", "ramen for the team at noon", ALL_CASES[24]["request"]]

    def answer(body):
        if skills := json.loads(body["messages"][1]["content"]).get("skills"):
            return json.dumps({"id": skills[0]["id"], "requests": written})
        return json.dumps({"description": BETTER, "examples": []})

    chat.answer, chat.bodies = answer, []
    page = visit(f"skills/{WORST}")
    press(page, "Propose a rewrite")
    press(page, "Use it")
    press(page, "Write examples")
    expect(box(page, "Examples by a model")).to_have_value("\n".join(written[:2]))
    assert BETTER in str(chat.bodies[1]) and not any(case["request"] in str(chat.bodies) for case in ALL_CASES)
    press(page, "Preview")
    publish(page)
    expect(page.locator(".case", has_text="ramen")).to_contain_text("Added on this page · labelled by a model")
    assert server.get("/v1/changes").json()["changes"][0]["reason"] == "Description by writer"

    press(page.locator(".case", has_text="ramen"), "Remove")
    press(page, "Preview")
    publish(page)
    expect(page.locator("main")).to_contain_text("Further examples (1)")


def test_search_uses_the_router_and_a_skill_names_its_examples_files(visit):
    page = visit("skills")
    page.get_by_role("searchbox").fill("songs")
    expect(page.get_by_role("heading", name="Closest in meaning")).to_be_visible()
    page.locator(".skill a").first.click()
    expect(page.locator(".case", has_text="jazz")).to_contain_text("examples.jsonl:1 · labelled by a model")
