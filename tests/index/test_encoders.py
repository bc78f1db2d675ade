import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from skillpick import Router, SkillpickError
from skillpick.index.encoders import ENGLISH, MULTILINGUAL, FastEncoder, TorchEncoder, converted, load_encoder

TEXTS = [
    "is the 3 pm room free tomorrow?",
    "Refund order R-88, it arrived BROKEN!",
    "x",
    "get_user_info(user_id=7890)",
    "明天下午三点会议室有空吗？",
    "¿Qué tiempo hará mañana en Sevilla?",
    "We met the supplier twice, and they agreed to ship the parts before the end of the quarter. " * 4,
]


@pytest.fixture(scope="module")
def encoder():
    return load_encoder(ENGLISH.name)


@pytest.fixture
def model_folder(tmp_path):
    names = ["config.json", "modules.json", "1_Pooling/config.json", "sentence_bert_config.json", "tokenizer.json"]
    for name in [*names, "tokenizer_config.json", "model.safetensors"]:
        (tmp_path / "model" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ENGLISH.find(name), tmp_path / "model" / name)
    return tmp_path / "model"


@pytest.mark.parametrize("model", [ENGLISH.name, MULTILINGUAL.name])
def test_the_fast_encoder_agrees_with_sentence_transformers(model):
    reference = pytest.importorskip("sentence_transformers").SentenceTransformer(model)
    fast = load_encoder(model)
    cosines = np.vecdot(fast.encode(TEXTS)[:, 0], reference.encode(TEXTS, normalize_embeddings=True))
    assert isinstance(fast, FastEncoder)
    assert cosines.min() > 0.99
    assert cosines.mean() > 0.996


def test_a_vector_depends_on_neither_batch_nor_thread(encoder):
    alone = {text: encoder.encode([text])[0] for text in TEXTS}
    batch = random.Random(0).choices(TEXTS, k=60)
    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(lambda text: encoder.encode([text])[0], batch))
    for text, batched, concurrent in zip(batch, encoder.encode(batch), threaded, strict=True):
        assert np.array_equal(alone[text], batched)
        assert np.array_equal(alone[text], concurrent)


@pytest.mark.parametrize("prefix", ["", "torch:"])
def test_a_text_is_read_past_the_limit_of_the_model(prefix):
    if prefix:
        pytest.importorskip("sentence_transformers")
    filler, ending = "the minutes were read and approved " * 60, "penguins hunt fish under the ice " * 60
    long, start, end = load_encoder(prefix + ENGLISH.name).encode([filler + ending, filler, ending])[:, 0]
    assert long @ end > start @ end + 0.3


def test_the_guard_against_overflow_changes_no_vector(encoder, monkeypatch):
    monkeypatch.setattr("skillpick.index.encoders.fast.sums_overflow", lambda probe: True)
    assert np.allclose(FastEncoder(converted(ENGLISH)).encode(TEXTS), encoder.encode(TEXTS), atol=1e-6)


def test_clauses_are_told_apart_in_one_pass(encoder):
    (rows,) = encoder.read([("book a table for dinner,", "and tell me if it will rain")])
    whole, table, rain = encoder.encode(
        ["book a table for dinner, and tell me if it will rain", "restaurant", "weather"]
    )
    assert np.array_equal(rows[0], whole)
    assert (rows[1:, 0] @ np.array([table[0], rain[0]]).T).argmax(axis=1).tolist() == [0, 1]


def test_a_folder_is_a_model_like_the_one_it_copies(model_folder, encoder, empty_cache):
    copy = load_encoder(str(model_folder))
    assert copy.fingerprint == encoder.fingerprint
    assert np.array_equal(copy.encode(TEXTS), encoder.encode(TEXTS))


def test_a_model_that_pools_another_way_runs_on_torch(model_folder, empty_cache):
    reference = pytest.importorskip("sentence_transformers").SentenceTransformer
    pooling = {"word_embedding_dimension": 384, "pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
    (model_folder / "1_Pooling" / "config.json").write_text(json.dumps(pooling))
    encoder = load_encoder(str(model_folder))
    assert isinstance(encoder, TorchEncoder)
    assert np.allclose(encoder.encode(TEXTS)[:, 0], reference(str(model_folder)).encode(TEXTS), atol=1e-4)


@pytest.mark.parametrize("file", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_damaged_model_is_named(model_folder, empty_cache, file):
    (model_folder / file).write_text("{oops")
    with pytest.raises(SkillpickError, match="is damaged"):
        load_encoder(str(model_folder))


@pytest.fixture
def embeddings(endpoint, encoder):
    """The real model behind an endpoint that keeps to small limits, and answers out of order."""

    def answer(body):
        if len(body["input"]) > 16 or not all(0 < encoder.count_tokens(text) <= 512 for text in body["input"]):
            return 400, {"error": {"message": "too large"}}
        vectors = encoder.encode(body["input"])[:, 0].tolist()
        return {"data": [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)][::-1]}

    endpoint.answer = answer
    return {"model": "mini", "base_url": endpoint.url, "batch_size": 16}


SKILLS = [
    {"name": "forecast", "description": "Get the weather for a town."},
    {"name": "audit", "description": "Audit freezer temperature records, " + "row by row, " * 400},
    {"name": "refund", "description": "Pay back an order.", "examples": ["I want my money back", "cancel the charge"]},
]


def test_an_endpoint_is_called_within_its_limits_and_once(embeddings, endpoint, empty_cache):
    router = Router.load(SKILLS, embeddings=embeddings)
    routes = router.route_many(["will it rain?", "check the freezer records", "return my payment, it was broken"])
    assert [route.matches[0].name for route in routes] == ["forecast", "audit", "refund"]
    endpoint.bodies.clear()
    Router.load(SKILLS, embeddings=embeddings)
    assert endpoint.bodies == []


def test_a_key_goes_only_where_it_was_meant_to(embeddings, endpoint, empty_cache, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    monkeypatch.setenv("OTHER_KEY", "for-this-server")
    Router.load(SKILLS, embeddings=embeddings)
    assert not any("sk-for-openai" in str(headers) for headers in endpoint.headers)
    Router.load(SKILLS, embeddings=embeddings | {"api_key_env": "OTHER_KEY"}).route("rain?")
    assert endpoint.headers[-1]["Authorization"] == "Bearer for-this-server"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((401, {"error": {"message": "bad key hush-hush"}}), r"answered 401: bad key \*\*\*"),
        ({"data": [{"index": 0, "embedding": [1.0]}]}, "as many vectors"),
        ({"hello": "world"}, "not OpenAI's"),
    ],
)
def test_a_failing_endpoint_is_named(embeddings, endpoint, empty_cache, monkeypatch, answer, message):
    monkeypatch.setenv("KEY", "hush-hush")
    endpoint.answer = lambda body: answer
    with pytest.raises(SkillpickError, match=f'"mini" at {endpoint.url} .*{message}'):
        Router.load(SKILLS, embeddings=embeddings | {"api_key_env": "KEY"})


@pytest.mark.parametrize(("vector", "message"), [([1.0, 2.0], "but gave 384 before"), ([0.0] * 384, "is zero")])
def test_unusable_vectors_are_refused(embeddings, endpoint, empty_cache, vector, message):
    Router.load(SKILLS, embeddings=embeddings)
    endpoint.answer = lambda body: {"data": [{"index": 0, "embedding": vector}]}
    with pytest.raises(SkillpickError, match=message):
        Router.load(SKILLS, embeddings=embeddings).route("rain?")


def test_a_mistyped_address_is_refused():
    with pytest.raises(SkillpickError, match="write an address such as"):
        Router.load(SKILLS, embeddings={"model": "mini", "base_url": "http://localhost:11434v1"})


def test_openai_needs_its_key():
    with pytest.raises(SkillpickError, match="Set OPENAI_API_KEY"):
        Router.load(SKILLS, model="openai:text-embedding-3-small")
