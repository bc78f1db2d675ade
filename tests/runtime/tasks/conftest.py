import json
from contextlib import ExitStack
from datetime import date, timedelta

import pytest

from skillpick import SkillRegistry
from skillpick.runtime.tasks import Tasks
from tests.postgres import postgres, postgres_url

__all__ = ["postgres", "postgres_url"]


@pytest.fixture
def plans(examples):
    return examples.with_name("plans")


@pytest.fixture
def meetings(tmp_path):
    """meetings() reads the calendar; meetings(busy=True) first fills tomorrow morning."""

    def meetings(busy=False):
        file = tmp_path / "calendar.json"
        if busy:
            day = str(date.today() + timedelta(1))
            file.write_text(json.dumps([{"title": "Workshop", "date": day, "start": "09:00", "end": "12:00"}]))
        return [each["title"] for each in json.loads(file.read_bytes())] if file.exists() else []

    return meetings


@pytest.fixture
def registry():
    registry = SkillRegistry()
    registry.register({"name": "echo", "read_only": True}, lambda arguments: arguments)
    return registry


@pytest.fixture
def tasks(registry):
    """tasks(**options) opens Tasks on the registry."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(Tasks(registry, **options))
