"""The benchmarks are too slow to run here, but a renamed module or subcommand should not break them unnoticed."""

import re
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return import_module("bench.__main__")


def test_every_subcommand_loads_and_is_in_the_manual(bench, capsys):
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    assert set(re.findall(r"python scripts/bench ([a-z]+)", manual)) == set(bench.SUBCOMMANDS)
    for name in bench.SUBCOMMANDS:
        with pytest.raises(SystemExit, match="0"):
            bench.main(name, "--help")
        assert f"Usage: python scripts/bench {name}" in capsys.readouterr().out


def test_a_missing_set_is_named_with_the_command_that_builds_it(bench, capsys, tmp_path):
    with pytest.raises(SystemExit, match="2"):
        bench.main("accuracy", str(tmp_path), "conversations")
    assert f"python scripts/sets {tmp_path} sgd_merged" in capsys.readouterr().err
