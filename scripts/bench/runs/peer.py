"""LlamaIndex's retriever as a top-k filter. It runs in that peer's environment, and prints its settings and recall.

python -m bench.runs.peer FOLDER SPLIT K
"""

import json
import sys
from importlib import import_module
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from bench.peers.task import Answer, Job, Row, Task

CHOICES = {"history": ["ignored", "user"], "text": ["name", "whole"], "search": ["dense", "relative_score 0.7"]}


def recall(answer: Answer, runs: list[Row]) -> tuple[float, float]:
    """Of calls and of runs. The filter chooses again at each of the user's messages."""
    outcomes: list[list[bool]] = []
    for run in runs:
        outcomes.append([])
        offered: list[str] = []
        for position, message in enumerate(run["messages"]):
            if message["role"] == "user":
                offered = answer({"request": message["content"], "history": run["messages"][:position]})
            outcomes[-1] += [call["function"]["name"] in offered for call in message.get("tool_calls") or ()]
    return sum(map(sum, outcomes)) / sum(map(len, outcomes)), sum(map(all, outcomes)) / len(outcomes)


def main(folder: str, split: str, k: str) -> None:
    """The settings that do best on val are measured on the split."""
    task, adapter = Task(Path(folder)), import_module("bench.peers.adapters.llama_index")
    with TemporaryDirectory() as scratch, patch.object(adapter, "TOP", int(k)):
        settings = [dict(zip(CHOICES, values, strict=True)) for values in product(*CHOICES.values())]
        jobs = [Job(task, each | {"examples": "joined"}, Path(), Path(scratch, each["text"])) for each in settings]
        answers = [adapter.start(job, None) for job in jobs]
        best = max(range(len(jobs)), key=lambda at: recall(answers[at], task.rows("val")))
        print(json.dumps([settings[best], *recall(answers[best], task.rows(split))]))


if __name__ == "__main__":
    main(*sys.argv[1:])
