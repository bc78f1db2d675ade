"""The default encoder: onnxruntime with 8-bit weights."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from itertools import accumulate, chain, pairwise
from math import ceil
from typing import Any

import numpy as np

from skillpick.index.arrays import Floats, unit
from skillpick.index.encoders.base import ModelEncoder, Passage
from skillpick.index.encoders.convert import Model
from skillpick.index.encoders.session import open_session
from skillpick.index.encoders.tokenizer import Tokenizer

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# Every token has attended to the whole passage. Taking half of that back out of a clause's tokens tells
# intents apart as well as encoding each clause again would, at no cost.
_CONTEXT_REMOVED = 0.5
_WORTH_A_POOL, _LARGEST_JOB = 8, 32


class FastEncoder(ModelEncoder):
    """Runs one unpadded text a call, since 8-bit activations are scaled over whatever shares the call."""

    depth = 2

    def __init__(self, model: Model) -> None:
        super().__init__(model.fingerprint, model.prefixes)
        self.tokenizer = Tokenizer(model.tokenizer.tobytes().decode())
        # Cached here, so that the encoder for documents shares the sessions.
        self._session = cache(partial(open_session, model.graph.tobytes()))
        self._callers = deque[None]()
        self._window, self._pools_first_token = model.max_tokens - 2, model.pools_first_token
        self._for_latency = self._session(threads=min(2, CORES))

    def read(self, passages: Sequence[Passage]) -> Iterator[Floats]:
        if len(passages) >= _WORTH_A_POOL:
            return self._read_in_parallel(passages)
        # Two threads answer one caller sooner, but callers who overlap do better with one each.
        self._callers.append(None)
        try:
            return iter(
                self._read_all(self._for_latency if len(self._callers) == 1 else self._for_throughput, passages)
            )
        finally:
            self._callers.pop()

    def count_tokens(self, text: str) -> int:
        return len(self.tokenizer.ids(text))

    def _read_in_parallel(self, passages: Sequence[Passage]) -> Iterator[Floats]:
        session, step = self._for_throughput, min(_LARGEST_JOB, ceil(len(passages) / CORES / 4))
        jobs: deque[Future[list[Floats]]] = deque()
        with ThreadPoolExecutor(CORES) as pool:
            for start in range(0, len(passages), step):
                jobs.append(pool.submit(self._read_all, session, passages[start : start + step]))
                if len(jobs) > 2 * CORES:
                    yield from jobs.popleft().result()
            for job in jobs:
                yield from job.result()

    def _read_all(self, session: Any, passages: Sequence[Passage]) -> list[Floats]:
        return [self._read(session, passage) for passage in passages]

    def _read(self, session: Any, passage: Passage) -> Floats:
        prefix = self.tokenizer.ids(self.prefix.rstrip()) if self.prefix else []
        clauses = [self.tokenizer.ids(clause) for clause in passage]
        states = self._states(session, prefix, list(chain.from_iterable(clauses)))
        whole = self._pooled(states)
        if len(clauses) == 1:
            return unit(whole[None])
        if self._pools_first_token:  # Training gave the other tokens no meaning, so each clause takes its own pass.
            return unit(np.array([whole, *(self._pooled(self._states(session, prefix, ids)) for ids in clauses)]))
        context = whole * (_CONTEXT_REMOVED / states.shape[1])
        spans = pairwise(accumulate(map(len, clauses), initial=1 + len(prefix)))
        return unit(np.array([whole, *(states[:, a:b].sum(axis=1) - context * (b - a) for a, b in spans)]))

    def _pooled(self, states: Floats) -> Floats:
        """The earlier layers are always summed: their first token has hardly seen the text."""
        pooled: Floats = states.sum(axis=1)
        if self._pools_first_token:
            pooled[0] = states[0, 0]
        return pooled

    def _states(self, session: Any, prefix: list[int], ids: list[int]) -> Floats:
        """An array (depth, 1 + token + 1, width). More tokens than the model takes are read in two halves."""
        if len(prefix) + len(ids) > self._window and len(ids) > 1:
            first, second = (
                self._states(session, prefix, half) for half in (ids[: len(ids) // 2], ids[len(ids) // 2 :])
            )
            if self._pools_first_token:
                first[:, 0] += second[:, 0]
            return np.concatenate([first[:, :-1], second[:, 1 + len(prefix) :]], axis=1)
        states: Floats = session.run(None, {"ids": self.tokenizer.with_special_tokens(prefix + ids)})[0]
        return states

    @property
    def _for_throughput(self) -> Any:
        return self._session(threads=1)
