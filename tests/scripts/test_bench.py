"""The benchmarks are too slow to run here, but a renamed module or subcommand should not break them unnoticed."""

import json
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


def test_taught_counts_taught_and_untaught_skills_apart(bench, capsys, tmp_path):
    def cases(skill, *requests):
        return [{"request": request, "expected": [skill]} for request in requests]

    files = {
        # The description of the first skill misleads, so that only its examples can find it.
        "shop/skills": [{"name": "x1", "description": "Tune a piano."}, {"name": "x2", "description": "Order food."}],
        "shop/test": cases("x1", "is my pizza delivery late") + cases("x2", "order food"),
        "shop": cases("x1", "is my pizza delivery late?", "my pizza delivery is late", "late pizza delivery"),
    }
    (tmp_path / "shop").mkdir()
    for name, rows in files.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
    with pytest.raises(SystemExit, match="0"):
        bench.main("taught", str(tmp_path), str(tmp_path), "shop")
    printed = capsys.readouterr().out
    assert "| descriptions alone | 50.0 (" in printed
    assert "| `teach` alone | 100.0 (" in printed
    assert "| `teach` and ten real examples a skill | - |" in printed
    assert "| shop | half | 100.0 | 100.0 | 0.0 | 100.0 |" in printed
