import json
from contextlib import ExitStack
from textwrap import dedent

import pytest

from skillpick.runtime.runner import Runner
from skillpick.settings import Settings
from skillpick.skills.sources import load_catalogue


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def examples(workplace):
    return workplace.with_name("skills")


@pytest.fixture
def runner():
    """runner(*sources, handlers={...}, **settings) takes the keys of [run]."""
    with ExitStack() as stack:

        def runner(*sources, handlers=None, **settings):
            return stack.enter_context(Runner(load_catalogue(sources), Settings.load(run=settings), handlers))

        yield runner


@pytest.fixture
def folder(write):
    """folder(name, code, **fields) writes a skill folder under skills/."""

    def folder(name, code, at=None, tests=None, **fields):
        home = f"skills/{at or name}"
        write(f"{home}/skill.yaml", json.dumps({"name": name, "description": f"Does {name}."} | fields))
        if tests:
            write(f"{home}/tests/test_it.py", dedent(tests))
        return write(f"{home}/core.py", dedent(code)).parent

    return folder
