"""SkillsBench in January 2026, from a fork (Apache-2.0): long tasks that people wrote, each with its SKILL.md folders.

A skill is named after its folder, and of differing copies the commonest is kept. A skill is left out if any copy says
that it is proprietary, and so are the tasks that have no other.
"""

import re
from collections import Counter, defaultdict

import yaml

from sets.rows import Files, Row, case
from sets.sources import Clones, Source

SOURCE = Source("KaiserWhoLearns/skillsbench", "037a854d3d15ef93a016bb8425124a195e7d5ad9")
SKILL_FILE = re.compile(r"tasks/([^/]+)/environment/skills/([^/]+)/SKILL\.md", re.IGNORECASE)
FRONT_MATTER = re.compile(r"(?:---\n(.*?)\n---)?(.*)", re.DOTALL)
HOME_FOLDER = re.compile(r"(?<=Project: )/Users/\w+/work/")
"""One skill quotes a path on its author's machine."""


def build(clones: Clones) -> Files:
    source = clones.open(SOURCE)
    copies, needs = defaultdict[str, Counter[str]](Counter), defaultdict[str, list[str]](list)
    for found in filter(None, map(SKILL_FILE.fullmatch, source.paths("tasks"))):
        task, name = found.groups()
        copies[name]["\n".join(source.lines(found[0]))] += 1
        needs[task].append(name)
    free = sorted(name for name, texts in copies.items() if not any(map(_is_proprietary, texts)))
    cases = []
    for task in sorted(needs):
        if expected := sorted(name for name in needs[task] if name in free):
            request = source.read(f"tasks/{task}/instruction.md").decode().strip()
            cases.append(case(request, *expected, task=task, labelled_by="person", needs_all=True))
    return {"skills": [_skill(name, copies[name].most_common(1)[0][0]) for name in free], "test": cases}


def _skill(name: str, text: str) -> Row:
    fields, body = _parsed(text)
    description = fields.get("description", "").strip()
    return {"name": name, "description": description, "body": HOME_FOLDER.sub("~/projects/", body)}


def _is_proprietary(text: str) -> bool:
    return "Proprietary" in _parsed(text)[0].get("license", "")


def _parsed(text: str) -> tuple[Row, str]:
    head, body = FRONT_MATTER.findall(text)[0]
    return yaml.safe_load(head) or {}, body.strip()
