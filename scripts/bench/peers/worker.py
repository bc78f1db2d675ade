"""A contender's own process. It answers each line of cases with a line of names and seconds."""

import json
import pickle
import sys
from importlib import import_module
from pathlib import Path
from time import perf_counter


def main() -> None:
    adapter, job, on_int8, first_case = pickle.loads(Path(sys.argv[1]).read_bytes())
    start = import_module(f"bench.peers.adapters.{adapter}").start
    int8 = import_module("bench.peers.adapters.bare").int8 if on_int8 else None

    began = perf_counter()
    answer = start(job, int8 and int8(job.task))
    answer(first_case)
    print(perf_counter() - began, flush=True)

    for line in sys.stdin:
        replies = []
        for case in json.loads(line):
            began = perf_counter()
            names = answer(case)
            replies.append((names, perf_counter() - began))
        print(json.dumps(replies), flush=True)


if __name__ == "__main__":
    main()
