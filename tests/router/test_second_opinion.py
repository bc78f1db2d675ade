import json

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
