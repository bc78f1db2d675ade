"""BANKING77 (Casanueva et al. 2020, PolyAI; CC BY 4.0): customers' questions to a bank, labelled by people.

The splits are those of Zhang et al.'s few-shot collection, which has a val file and ten examples of each intent.
"""

from sets.rows import Files, Row, case, held_out, marked, skill_name, skills_from_labels
from sets.sources import Clones, Commit, Source

FEW_SHOT = Source("jianguoz/Few-Shot-Intent-Detection", "fa9553312b1dba54b1be0aae2d30b13171f898e5")


def build(clones: Clones) -> Files:
    source = clones.open(FEW_SHOT)
    test, train, train10, val = (
        few_shot_cases(source, f"BANKING77/{split}") for split in ("test", "train", "train_10", "valid")
    )
    cases = held_out(marked(test, labelled_by="person"), train10=train10, train=train, val=val)
    return {"skills": skills_from_labels(source.lines("Datasets/BANKING77/train/label")), **cases}


def few_shot_cases(source: Commit, folder: str) -> list[Row]:
    requests, labels = (source.lines(f"Datasets/{folder}/{file}") for file in ("seq.in", "label"))
    return [case(request, skill_name(label)) for request, label in zip(requests, labels, strict=True)]
