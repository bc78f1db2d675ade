import itertools
import random

import numpy as np
import pytest

from skillpick import Router
from skillpick.index import vectors
from skillpick.index.arrays import highest, unit
from skillpick.index.vectors import VectorIndex
from skillpick.router.parameters import Indexing, Ridge
from skillpick.router.retrieve import indexing
from skillpick.skills.sources import load_catalogue

ACTIONS = "create delete rename export share print archive restore count sign".split()  # noqa: SIM905
THINGS = "invoice photo ticket contract playlist recipe timesheet backup survey lease".split()  # noqa: SIM905
PLACES = "school clinic harbour farm theatre factory library airport bakery stadium mine zoo".split()  # noqa: SIM905


@pytest.fixture
def skills(monkeypatch):
    """1,200 of them, with the sizes lowered so that they count as a large catalogue."""
    monkeypatch.setattr(vectors, "MOST_EXACT", 1100)
    monkeypatch.setattr(Indexing, "segment_size", 100)
    return [
        {"name": f"{place}_{thing}_{action}", "tags": [place]}
        for place, thing, action in itertools.product(PLACES, THINGS, ACTIONS)
    ]


def test_an_edit_indexes_one_segment_and_routes_as_a_fresh_build_does(skills, monkeypatch, empty_cache, write):
    for skill in skills:
        skill["description"] = "A record."
    Router.load(write("skills.jsonl", skills))
    skills.insert(600, {"name": "tides", "description": "Tell when high water is. It covers every coast."})
    del skills[601]

    seen, views = [], indexing.views
    monkeypatch.setattr(indexing, "views", lambda skill: seen.append(skill.name) or views(skill))
    edited = Router.load(source := write("skills.jsonl", skills))
    assert "tides" in seen
    assert len(seen) < len(skills) / 3
    assert edited.route("when is high water?").matches[0].name == "tides"

    for file in [*empty_cache.glob("fit/*"), *empty_cache.glob("entries/*")]:
        file.unlink()
    requests = ["when is high water?", "sign the lease of the zoo", "count the photos, then print an invoice"]
    assert Router.load(source).route_many(requests) == edited.route_many(requests)

    assert edited.route("sign the lease of the zoo").matches[0].name == "zoo_lease_sign"
    assert edited.route("sign the lease of the zoo", only="farm").matches[0].name == "farm_lease_sign"
    assert [match.name for match in edited.route("sign the lease", only=["tides"]).matches] == ["tides"]


def test_follow_ups_and_long_requests_get_what_exact_search_gives(skills, monkeypatch):
    source = [skill | {"description": "A record."} for skill in skills]
    approximate = Router(load_catalogue([source]), transient=True)
    monkeypatch.setattr(vectors, "MOST_EXACT", 10**6)
    exact = Router(approximate.catalogue, transient=True)
    filler = " ".join(f"On day {day} we walked along the river and talked." for day in range(30))

    for skill in random.Random(0).sample(skills, 12):
        ask = "{2} the {1} of the {0}".format(*skill["name"].split("_"))
        history = [{"role": "user", "content": ask}, {"role": "assistant", "content": "Shall I do that?"}]
        for request, before in [("yes please", history), ("what about tomorrow?", history), (f"{ask}. {filler}", [])]:
            ours, theirs = (each.route(request, history=before).matches[0] for each in (approximate, exact))
            assert (ours.name, ours.confidence) == (theirs.name, pytest.approx(theirs.confidence, abs=0.02))


def test_skills_that_the_regression_leaves_out_still_learn_from_their_examples(tools, monkeypatch):
    monkeypatch.setattr(Ridge, "landmarks", 1)
    tools[0]["examples"] = ["do I need an umbrella", "is it a day for the beach"]
    tools[3]["examples"] = ["where is my stuff"]
    router = Router.load(tools)
    assert router.route("where's my stuff now").matches[0].name == "track_parcel"
    assert router.route("should I take an umbrella").matches[0].name == "get_forecast"


@pytest.mark.parametrize("width", [64, 65])
def test_a_search_finds_the_nearest_and_gives_their_exact_cosines(width):
    chance = np.random.default_rng(0)
    points = unit(chance.normal(size=(5000, width)).astype(np.float32))
    owners = np.concatenate([np.arange(4000), chance.integers(4000, size=1000)])
    index = VectorIndex.of(points, owners)
    assert bool(len(index.quantised)) == (width == 64)
    for query, among in zip(points[:30], itertools.cycle([None, chance.random(4000) < 0.3, np.arange(4000) < 7])):
        exact = np.full(4000, -1, np.float32)
        np.maximum.at(exact, owners, points @ query)
        nearest = highest(exact if among is None else np.where(among, exact, -1), 5)
        assert np.allclose(index.similarities(query, 256, among, np.zeros(4000))[nearest], exact[nearest], atol=1e-6)


def test_the_highest_scores_are_those_of_a_stable_sort():
    chance = random.Random(0)
    for seed in range(200):
        size, levels, count = chance.choice([3, 513, 700, 9999]), chance.choice([1, 3, 10**6]), chance.randint(1, 300)
        scores = np.random.default_rng(seed).integers(levels, size=size).astype(np.float32)
        assert highest(scores, count).tolist() == np.argsort(-scores, kind="stable")[:count].tolist()
