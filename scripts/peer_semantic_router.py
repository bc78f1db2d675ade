"""semantic-router on the full-precision ONNX file of our default model, for bench_speed.py.

Its arguments are the skills and any examples. It answers each line of requests with a line of seconds.
"""

import json
import sys
from pathlib import Path
from time import perf_counter

from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from semantic_router import IndexedRouter, Route
from semantic_router.encoders import FastEmbedEncoder

MODEL = "Xenova/all-MiniLM-L6-v2"

skills, *examples = ([json.loads(line) for line in Path(file).read_bytes().splitlines()] for file in sys.argv[1:])
utterances = {skill["name"]: [skill["description"]] for skill in skills}
for case in (case for cases in examples for case in cases):
    for name in case["expected"]:
        utterances[name].append(case["request"])

TextEmbedding.add_custom_model(MODEL, PoolingType.MEAN, normalization=True, sources=ModelSource(hf=MODEL), dim=384)
routes = [Route(name=name, utterances=texts) for name, texts in utterances.items()]
router = IndexedRouter(encoder=FastEmbedEncoder(name=MODEL), routes=routes)

for line in sys.stdin:
    times = []
    for request in json.loads(line):
        start = perf_counter()
        router(request)
        times.append(perf_counter() - start)
    print(json.dumps(times), flush=True)
