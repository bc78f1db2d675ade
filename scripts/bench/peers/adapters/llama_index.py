"""LlamaIndex's retrievers, over its FAISS store: the default store gives the same answers more slowly."""

import faiss
from llama_index.core import StorageContext, VectorStoreIndex, load_index_from_storage
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.llms import MockLLM
from llama_index.core.retrievers import BaseRetriever, QueryFusionRetriever
from llama_index.core.schema import TextNode
from llama_index.embeddings.fastembed import FastEmbedEmbedding
from llama_index.vector_stores.faiss import FaissVectorStore

from bench.peers.fastembed_model import NAME
from bench.peers.task import TOP, Answer, Embed, Job

# Its default would take a whole Chinese sentence for one word.
WORDS = r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]{2,}"
DEEP = 30


class Given(BaseEmbedding):
    embed: Embed

    def _get_text_embeddings(self, texts: list[str]) -> list[list[float]]:
        return self.embed(texts)

    def _get_text_embedding(self, text: str) -> list[float]:
        return self.embed([text])[0]

    _get_query_embedding = _get_text_embedding

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return self._get_text_embedding(query)


def start(job: Job, embed: Embed | None) -> Answer:
    faiss.omp_set_num_threads(1)  # Its threads would fight the encoder's.
    retriever = _retriever(job, _index(job, Given(embed=embed) if embed else FastEmbedEmbedding(NAME)))
    return lambda case: [*dict.fromkeys(hit.metadata["skill"] for hit in retriever.retrieve(job.query(case)))][:TOP]


def _index(job: Job, model: BaseEmbedding) -> VectorStoreIndex:
    folder = job.store / "index"
    if folder.exists():
        vectors = FaissVectorStore.from_persist_dir(str(folder))
        storage = StorageContext.from_defaults(vector_store=vectors, persist_dir=str(folder))
        return load_index_from_storage(storage, embed_model=model)
    nodes = [
        TextNode(text=text, metadata={"skill": name}, excluded_embed_metadata_keys=["skill"])
        for name, texts in job.texts().items()
        for text in texts
    ]
    storage = StorageContext.from_defaults(vector_store=FaissVectorStore(faiss.IndexFlatIP(384)))
    index = VectorStoreIndex(nodes, storage_context=storage, embed_model=model)
    storage.persist(folder)
    return index


def _retriever(job: Job, index: VectorStoreIndex) -> BaseRetriever:
    """Fusion, and several nodes a skill, need more hits than there are skills wanted."""
    mode, _, weight = job.settings["search"].partition(" ")
    several = job.task.taught and job.settings["examples"] == "apart"
    depth = DEEP if weight or several else TOP
    dense = index.as_retriever(similarity_top_k=depth)
    if mode == "dense":
        return dense

    from llama_index.retrievers.bm25 import BM25Retriever

    keywords = BM25Retriever.from_defaults(index, similarity_top_k=depth, token_pattern=WORDS)
    if mode == "bm25":
        return keywords
    return QueryFusionRetriever(
        [dense, keywords],
        MockLLM(),  # With one query, it is never called.
        num_queries=1,
        use_async=False,
        mode=mode,
        similarity_top_k=depth,
        retriever_weights=[float(weight), 1 - float(weight)],
    )
