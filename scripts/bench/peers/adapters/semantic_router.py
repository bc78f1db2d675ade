"""semantic-router's IndexedRouter. Its local index keeps nothing between runs, so every start embeds again."""

from semantic_router import IndexedRouter, Route
from semantic_router.encoders import BM25Encoder, DenseEncoder, FastEmbedEncoder, TfidfEncoder

from bench.peers.fastembed_model import NAME
from bench.peers.task import TOP, Answer, Embed, Job

SPARSE = {"tfidf": TfidfEncoder, "bm25": BM25Encoder}


class Given(DenseEncoder):
    embed: Embed

    def __call__(self, docs: list[str]) -> list[list[float]]:
        return self.embed(docs)


def start(job: Job, embed: Embed | None) -> Answer:
    routes = [Route(name=name, utterances=texts) for name, texts in job.texts().items()]
    aggregation, top_k = job.settings["aggregation"].split(" of ")
    sparse, _, alpha = job.settings["search"].partition(" ")
    router = IndexedRouter(
        Given(name="given", embed=embed) if embed else FastEmbedEncoder(name=NAME),
        routes,
        aggregation=aggregation,
        top_k=sum(len(route.utterances) for route in routes) if top_k == "all" else int(top_k),
        **({"sparse_encoder": SPARSE[sparse](), "alpha": float(alpha)} if alpha else {}),
    )
    return lambda case: [choice.name for choice in router(job.query(case), limit=TOP)]
