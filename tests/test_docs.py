import re
import shlex
import tomllib
from pathlib import Path

import pytest

from skillpick.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/routing.md"])
def test_the_python_runs_and_its_assertions_hold(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    code = "\n".join(blocks(ROOT / page, "python"))
    assert "assert" in code
    exec(code, {})


def test_the_first_command_routes(cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    _, _, _, *arguments = shlex.split(blocks(ROOT / "README.md", "sh")[0].splitlines()[0])
    assert cli(*arguments, "--json").json["matches"][0]["name"] == "check_room_availability"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_settings_are_valid_and_links_lead_somewhere(page):
    for block in blocks(page, "toml"):
        Settings.model_validate(tomllib.loads(block))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
