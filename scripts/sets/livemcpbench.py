"""LiveMCPBench (github.com/icip-cas/LiveMCPBench; Apache-2.0): real MCP servers' tools, and tasks that need several.

A name that several servers use becomes `server__name`. The labels name no server, so a label stands for all tools of
its name, and a case's `groups` lists them. Labels that match no tool are dropped.
"""

import re
from collections import Counter, defaultdict

from sets.rows import Files, Row, case, skill_name
from sets.sources import Clones, Source

SOURCE = Source("icip-cas/LiveMCPBench", "a928e57d1ee7a25579b9a7036030faffff72d15b")


def build(clones: Clones) -> Files:
    source = clones.open(SOURCE)
    tools = [
        (server, tool)
        for entry in source.json("tools/LiveMCPTool/tools.json")
        for server, listing in entry["tools"].items()
        for tool in listing["tools"]
    ]
    uses = Counter(tool["name"] for _, tool in tools)
    skills, namesakes = list[Row](), defaultdict[str, list[str]](list)
    for server, tool in tools:
        name = skill_name(tool["name"] if uses[tool["name"]] == 1 else f"{server}__{tool['name']}")
        namesakes[tool["name"]].append(name)
        description = tool["description"] or ""
        skills.append({"name": name, "description": description, "input_schema": tool["inputSchema"], "server": server})
    cases = [_case(task, namesakes) for task in source.json("annotated_data/all_annotations.json")]
    return {"skills": skills, "test": [each for each in cases if each["expected"]]}


def _case(task: Row, namesakes: dict[str, list[str]]) -> Row:
    numbered = task["Annotator Metadata"]["Tools"].splitlines()
    labels = dict.fromkeys(re.sub(r"^\s*\d+\.", "", line).strip() for line in numbered if line.strip())
    groups = [namesakes[label] for label in labels if label in namesakes]
    expected = (name for group in groups for name in group)
    return case(task["Question"].strip(), *expected, groups=groups, n_labelled=len(labels), needs_all=True)
