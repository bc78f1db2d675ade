"""Other people's catalogues, which are read only where they lie beside the checkout."""

from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from skillpick.skills.sources import load_catalogue

WILD = Path(__file__).parents[3] / "shared" / "wild"
COUNTS = {
    "skillmd": 170,
    "openapi/netlify": 174,
    "openapi/qdrant": 69,
    "openapi/redocly-museum": 8,
    "mcp/github-mcp-server": 117,
    "mcp/docker-mcp-registry": 24,
    "mcp/tools-list-captures": 57,
}


@pytest.mark.skipif(not WILD.is_dir(), reason="../shared/wild is absent")
@pytest.mark.parametrize("folder", COUNTS)
def test_real_catalogues_load_whole(folder, caplog):
    catalogue = load_catalogue([WILD / folder])
    assert (len({skill.name for skill in catalogue}), caplog.messages) == (COUNTS[folder], [])
    for skill in catalogue:
        assert skill.description
        Draft202012Validator.check_schema(skill.input_schema or {})
