import numpy as np
import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier, visit_counts

from skillpick import Router, SkillpickError
from skillpick.eval.evaluation import evaluate
from skillpick.index.encoders import MULTILINGUAL, load_encoder
from skillpick.index.ngrams import LANGUAGES, ngrams
from skillpick.router.query.language import detect_language, in_doubt, is_english
from skillpick.router.query.spelling import Speller
from skillpick.router.query.vocabulary import Unigrams
from skillpick.router.steps import RunPolicy
from skillpick.skills.case import Case, Message
from skillpick.skills.run import ChatMessage


def doubted(text, history=()):
    return in_doubt(text, history, Speller(Unigrams.of({}), []).chance)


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
        "calculate π",
        "cancle my meetnig",
        "shedule meating tomorow",
        "email josé garcía müller",
        "call juan de la cruz",
        "email Дмитрий Иванов",
        "call 王伟",
        "meeting with 田中太郎",
        "flights São Paulo",
        "kubectl rollout nginx",
        "jalapeño calories",
        "run rechnung_erstellen",
        "mode[OFLAG] = mode[OFLAG] & ~(OPOST)",
        "aaaaaaaaaaaaah",
        "prev = prf(prev)",
        "kafka lag kafka lag kafka lag",
    ],
)
def test_english(text):
    assert is_english(text)
    assert not doubted(text)


@pytest.mark.parametrize(
    "text",
    [
        "好",
        "帮我 review 这个 pull request",
        "查询 get_user_info 的 user_id",
        "token 过期",
        "какая погода",
        "天気はどう",
        "¿Qué tiempo hace mañana?",
        "quiero reservar una sala",
        "Wie wird das Wetter morgen",
        "je veux annuler ma commande",
        "Ich will mein Passwort in Outlook ändern",
        "Wat is het weer in Amsterdam?",
    ],
)
def test_not_english(text):
    assert not is_english(text)


def test_the_table_holds_the_odds_of_the_packages_model():
    model, words = LanguageIdentifier.from_model_file(MODEL_FILE), ["hủy", "the", "réunion", "odwołaj", "a"]
    visits = visit_counts(model.tk_nextmove, model._rowbase, model.tk_output, f" {' '.join(words)} ".encode())
    english, *others = sum(count * model.nb_ptc[at].astype(float) for at, count in visits.items())[
        [model.nb_classes.index(each) for each in ["en", *LANGUAGES]]
    ]
    assert ngrams().of(words).shape == (len(words), len(LANGUAGES))
    assert ngrams().of(words).sum(axis=0) == pytest.approx(np.array(others) - english, abs=0.1)


@pytest.mark.parametrize("text", ["???", "\ud800 é", "ǆ ß", "é " * 9999, "a" * 200_000], ids=range(5))
def test_any_text_has_a_language(text):
    assert detect_language(text) in ("english", "other")
    assert doubted(text) in (True, False)


def test_japanese_is_not_chinese():
    assert list(map(detect_language, ["明天天气", "明日の天気", "weather"])) == ["chinese", "other", "english"]


@pytest.mark.parametrize(
    "text",
    [
        "Flug stornieren",
        "FLUG STORNIEREN!",
        "reservar sala mañana",
        "reservar sala manana",
        "annuler réunion",
        "annuler re\u0301union",
        "Was ist das Wetter in Berlin?",
        "wachtwoord vergeten",
        "şifremi unuttum",
        "İptal edelim",
        "odwołaj spotkanie",
        "batalkan rapat",
    ],
)
def test_a_few_foreign_words_are_at_least_doubted(text):
    assert doubted(text)
    assert doubted("ok", [Message(role="user", content=text)])


def test_a_short_foreign_request_finds_its_skill_alone_or_in_a_batch(workplace):
    router = Router.load(workplace / "skills" / "travel.yaml", workplace / "skills" / "calendar.yaml")
    wanted = {
        "Flug stornieren": "cancel_travel_booking",
        "annuler réunion": "cancel_meeting",
        "hotel boeken": "book_hotel",
    }
    routes = router.route_many(wanted)
    assert routes == list(map(router.route, wanted))
    for route, name in zip(routes, wanted.values(), strict=True):
        assert name in [skill.name for skill in route.offered]


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_a_foreign_request_is_offered_its_skill_in_any_case(workplace, case):
    router = Router.load(settings=workplace / "skillpick.toml")
    for request, name in {"Flug stornieren": "cancel_travel_booking", "Reservar sala mañana": "book_room"}.items():
        assert name in [skill.name for skill in router.route(case(request)).offered]
        assert name in RunPolicy(router).offer([ChatMessage("user", case(request))])


def test_truecasing_leaves_identifiers_and_acronyms(tools):
    corrected = Router.load(tools)._pipelines.get("other").speller.corrected
    assert corrected("JE VEUX ANNULER MA COMMANDE") == corrected("je veux Annuler ma Commande")
    for text in ("je veux ouvrir `Ma Commande` dans GitHub et Ma_Commande en PDF", "帮我查 PTO"):
        assert corrected(text) == text


def test_the_words_of_the_catalogue_raise_no_doubt(tools):
    assert not Router.load(tools).ready_for("asana todos")
    assert Router.load(tools, {"name": "asana", "description": "List the todos in Asana."}).ready_for("asana todos")


@pytest.fixture
def offline(monkeypatch):
    """The attempts to load the multilingual model, which all fail."""

    def load(model):
        if model != MULTILINGUAL.name:
            return load_encoder(model)
        attempts.append(model)
        raise SkillpickError("cannot download the model.")

    attempts = []
    monkeypatch.setattr("skillpick.router.pipeline.load_encoder", load)
    return attempts


def test_without_the_multilingual_model_a_route_is_provisional(tools, offline):
    router = Router.load(tools, threshold=0.01)
    for route in [router.route("get_forecast 明天会下雨吗"), *router.route_many(["Flug stornieren", "какая погода"])]:
        assert (route.decision, route.provisional, len(route.offered)) == ("ask", True, len(tools))
        assert route.matches[0].confidence <= 0.5
    assert router.route("will it rain?").decision == "select"
    assert len(offline) == 1


def test_provisional_routes_are_not_measured(tools, offline):
    with pytest.raises(SkillpickError, match="cannot download"):
        evaluate(Router.load(tools), [Case(request="明天会下雨吗", expected=("get_forecast",))])


def test_a_run_is_offered_every_tool_until_the_model_is_there(tools, offline, monkeypatch):
    policy, messages = RunPolicy(Router.load(tools, top_k=1)), [ChatMessage("user", "明天会下雨吗")]
    assert len(policy.offer(messages)) == len(tools)
    monkeypatch.setattr("skillpick.router.pipeline.load_encoder", load_encoder)
    policy.router.prepare(multilingual=True)
    assert policy.offer(messages) == ["get_forecast"]
