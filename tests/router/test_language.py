import pytest

from skillpick import Router
from skillpick.router.query.language import _is_english, detect_language, is_english


@pytest.mark.parametrize(
    "text",
    [
        "ok",
        "book a flight to Los Angeles",
        "flights Las Vegas to El Paso",
        "MIT license",
        "email José García",
        "call Dan 3pm ET",
        "im free 3pm EST",
        "Los Angeles Las Vegas flights",
        "Based on Kovács et al.",
        "email the résumé to José at the café",
        "how do you say 你好 in French",
        "what does por favor mean",
        "👍 12345",
        "convert 5 µm to Å",
    ],
)
def test_english(text):
    assert is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "好",
        "帮我 review 这个 pull request",
        "查询 get_user_info 的 user_id",
        "какая погода",
        "天気はどう",
        "¿Qué tiempo hace mañana?",
        "quiero reservar una sala",
        "Wie wird das Wetter morgen",
        "je veux annuler ma commande",
        "Ich will mein Passwort in Outlook ändern",
        "Was ist das Wetter in Berlin?",
        "Wat is het weer in Amsterdam?",
    ],
)
def test_not_english(text):
    assert not is_english(text)


def test_japanese_is_not_chinese():
    assert list(map(detect_language, ["明天天气", "明日の天気", "weather"])) == ["chinese", "other", "english"]


def test_a_request_is_examined_once_from_the_check_of_readiness_to_the_question(tools):
    router, request = Router.load(tools, threshold=1), "reserve a meeting room for the quarterly review"
    _is_english.cache_clear()
    assert router.ready_for(request)
    assert router.route(request).question
    assert _is_english.cache_info().misses == 1
