import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import pytest
from safetensors.numpy import load_file, save_file

from skillpick import Router, SkillpickError
from skillpick.index.arrays import unit
from skillpick.index.encoders import ENGLISH, GRANITE, MULTILINGUAL, FastEncoder, TorchEncoder, converted, load_encoder
from skillpick.index.encoders.graph import quantized
from skillpick.index.encoders.prefixes import Prefixes, model_prefixes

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


def update(file, **changes):
    file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | changes))


@pytest.mark.parametrize("model", [ENGLISH.name, MULTILINGUAL.name, GRANITE.name])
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


def test_neighbouring_weights_cannot_overflow_sixteen_bits():
    rows = np.random.default_rng(0).normal([[0], [1], [-9]], 1, (200, 3, 65)).astype(np.float32).reshape(-1, 65)
    rounded, scales = quantized(rows, in_pairs=True)
    assert 255 * np.abs(rounded[:, :-1:2].astype(int) + rounded[:, 1::2]).max() < 2**15
    assert np.all(np.abs(rounded * scales[:, None] - rows) <= 0.501 * scales[:, None])


def test_vectors_are_those_of_the_kernels_that_never_overflow(encoder):
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.x64quantprecision", "1")
    exact = onnxruntime.InferenceSession(converted(ENGLISH).graph, options)
    for text in TEXTS:
        (states,) = exact.run(None, {"ids": encoder.tokenizer.with_special_tokens(encoder.tokenizer.ids(text))})
        assert np.allclose(unit(states.sum(axis=1)), encoder.encode([text])[0], atol=1e-6)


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


def test_roberta_counts_positions_from_after_the_padding_token(model_folder, encoder, empty_cache):
    weights, name = load_file(model_folder / "model.safetensors"), "embeddings.position_embeddings.weight"
    weights[name] = np.concatenate([np.ones_like(weights[name][:2]), weights[name]])
    save_file(weights, model_folder / "model.safetensors")
    update(model_folder / "config.json", model_type="xlm-roberta", pad_token_id=1, max_position_embeddings=514)
    assert np.array_equal(load_encoder(str(model_folder)).encode(TEXTS), encoder.encode(TEXTS))


def test_weights_may_be_bfloat16(model_folder, encoder, empty_cache):
    file = model_folder / "model.safetensors"
    floats = {name: each for name, each in load_file(file).items() if each.dtype == np.float32}
    save_file({name: (each.view(np.uint32) >> 16).astype(np.uint16) for name, each in floats.items()}, file)
    content = file.read_bytes()
    end = 8 + int.from_bytes(content[:8], "little")
    header = content[8:end].replace(b'"U16"', b'"BF16"')
    file.write_bytes(len(header).to_bytes(8, "little") + header + content[end:])
    assert np.vecdot(load_encoder(str(model_folder)).encode(TEXTS), encoder.encode(TEXTS)).min() > 0.99


def test_first_token_pooling_reads_each_clause_and_all_of_a_long_text(model_folder, encoder, empty_cache):
    update(model_folder / "1_Pooling" / "config.json", pooling_mode_cls_token=True, pooling_mode_mean_tokens=False)
    first = load_encoder(str(model_folder))
    assert first.fingerprint != encoder.fingerprint
    assert np.vecdot(first.encode(TEXTS), encoder.encode(TEXTS))[:, 0].max() < 0.9
    clauses = ("book a table,", "and tell me if it will rain")
    assert np.array_equal(next(first.read([clauses])), first.encode([" ".join(clauses), *clauses]))
    filler, ending = "the minutes were read and approved " * 40, "birds hunt fish under the ice " * 40
    long, start, end = first.encode([filler + ending, filler, ending])[:, 0]
    assert long @ end == pytest.approx(long @ start, abs=0.03)


@pytest.mark.parametrize("runtime", ["", "torch:"])
def test_declared_prompts_stand_before_queries_and_documents(model_folder, empty_cache, runtime):
    if runtime:
        pytest.importorskip("sentence_transformers")
    update(model_folder / "config_sentence_transformers.json", prompts={"query": "ask: ", "document": "tool: "})
    plain, prompted = load_encoder(runtime + ENGLISH.name), load_encoder(f"{runtime}{model_folder}")
    documents = prompted.for_documents()
    assert np.allclose(prompted.encode(TEXTS), plain.encode([f"ask: {text}" for text in TEXTS]), atol=1e-5)
    assert np.allclose(documents.encode(TEXTS), plain.encode([f"tool: {text}" for text in TEXTS]), atol=1e-5)
    assert len({plain.fingerprint, prompted.fingerprint, documents.fingerprint}) == 3
    assert documents.encode(["word " * 254, "word " * 2000]).shape[0] == 2


@pytest.mark.parametrize(
    ("name", "prompts", "default", "expected"),
    [
        ("intfloat/e5-small-v2", {"query": "", "document": ""}, None, ("query: ", "passage: ")),
        ("models/multilingual-e5-large", {}, None, ("query: ", "passage: ")),
        ("intfloat/multilingual-e5-large-instruct", {}, None, ("", "")),
        ("cafe5-base", {}, None, ("", "")),
        ("ours", {"query": "Find: "}, None, ("Find: ", "")),
        ("ours", {"query": "q ", "passage": "p "}, None, ("q ", "p ")),
        ("ours", {"any": "Text: "}, "any", ("Text: ", "Text: ")),
    ],
)
def test_which_prefixes_a_model_takes(name, prompts, default, expected):
    assert model_prefixes(name, prompts, default) == Prefixes(*expected)


def test_a_tuned_model_takes_the_prefixes_that_it_was_tuned_with(write):
    file = write("e5-small-ours/tuning.json", {"original": "intfloat/e5-small-v2", "alone": True, "requests": []})
    assert model_prefixes(str(file.parent), {"query": "Find: "}, None) == Prefixes()
    update(file, prefixes={"query": "q ", "document": "d "})
    assert model_prefixes(str(file.parent), {}, None) == Prefixes("q ", "d ")


def test_a_model_that_pools_another_way_runs_on_torch(model_folder, empty_cache):
    reference = pytest.importorskip("sentence_transformers").SentenceTransformer
    pooling = {"word_embedding_dimension": 384, "pooling_mode_max_tokens": True, "pooling_mode_mean_tokens": False}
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


def test_skills_are_documents_and_requests_and_examples_are_queries(embeddings, endpoint, empty_cache):
    Router.load(SKILLS, embeddings=embeddings | {"model": "intfloat/e5-small-v2"}).route("rain?")
    sent = {text for body in endpoint.bodies for text in body["input"]}
    assert {"passage: Pay back an order.", "query: I want my money back", "query: rain?"} <= sent
    assert all(text.startswith(("query: ", "passage: ")) for text in sent)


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
