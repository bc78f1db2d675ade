"""CLINC150 (Larson et al. 2019; CC BY 3.0): crowd workers' requests to an assistant, some of them out of scope.

The ten examples of each intent are those of the few-shot collection that banking77 comes from.
"""

from sets import banking77
from sets.rows import Files, Row, case, held_out, marked, skills_from_labels
from sets.sources import Clones, Source

SOURCE = Source("clinc/oos-eval", "828f8093932c8fe6ca7936c3d2e52903b1c523de")


def build(clones: Clones) -> Files:
    data = clones.open(SOURCE).json("data/data_full.json")

    def cases(split: str) -> list[Row]:
        in_scope = [case(request, label) for request, label in data[split]]
        return in_scope + [case(request) for request, _ in data[f"oos_{split}"]]

    train10 = banking77.few_shot_cases(clones.open(banking77.FEW_SHOT), "CLINC150/train_10")
    files = held_out(
        marked(cases("test"), labelled_by="person"), train10=train10, train=cases("train"), val=cases("val")
    )
    return {"skills": skills_from_labels(label for _, label in data["train"]), **files}
