"""The default encoder: onnxruntime with 8-bit weights."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from itertools import accumulate, chain, pairwise
from math import ceil
from typing import Any, TypeVar

import numpy as np

from skillpick.index.arrays import Floats, unit
from skillpick.index.encoders.base import ModelEncoder, Passage, Tagged
from skillpick.index.encoders.convert import Model
from skillpick.index.encoders.session import open_session
from skillpick.index.encoders.tagger import Role, Tagger
from skillpick.index.encoders.tokenizer import Tokenizer

Result = TypeVar("Result")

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
        self.tokenizer = Tokenizer(model.tokenizer.decode())
        # Cached here, so that the encoder for documents shares the sessions.
        self._session = cache(partial(open_session, model.graph))
        self._callers = deque[None]()
        self._window, self._pools_first_token = model.max_tokens - 2, model.pools_first_token
        self._for_latency = self._session(threads=min(2, CORES))

    def read(self, passages: Sequence[Passage]) -> Iterator[Floats]:
        return self._each(self._read, passages)

    def tag(self, passages: Sequence[Passage], tagger: Tagger | None) -> Iterator[Tagged]:
        return self._each(partial(self._tag, tagger), passages) if tagger else super().tag(passages, None)

    def tokens(self, passage: Passage) -> tuple[Floats, list[int], Floats]:
        """What a tagger is fitted on: the tokens' states, those that start a clause, and their lengths."""
        clauses, states = self._run(self._for_throughput, passage)
        return states[:, 1:-1], _starts(clauses), np.array(self._lengths(passage, clauses))

    def count_tokens(self, text: str) -> int:
        return len(self.tokenizer.ids(text))

    def _each(self, work: Callable[[Any, Passage], Result], passages: Sequence[Passage]) -> Iterator[Result]:
        if len(passages) >= _WORTH_A_POOL:
            return _in_parallel(partial(work, self._for_throughput), passages)
        # Two threads answer one caller sooner, but callers who overlap do better with one each.
        self._callers.append(None)
        try:
            session = self._for_latency if len(self._callers) == 1 else self._for_throughput
            return iter([work(session, passage) for passage in passages])
        finally:
            self._callers.pop()

    def _read(self, session: Any, passage: Passage) -> Floats:
        return self._vectors(session, *self._run(session, passage))

    def _tag(self, tagger: Tagger, session: Any, passage: Passage) -> Tagged:
        clauses, states = self._run(session, passage)
        own = states[:, 1 + len(self._prefix_ids()) : -1]
        tags = np.empty((own.shape[1], len(Role) + 1), np.float32)
        if len(tags):
            tags[:, :-1], tags[:, -1] = tagger.roles(own, _starts(clauses)), self._lengths(passage, clauses)
        return Tagged(self._vectors(session, clauses, states), tags)

    def _run(self, session: Any, passage: Passage) -> tuple[list[list[int]], Floats]:
        """The token ids of each clause, and the states of them all."""
        clauses = [self.tokenizer.ids(clause) for clause in passage]
        return clauses, self._states(session, self._prefix_ids(), list(chain.from_iterable(clauses)))

    def _prefix_ids(self) -> list[int]:
        return self.tokenizer.ids(self.prefix.rstrip()) if self.prefix else []

    def _lengths(self, passage: Passage, clauses: list[list[int]]) -> list[float]:
        """Tokenizers give no offsets from 1.0 on. What normalising adds or drops is spread over its clause."""
        lengths: list[float] = []
        for text, ids in zip(passage, clauses, strict=True):
            pieces = list(map(self.tokenizer.length, ids))
            scale = len("".join(text.split())) / (sum(pieces) or 1)
            lengths += pieces if scale == 1 else [scale * each for each in pieces]
        return lengths

    def _vectors(self, session: Any, clauses: list[list[int]], states: Floats) -> Floats:
        whole = self._pooled(states)
        if len(clauses) == 1:
            return unit(whole[None])
        prefix = self._prefix_ids()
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


def _in_parallel(work: Callable[[Passage], Result], passages: Sequence[Passage]) -> Iterator[Result]:
    step = min(_LARGEST_JOB, ceil(len(passages) / CORES / 4))
    jobs: deque[Future[list[Result]]] = deque()
    with ThreadPoolExecutor(CORES) as pool:
        for start in range(0, len(passages), step):
            jobs.append(pool.submit(list, map(work, passages[start : start + step])))
            if len(jobs) > 2 * CORES:
                yield from jobs.popleft().result()
        for job in jobs:
            yield from job.result()


def _starts(clauses: list[list[int]]) -> list[int]:
    return [start for start, ids in zip(accumulate(map(len, clauses), initial=0), clauses, strict=False) if ids]
