"""MASSIVE in Chinese (FitzGerald et al. 2022, Amazon; CC BY 4.0): requests to an assistant, translated by people.

The source is a third party's copy, which has not been compared with Amazon's archive. Its Chinese sheet has no labels,
so each request takes its label and split from the English one with the same id.
"""

from io import BytesIO

from python_calamine import CalamineWorkbook

from sets.rows import Files, Row, case, held_out, marked, skills_from_labels, ten_of_each_skill
from sets.sources import Clones, Source

SOURCE = Source("mikemwai/massive", "e7429d84e3e71810813bf3fbe22a513215417f17")


def build(clones: Clones) -> Files:
    source = clones.open(SOURCE)
    workbook = CalamineWorkbook.from_filelike(BytesIO(source.read("output/xlsx/en-zh-CN.xlsx")))
    chinese = {row[0]: str(row[1]) for row in workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()}

    def cases(split: str) -> list[Row]:
        english = source.json_lines(f"output/ttd/en-US_{split}.jsonl")
        return [case(chinese[row["id"]], row["intent"], id=row["id"]) for row in english]

    files = held_out(marked(cases("test"), labelled_by="person"), train=cases("train"), val=cases("dev"))
    skills = skills_from_labels(each["expected"][0] for each in files["train"])
    return {"skills": skills, **files, "train10": ten_of_each_skill(files["train"])}
