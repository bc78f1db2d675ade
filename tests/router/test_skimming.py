import random

import pytest

from skillpick.router.parameters import Parsing
from skillpick.router.router import LONGEST_REQUEST


def diary(characters, seed):
    """Distinct sentences, in which a word of the catalogue keeps coming back."""
    draw, places = random.Random(seed), ("river", "town", "hill", "forest", "harbour")
    days = (f"On day {draw.randrange(10**6)} we walked to the {draw.choice(places)}." for _ in range(characters // 30))
    return " ".join(days)[:characters].rpartition(" On ")[0]


@pytest.mark.parametrize("share_before", [0, 0.3, 0.8, 1])
def test_an_ask_is_found_in_the_longest_request_from_a_few_passages(small, embedded, share_before):
    room = LONGEST_REQUEST - 100
    before, after = diary(int(room * share_before), 1), diary(int(room * (1 - share_before)), 2)
    route = small.route(f"{before} Please refund the payment for my order. {after}")
    assert route.matches[0].name == "refund_order"
    assert sum(map(len, embedded)) <= (Parsing.max_passages + 2) * Parsing.passage_bytes


@pytest.mark.parametrize("layout", ["{ask}\n{text}", "{text}\n{ask}"])
def test_an_ask_at_an_edge_needs_no_keyword(small, layout):
    request = layout.format(ask="I want my purchase reimbursed.", text=diary(40_000, 3))
    route = small.route(request)
    assert "refund_order" in [match.name for match in route.matches[:2]]
    assert small.route_many(["hello", request])[1] == route
