"""The models that contenders run, fetched before anything is timed."""

import json
import shutil
from functools import cache
from pathlib import Path

from fastembed import TextEmbedding

from bench.peers.environments import WORK
from bench.peers.fastembed_model import NAME
from bench.peers.task import Embed
from skillpick.index.encoders import ENGLISH, MULTILINGUAL, load_encoder
from skillpick.index.ngrams import ngrams


def fetch() -> None:
    full_precision()
    ngrams()
    for model in (ENGLISH, MULTILINGUAL):
        load_encoder(model.name)


@cache
def full_precision() -> Embed:
    model = TextEmbedding(NAME, threads=1)
    return lambda texts: [vector.tolist() for vector in model.embed(texts)]


@cache
def unpadded_copy(english: bool) -> Path:
    """For ratel-ai. The English tokenizer pads every text to 128 tokens, which would slow it several times over."""
    model = ENGLISH if english else MULTILINGUAL
    folder = WORK / "models" / model.name
    for name in ("config.json", "1_Pooling/config.json", "model.safetensors"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if not (folder / name).exists():
            shutil.copy(model.find(name), folder / name)
    tokenizer = json.loads(model.find("tokenizer.json").read_bytes())
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer | {"padding": None}))
    return folder
