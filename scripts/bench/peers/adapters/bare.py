"""Our 8-bit encoder alone: the floor under every contender that uses it."""

from bench.peers.task import Answer, Embed, Job, Row, Task
from skillpick.index.encoders import ENGLISH, MULTILINGUAL, load_encoder
from skillpick.index.encoders.base import Encoder


def encoder_for(task: Task) -> Encoder:
    return load_encoder((ENGLISH if task.english else MULTILINGUAL).name)


def int8(task: Task) -> Embed:
    """The model's sentence vectors, in the form that peers take."""
    encoder = encoder_for(task)
    return lambda texts: encoder.encode(texts)[:, 0].tolist()


def start(job: Job, _: Embed | None) -> Answer:
    encoder = encoder_for(job.task)

    def answer(case: Row) -> list[str]:
        encoder.encode([case["request"]])
        return []

    return answer
