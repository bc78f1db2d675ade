import pytest
from playwright.sync_api import expect

from tests.serving import CASES, SKILLS

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}

WORST, BETTER = "task_7", "Orders food for lunch from a restaurant: pizza, sushi, burgers, salads and noodles."
ALL_SKILLS = [*SKILLS, {"name": WORST, "description": "TODO"}]
EXAMPLES = [{"request": "put on some jazz", "expected": "play_music", "labelled_by": "model"}]
HISTORY = [{"role": "user", "content": "will it rain in Bern"}, {"role": "assistant", "content": "It will."}]
ALL_CASES = [
    *CASES,
    *(
        {"request": f"get {food} delivered for lunch", "expected": WORST}
        for food in ["pizza", "sushi", "burgers", "salads", "noodles", "soup", "tacos"]
    ),
    # These are mislabelled, so the catalogue stays under its floor whatever is done to the worst skill.
    *({"request": f"send an email about {what}", "expected": "book_room"} for what in ("fees", "leave", "parking")),
    *({"request": f"play the album {what}", "expected": "convert_currency"} for what in ("Blue", "Low", "Rumours")),
    {"request": "and the weather forecast on Sunday", "expected": "book_room", "history": HISTORY},
]

on_both_stores = pytest.mark.parametrize("store", ["sqlite", "postgresql"])


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    press(page, "Sign in")


def go(page, tab):
    page.get_by_role("navigation", name="Main").get_by_role("link", name=tab).click()


def ask(page, request):
    page.get_by_label("Request", exact=True).fill(request)
    press(page, "Route")


def box(page, label):
    return page.get_by_role("textbox", name=label)


def publish(page):
    press(page, "Publish")
    expect(page.locator(".published")).to_contain_text("Published as change")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def hold(page, path):
    """Keeps calls to this path waiting. The function that it gives lets the first go on, and all later ones."""
    held = []
    page.route(f"**/{path}?*", lambda route: held.append(route), times=1)

    def release():
        while not held:
            page.wait_for_timeout(10)
        held[0].continue_()

    return release
