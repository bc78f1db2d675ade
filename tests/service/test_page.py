"""The page, in a real Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.programs import program
from tests.serving import ADMIN, ROUTE, SKILLS

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """The page must raise no error, and fetch from the service alone."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: dialog.accept())

    def visit(server):
        page.on("request", lambda sent: sent.url.startswith(str(server.base_url)) or faults.append(sent.url))
        page.goto(str(server.base_url))
        return page

    yield visit
    page.close()
    assert not faults


def go(page, tab):
    page.get_by_role("navigation").get_by_role("link", name=tab).click()
    expect(page.locator("h1")).to_contain_text(tab)


def ask(page, request):
    page.get_by_label("Request").fill(request)
    page.get_by_role("button", name="Route").click()


def test_from_a_wrong_match_to_an_example_and_an_edit(serve, team, visit, write):
    team('cases = "cases.jsonl"')
    page = visit(serve())
    ask(page, "weather for our meeting")
    weather = page.locator(".match", has_text="get_weather")
    expect(weather.locator(".confidence")).to_contain_text("%")
    expect(weather.locator("mark").first).to_have_text("weather")
    page.locator(".match", has_text="book_room").get_by_role("button", name="This is right").click()
    expect(page.locator(".done")).to_contain_text("Marked as book_room")

    go(page, "Feedback")
    page.get_by_role("button", name="Accept").click()
    expect(page.locator(".done")).to_have_text("Accepted, as change 1.")
    go(page, "Evaluation")
    expect(page.locator(".verdict")).to_have_text("passed24 cases")

    go(page, "Skills")
    page.get_by_label("Search").fill("currenc")
    expect(page.locator(".skill")).to_have_count(1)
    page.get_by_role("link", name="convert_currency").click()
    page.get_by_text("Edit", exact=True).click()
    page.get_by_role("button", name="Retire").click()
    expect(page.locator(".complaint")).to_contain_text("The gate refused")
    page.get_by_label("Description").fill("Converts money between currencies at today's rate.")
    page.get_by_role("button", name="Publish").click()
    expect(page.locator(".done")).to_have_text("Published as change 2.")
    page.locator(".change summary").first.click()
    expect(page.locator("del")).to_have_text(SKILLS[3]["description"])
    page.get_by_role("button", name="Go back to before this").click()
    expect(page.locator(".lead")).to_have_text(SKILLS[3]["description"])
    page.locator(".change summary").first.click()
    page.get_by_role("button", name="Undo this change").click()
    expect(page.locator(".lead")).to_contain_text("today's rate")

    write("skills/all.json", "[{")
    expect(page.locator("#problems")).to_contain_text("all.json:1")


def test_text_stays_text_behind_a_token_on_a_narrow_screen(serve, visit, write):
    skill = {"name": MARKUP, "description": MARKUP + "w" * 200, "tags": [MARKUP[:12]], "examples": [MARKUP]}
    write("skills/markup.json", [skill])
    page = visit(serve(SKILLPICK_TOKEN=ROUTE, SKILLPICK_ADMIN_TOKEN=ADMIN))
    page.set_viewport_size({"width": 360, "height": 700})

    def sign_in(secret):
        page.get_by_label("Token").fill(secret)
        page.get_by_role("button", name="Sign in").click()

    def shows_it_as_text():
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main img").count() == 0 and page.title() == "skillpick"
        assert page.locator("html").evaluate("element => element.scrollWidth") == 360

    sign_in(ROUTE)
    ask(page, MARKUP)
    page.get_by_role("button", name="This is right").first.click()
    shows_it_as_text()
    page.get_by_role("link", name="accepted").click()
    expect(page.locator("h1")).to_have_text("This needs an admin's token")
    sign_in(ADMIN)
    shows_it_as_text()
    page.get_by_role("button", name="Accept").click()
    expect(page.locator(".done")).to_be_visible()
    go(page, "History")
    page.locator(".change summary").first.click()
    shows_it_as_text()
    go(page, "Skills")
    page.get_by_role("link", name=MARKUP).click()
    expect(page.locator("h1")).to_contain_text(MARKUP)
    shows_it_as_text()
    go(page, "API")
    expect(page.locator("main")).to_contain_text("/v1/route/batch")
