"""Trying requests, and turning them into examples."""

import re

from playwright.sync_api import expect

from tests.service.page.helpers import PHONE, ask, fits, go, on_both_stores, press, publish
from tests.serving import CASES, eventually


def feedback(server, status):
    listed = server.get("/v1/feedback", params={"status": status}).json()["feedback"]
    return [(each["request"], each["expected"], len(each["history"])) for each in listed]


@on_both_stores
def test_try_is_a_conversation_and_feedback_keeps_it(visit, server):
    page = visit("try", size=PHONE)
    ask(page, " ")
    expect(page.locator(".message")).to_have_text("Type a request first.")
    ask(page, "what is the weather forecast in Bern")
    expect(page.locator(".decision")).to_contain_text("Use get_weatherThe router is at least 80% sure")
    expect(page.locator(".match mark").first).to_have_text("weather")
    expect(page.locator(".fields")).to_contain_text("The best matchesget_weather")

    press(page, "Add a follow-up")
    expect(page.locator(".match")).to_have_count(0)
    page.get_by_label("Turn 2", exact=True).fill("It will rain.")
    ask(page, "and tomorrow?")
    expect(page.locator(".match").first).to_contain_text("get_weather")
    page.get_by_role("button", name="This is right: get_weather").evaluate("it => { it.click(); it.click() }")
    expect(page.locator(".floating")).to_contain_text("Marked as get_weather")
    assert feedback(server, "pending") == [("and tomorrow?", "skills/get_weather", 2)] and fits(page)

    page.get_by_label("Request", exact=True).fill("something else")
    expect(page.locator(".match")).to_have_count(0)


@on_both_stores
def test_feedback_is_grouped_and_one_answer_settles_a_dispute(visit, server):
    sent = [("the usual", "book_room"), ("The usual!", "book_room"), ("the usual", "play_music")]
    for request, expected in [*sent, (CASES[0]["request"], "get_weather")]:
        server.post("/v1/feedback", json={"request": request, "expected": expected}).raise_for_status()
    page = visit("feedback")
    disputed, copied = page.locator("main article").first, page.locator("main article").last
    expect(disputed).to_contain_text(re.compile("The answers disagree.*book_room · 2 times.*play_music"))
    expect(copied).to_contain_text("It cannot be accepted: it copies the test case")
    press(copied, "Dismiss")
    press(disputed.locator(".opinion").first, "Preview accepting")
    publish(page)
    assert (feedback(server, "accepted"), feedback(server, "pending")) == ([("The usual!", "skills/book_room", 0)], [])


def test_feedback_that_is_dismissed_leaves_the_preview_of_accepting_all(visit, server):
    for request in ("a desk for Monday", "a room for six", "my salary is too low"):
        server.post("/v1/feedback", json={"request": request, "expected": "book_room"}).raise_for_status()
    page = visit("feedback")
    press(page, "Preview accepting all undisputed")
    expect(page.locator(".review ins")).to_have_count(3)
    press(page.locator("article", has_text="salary"), "Dismiss")
    expect(page.get_by_role("button", name="Publish")).to_have_count(0)
    press(page, "Preview accepting all undisputed")
    publish(page)
    assert {request for request, *_ in feedback(server, "accepted")} == {"a desk for Monday", "a room for six"}


@on_both_stores
def test_recorded_requests_are_labelled_with_one_key_each(visit, server):
    requests = ["turn up some blues", "mail the minutes to Zoe", "how cold is Oulu", "a desk for Friday"]
    server.post("/v1/route/batch", json={"requests": requests}).raise_for_status()
    eventually(lambda: requests[-1] in server.get("/v1/recorded").text)
    first, _, third, *_ = server.get("/v1/recorded").json()["requests"]

    page = visit("feedback/label")
    expect(page.locator(".labelling")).to_contain_text(first["request"])
    for key in "1s2un":
        page.keyboard.press(key)
    labels = {(first["request"], f"skills/{first['matches'][0]['name']}", 0), (third["request"], None, 0)}
    eventually(lambda: page.wait_for_timeout(10) or set(feedback(server, "pending")) == labels)
    go(page, "Feedback")
    press(page, "Preview accepting all undisputed")
    publish(page)
    assert set(feedback(server, "accepted")) == labels
