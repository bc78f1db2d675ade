import pytest

from skillpick import Router
from skillpick.skills.case import read_cases

TOOLS = {
    "get_forecast": "Get the weather forecast for a town.",
    "convert_currency": "Convert an amount of money between currencies.",
    "book_room": "Reserve a meeting room for a time slot.",
    "track_parcel": "Show the delivery status of a parcel.",
    "refund_order": "Refund the payment for an order.",
    "translate_text": "Translate text into another language.",
    "restart_service": "Restart a running service on a server.",
    "find_recipe": "Find a cooking recipe by ingredient.",
}


@pytest.fixture
def tools():
    return [{"name": name, "description": description} for name, description in TOOLS.items()]


@pytest.fixture
def small(tools):
    return Router.load(tools)


@pytest.fixture(scope="session")
def trained(workplace, cache):
    return Router.load(workplace / "skills", examples=workplace / "examples.jsonl")


@pytest.fixture(scope="session")
def cases(workplace):
    return read_cases(workplace / "cases.jsonl")


@pytest.fixture(scope="session")
def examples(workplace):
    return read_cases(workplace / "examples.jsonl")
