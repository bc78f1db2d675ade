import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture
def imported(cli, tmp_path, monkeypatch):
    """imported(log) runs the command afresh and gives its report and rows. By default all are examples."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, share=0):
        shutil.rmtree("imported", ignore_errors=True)
        finished = cli("import", *arguments, "--test-share", share, "--json")
        assert finished.code == 0, finished.err
        report, rows = finished.json, {"examples": [], "cases": [], "runs": [], "test_runs": []}
        for kind, file in report["written"].items():
            rows[kind] = [json.loads(line) for line in Path(file).read_bytes().splitlines()]
        labels = [(row["request"], *row["expected"]) for row in rows["examples"]]
        return SimpleNamespace(report=report, labels=labels, err=finished.err, **rows)

    return run
