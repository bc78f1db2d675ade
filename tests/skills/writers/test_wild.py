"""Real catalogues, which are kept beside the repository because their licences are their own."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from skillpick.skills.skill import Skill
from skillpick.skills.sources import load_catalogue
from skillpick.skills.writers import Platform

WILD = Path(__file__).parents[4] / "shared" / "wild"
CATALOGUES = [
    "skillmd",
    "openapi/qdrant",
    "openapi/netlify",
    "openapi/redocly-museum",
    "mcp/docker-mcp-registry",
    "mcp/github-mcp-server",
    "mcp/tools-list-captures",
]

pytestmark = pytest.mark.skipif(not WILD.is_dir(), reason="../shared/wild is absent")


@cache
def load(catalogue: str) -> list[Skill]:
    return list(load_catalogue([WILD / catalogue]).skills)


@pytest.mark.parametrize("catalogue", CATALOGUES)
def test_a_real_catalogue_goes_out_whole(catalogue: str, platform: Platform, accepted: Any) -> None:
    skills = load(catalogue)
    assert len({name for name, _, _ in accepted(skills, platform)}) == len(skills)


def test_qdrants_web_of_references_stays_small_for_gemini(accepted: Any) -> None:
    components = json.loads((WILD / "openapi/qdrant/openapi.json").read_text("utf-8"))["components"]
    schema = {"$ref": "#/components/schemas/QueryRequest", "components": components}
    [(_, _, written)] = accepted([Skill(name="query", input_schema=schema)], "gemini")
    assert written["properties"].keys() == components["schemas"]["QueryRequest"]["properties"].keys()
    assert len(json.dumps(written)) < 100_000
