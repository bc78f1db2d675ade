import json

import pytest

from skillpick import Router


def test_it_sees_ten_matches_and_can_choose_the_last(workplace, endpoint):
    def the_last(body):
        candidates = list(json.loads(body["messages"][-1]["content"])["candidates"])
        assert len(candidates) == 10
        return json.dumps({"skill": candidates[-1], "confidence": 1})

    endpoint.answer = the_last
    router = Router.load(workplace / "skills", threshold=1, second_opinion={"model": "judge", "base_url": endpoint.url})
    tenth = Router.load(workplace / "skills").route("book a meeting room", top_k=10).matches[-1].skill
    route = router.route("book a meeting room")
    assert (route.decision, route.matches[0].skill, len(route.matches)) == (
        "select",
        tenth,
        5,
    ) and tenth in route.offered


@pytest.mark.parametrize(("confidence", "leads"), [(0.99, True), (0.01, False)])
def test_an_unsure_choice_comes_first_only_if_it_is_surer_than_the_router(workplace, endpoint, confidence, leads):
    endpoint.answer = lambda body: json.dumps({"skill": "release_room", "confidence": confidence})
    router = Router.load(workplace / "skills", threshold=1, second_opinion={"model": "judge", "base_url": endpoint.url})
    route = router.route("is the 3 pm room free tomorrow?")
    assert route.decision == "ask" and "unsure too" in route.note
    assert (route.matches[0].name == "release_room") == route.question.startswith("Do you mean release_room") == leads
