"""Signing in, and texts that try to be markup."""

from playwright.sync_api import expect

from tests.live.helpers import edit
from tests.service.page.helpers import BETTER, PHONE, WORST, ask, box, fits, go, press, publish, sign_in
from tests.serving import ADMIN, ROUTE, bearer

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'


def test_a_slip_signs_nobody_out_and_every_refusal_has_a_way_on(visit):
    page = visit(token=ROUTE)
    expect(page.locator("h1")).to_have_text("Try a request")
    go(page, "History")
    for token, complaint in (("a typo", "not valid"), (ROUTE, "not an admin's")):
        sign_in(page, token)
        expect(page.locator(".problem")).to_contain_text(complaint)
    go(page, "Skills")
    page.get_by_role("link", name=WORST).click()
    expect(page.locator("#who b")).to_have_text("route")
    press(page, "Sign in as an admin")
    sign_in(page, ADMIN)

    box(page, "Description").fill(BETTER)
    page.evaluate("sessionStorage.setItem('token', 'one that has been replaced')")
    press(page, "Preview")
    sign_in(page.locator(".review").first, ADMIN)
    expect(page.locator(".review h3")).to_contain_text("This would fix")

    press(page, "Sign out")
    expect(page.locator("h1")).to_have_text("Sign in")


def test_a_reader_is_not_shown_what_other_users_have_asked(visit, server):
    private = "a quiet room for my call with the oncologist"
    sent = server.post("/v1/feedback", json={"request": private, "expected": "book_room"}).json()["feedback"]
    server.post(f"/v1/feedback/{sent['id']}/accept").raise_for_status()
    edit(server, "get_weather", examples=["is it raining in Bern"])

    def nearest(request, token):
        answer = server.post("/v1/route", json={"request": request, "explain": True}, headers=bearer(token))
        return answer.json()["reasons"][0]["nearest"]

    asked = {"room for an oncologist call": private, "some jazz": "put on some jazz"}
    assert {request: nearest(request, ADMIN) for request in asked} == asked
    assert [nearest(request, ROUTE) for request in [*asked, "raining in Bern?"]] == ["", "", "is it raining in Bern"]
    page = visit(token=ROUTE)
    ask(page, "some jazz")
    expect(page.locator(".match").first).to_contain_text("Closest to an example that only admins can read")


def test_text_stays_text_on_a_narrow_screen(visit, server):
    skill = {"description": MARKUP + "w" * 200, "tags": [MARKUP[:12]]}
    server.post("/v1/changes", json={"edit": {"action": "publish", "name": MARKUP, "skill": skill}}).raise_for_status()
    page = visit("try", size=PHONE)

    def shows_it_as_text(place):
        expect(page.locator(place).first).to_contain_text(MARKUP)
        assert page.locator("main img").count() == 0 and fits(page)

    ask(page, MARKUP)
    press(page, f"This is right: {MARKUP}")
    shows_it_as_text(".floating")
    go(page, "Feedback")
    press(page, "Preview accepting")
    publish(page)
    go(page, "History")
    page.locator(".row summary").first.click()
    shows_it_as_text("ins")
    go(page, "Skills")
    page.get_by_role("link", name=MARKUP).click()
    shows_it_as_text(".case")
    go(page, "API")
    page.get_by_text("/v1/previews").click()
    for text in ("Brings a retired skill back.", "admin", "Bearer $TOKEN", "default [] · up to 1,000 entries"):
        expect(page.locator(".row[open]")).to_contain_text(text)


def test_a_broken_file_is_told_of(visit, server):
    page, file = visit("try"), server.folder / "skills.json"
    sound = file.read_text()
    try:
        file.write_text("[{")
        expect(page.locator("#problems")).to_contain_text("skills.json:1")
    finally:
        file.write_text(sound)
