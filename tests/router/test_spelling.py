from random import Random

import pytest

from skillpick import Router, Skill
from skillpick.eval.typos import english_typo

SKILLS = [
    Skill(name="check_balance", description="Show the balance of an account."),
    Skill(name="book_flight", description="Book a flight to a city."),
    Skill(name="get_weather", description="Tell the weather forecast."),
    Skill(name="plot", description="Draw a chart.", body="It needs numpy."),
    Skill(name="wether", description="Look up a sheep in the flock register."),
    Skill(name="unfreeze_card", description="Unfreeze a card.", examples=("thaw my mastercard",)),
]


@pytest.fixture(scope="module")
def small():
    return Router.load(*SKILLS)


@pytest.fixture(scope="module")
def corrected(small):
    return small._pipelines.get("english").speller.corrected


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("what is my balnace?", "what is my balance?"),
        ("Forcast for today, plesae", "Forecast for today, please"),
        ("book a fllight and a hotrl", "book a flight and a hotel"),
        ("whats my bal ance", "whats my balance"),
        ("SHOW MY BALNACE", "SHOW MY Balance"),
        ("show mybalance", "show my balance"),
        ("forecast for m arch", "forecast for march"),
        ("I did not recieve it", "I did not receive it"),
        ("unfreze my mastercrad", "unfreeze my mastercard"),
    ],
)
def test_a_typo_is_read_as_the_word_meant(corrected, typed, meant):
    assert corrected(typed) == meant


@pytest.mark.parametrize(
    "text",
    [
        "book a flight for Balanse Forcast",
        "open my_balnace, balnace.py, /tmp/balnace, balnace@example.com, getBalnace, balnace2 and `the balnace`",
        "plot it with numpy",
        "is my card unblocked for gbp and vegan food",
        "my debit card isn't on paypal and wasn't in the freezer",
        "do i set up a top up in a day",
        "Flug stornieren",
        "quiero ver el balanse de mi cuenta",
        "查一下我的 balnace 还有多少",
        "half an emoji \ud83d",
    ],
)
def test_names_identifiers_rare_words_and_other_languages_stay(corrected, text):
    assert corrected(text) == text


def test_most_typos_are_undone(corrected):
    request = "please show the balance of this account before you book another flight"
    assert sum(corrected(english_typo(request, Random(seed))) == request for seed in range(200)) >= 180


def test_a_long_text_is_corrected_at_its_ends(corrected):
    middle = "show the balnace of it " * 8000
    done = corrected(f"my acount {middle} the forcast")
    assert done.startswith("my account ") and done.endswith(" the forecast") and done.count("balnace") > 7900


def test_routes_follow_the_word_meant_alone_and_in_a_batch(small):
    typed, meant = ["what is my blaance", "book a fligth"], ["what is my balance", "book a flight"]
    assert [small.route(each).matches for each in typed] == [each.matches for each in small.route_many(typed)]
    assert [small.route(each).matches for each in typed] == [small.route(each).matches for each in meant]


def test_a_name_is_called_only_as_it_was_typed(small):
    pipeline = small._pipelines.get("english")
    assert pipeline.speller.corrected('use "plto" for it') == 'use "plot" for it'
    assert not pipeline.rank('use "plto" for it', (), None, 5).named
    assert small.route('use "wether" for it').matches[0].name == "wether"


def test_typos_are_corrected_for_an_endpoint_too(endpoint, monkeypatch):
    endpoint.answer = lambda body: {
        "data": [{"index": at, "embedding": [1, len(text) % 7, len(text) % 3]} for at, text in enumerate(body["input"])]
    }
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    Router.load(*SKILLS, model="openai:any").route("the forecsat for my cart")
    assert endpoint.bodies[-1]["input"] == ["the forecast for my cart"]
