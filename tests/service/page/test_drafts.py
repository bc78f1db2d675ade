"""Nothing that was typed is lost."""

from playwright.sync_api import expect

from tests.live.helpers import edit, read
from tests.service.page.helpers import BETTER, WORST, box, go, hold, on_both_stores, press, publish


def test_a_draft_outlives_back_a_reload_and_its_own_publishing(visit, server):
    page = visit(f"skills/{WORST}")
    description = box(page, "Description")
    description.fill(BETTER)
    go(page, "Skills")
    expect(page.locator(".message")).to_contain_text(f"unpublished drafts of skills/{WORST}")
    page.go_back()
    expect(description).to_have_value(BETTER)
    page.reload()
    expect(description).to_have_value(BETTER)

    press(page, "Preview")
    expect(page.get_by_role("button", name="Publish")).to_be_visible()
    box(page, "Examples Requests").fill("I am hungry")
    expect(page.get_by_role("button", name="Publish")).to_have_count(0)

    press(page, "Preview")
    release = hold(page, "v1/changes")
    press(page, "Publish")
    description.fill(f"{BETTER} Also tea.")
    release()
    expect(page.locator("main .lead")).to_have_text(BETTER)
    expect(page.locator(".published")).to_be_visible()
    expect(description).to_have_value(f"{BETTER} Also tea.")
    expect(page.get_by_role("button", name="Keep mine")).to_have_count(0)
    press(page, "Discard")
    expect(description).to_have_value(BETTER)
    assert read(server, WORST)["examples"] == ["I am hungry"]

    description.fill("Orders lunch for the team.")
    edit(server, WORST, description="Orders lunch for the team.")
    page.reload()
    expect(description).to_have_value("Orders lunch for the team.")
    expect(page.get_by_role("button", name="Discard")).to_have_count(0)


@on_both_stores
def test_another_persons_edit_is_shown_beside_the_draft(visit, server):
    page = visit(f"skills/{WORST}")
    box(page, "Description").fill(BETTER)
    press(page, "Preview")
    release = hold(page, "v1/changes")
    press(page, "Publish")
    edit(server, WORST, description="Orders lunch.", examples=["two\nlines"])
    release()

    expect(page.locator(".editor blockquote")).to_have_text("Orders lunch.")
    expect(box(page, "Description")).to_have_value(BETTER)
    expect(page.locator(".review").first).to_contain_text("Choose which text to keep")
    press(page, "Keep mine")
    box(page, "Examples Requests").fill("two lines\nI am hungry")
    press(page, "Preview")
    publish(page)
    assert read(server, WORST) == {"name": WORST, "description": BETTER, "examples": ["two\nlines", "I am hungry"]}


def test_an_edit_leaves_the_other_fields_exactly_as_they_are(visit, server):
    properties = {"id": {"type": "integer", "maximum": 2**63 - 1}, "2": {"type": "number", "default": 1.0}}
    edit(server, WORST, input_schema={"type": "object", "properties": properties})
    before = read(server, WORST)
    page = visit(f"skills/{WORST}")
    box(page, "Description").fill(BETTER)
    press(page, "Preview")
    publish(page)
    assert repr(read(server, WORST)) == repr(before | {"description": BETTER})


def test_going_back_on_a_skills_page_keeps_its_reason_and_tells_its_outcome(visit, server):
    edit(server, "book_room", description="Reserves a meeting room or a desk.")
    page = visit("skills/book_room")
    page.locator(".row summary").first.click()
    press(page, "Undo only this change")
    box(page, "Why, for the history").fill("Desks are gone")
    other = edit(server, WORST, description=BETTER)
    expect(page.locator("#status")).to_contain_text(f"change {other} ")
    press(page, "Publish")
    expect(page.locator(".review")).to_contain_text(["The catalogue changed meanwhile"])
    publish(page)
    expect(page.locator(".row summary").first).to_contain_text("Desks are gone")
    expect(page.locator(".published")).to_be_visible()


def test_the_draft_of_a_retired_skill_is_shown_and_returns_with_it(visit, server):
    server.put("/v1/skills/water_plants", json={"skill": {"description": "Waters the plants."}}).raise_for_status()
    page = visit("skills/water_plants")
    box(page, "Description").fill("Waters the ferns.")
    server.delete("/v1/skills/water_plants").raise_for_status()
    page.reload()
    expect(page.locator("blockquote")).to_have_text("Waters the ferns.")
    press(page, "Bring back")
    press(page, "Publish")
    expect(box(page, "Description")).to_have_value("Waters the ferns.")
