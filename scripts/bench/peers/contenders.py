"""Who is compared, and the settings that each peer may choose from."""

from dataclasses import dataclass, field
from typing import Any

from bench.peers import environments
from bench.peers.environments import Environment
from bench.peers.task import Settings


@dataclass(frozen=True)
class Contender:
    name: str
    adapter: str
    environment: Environment
    choices: dict[str, list[Any]] = field(default_factory=dict, compare=False)
    """The first of each is its plain search by embeddings."""

    @property
    def plain(self) -> Settings:
        return {key: values[0] for key, values in self.choices.items()}


PLAIN, TUNED, INT8, KEYWORDS = "as it comes", "best settings", "on our encoder", "BM25"

_HISTORY = ["ignored", "user", "all"]
_TEXT = ["description", "name", "whole"]

BARE = Contender("bare encoder", "bare", environments.OURS)
OURS = Contender("skillpick", "ours", environments.OURS)
# A number after a kind of search is the weight of the embeddings against the keywords.
SEMANTIC_ROUTER = Contender(
    "semantic-router",
    "semantic_router",
    environments.SEMANTIC_ROUTER,
    {
        "history": _HISTORY,
        "text": _TEXT,
        "aggregation": ["mean of 5", "max of 30", "sum of 5", "sum of 10", "sum of 20", "mean of all"],
        "examples": ["apart", "joined"],
        "search": ["dense", "tfidf 0.85", "tfidf 0.7", "tfidf 0.5", "bm25 0.7", "bm25 0.5", "bm25 0.3"],
    },
)
LLAMA_INDEX = Contender(
    "LlamaIndex",
    "llama_index",
    environments.LLAMA_INDEX,
    {
        "history": _HISTORY,
        "text": _TEXT,
        "examples": ["joined", "apart"],
        "search": [
            "dense",
            "bm25",
            "relative_score 0.85",
            "relative_score 0.7",
            "relative_score 0.5",
            "relative_score 0.3",
            "reciprocal_rerank 0.5",
        ],
    },
)
RATEL = Contender(
    "ratel-ai",
    "ratel",
    environments.RATEL,
    {
        "history": _HISTORY,
        "text": ["whole", "name"],
        "examples": ["joined", "apart"],
        "search": ["semantic", "hybrid", "bm25"],
        "intent graph": [False, True],
    },
)
PEERS = [SEMANTIC_ROUTER, LLAMA_INDEX, RATEL]


@dataclass(frozen=True)
class Entry:
    """A contender as it is timed."""

    contender: Contender
    manner: str = ""
    settings: Settings = field(default_factory=dict, compare=False)

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.contender.name, self.manner]))

    @property
    def on_int8(self) -> bool:
        return self.manner == INT8

    @property
    def environment(self) -> Environment:
        return environments.WORKSHOP if self.on_int8 else self.contender.environment

    @property
    def embeds_as_it_comes(self) -> bool:
        return self.contender in PEERS and not self.on_int8 and self.settings["search"] != "bm25"

    @property
    def megabytes(self) -> float | None:
        """Of its install, if it has one of its own."""
        return None if self.on_int8 or self.contender == BARE else self.environment.megabytes
