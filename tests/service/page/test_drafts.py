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
