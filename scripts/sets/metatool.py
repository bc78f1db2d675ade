"""MetaTool (github.com/HowieHwong/MetaTool; MIT): plugins, and requests that a model wrote from their descriptions.

The source has no splits. After a seeded shuffle, the first 3,000 cases are test, the next 2,000 val and the rest train.
"""

import csv
import random
from io import StringIO

from sets.rows import Files, case, held_out, marked, skill_name, ten_of_each_skill
from sets.sources import Clones, Source

SOURCE = Source("HowieHwong/MetaTool", "35e81bb7576826e980c80fed8f8c0a2b4a1e6fbb")
TEST, VAL = 3000, 2000


def build(clones: Clones) -> Files:
    source = clones.open(SOURCE)
    plugins = source.json("dataset/plugin_des.json")
    table = csv.DictReader(StringIO(source.read("dataset/data/all_clean_data.csv").decode(), newline=""))
    cases = [case(row["Query"].strip(), skill_name(row["Tool"])) for row in table]
    random.Random(0).shuffle(cases)
    test = marked(cases[:TEST], labelled_by="model")
    files = held_out(test, train=cases[TEST + VAL :], val=cases[TEST : TEST + VAL])
    multi = source.json("dataset/data/multi_tool_query_golden.json")
    return {
        "skills": [{"name": skill_name(name), "description": text} for name, text in plugins.items()],
        **files,
        "train10": ten_of_each_skill(files["train"]),
        "multi": [
            case(row["query"], *map(skill_name, row["tool"]), labelled_by="model", needs_all=True) for row in multi
        ],
    }
