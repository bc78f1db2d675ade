"""A small team's service, in this process (`app`) or as the real command (`serve`)."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
import pytest
from fastapi.testclient import TestClient

from skillpick.service.app import create_app
from skillpick.settings import Settings

SKILLS = [
    {"name": "get_weather", "description": "Gives the weather forecast for a city.", "tags": ["outdoors"]},
    {"name": "send_email", "description": "Sends an email to a colleague.", "tags": ["office"]},
    {"name": "book_room", "description": "Reserves a meeting room.", "tags": ["office"]},
    {"name": "convert_currency", "description": "Converts an amount of money between currencies."},
    {"name": "play_music", "description": "Plays a song or an album."},
]
CASES = [
    {"request": text.format(word), "expected": name}
    for name, text, words in [
        ("get_weather", "what is the weather forecast for {}", "Oslo Lima Rome Cairo Paris Tokyo Delhi Quito"),
        ("send_email", "send an email to {}", "Ann Bob Carl Dora Eve Finn Gus Hal"),
        ("convert_currency", "convert 20 dollars to {}", "euros yen pounds pesos francs rupees kroner rand"),
    ]
    for word in words.split()
]
LUNCH = {"description": "Orders pizza or sushi for lunch."}
ADMIN, ROUTE = "admin-secret-0123456789", "route-secret-0123456789"


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def eventually(condition, seconds=30):
    """For what another process or thread does in its own time."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return found


@pytest.fixture
def team(tmp_path, write, monkeypatch):
    """team(toml) writes skillpick.toml with those lines, in a current folder that has the skills and the cases."""
    for variable in ("SKILLPICK_TOKEN", "SKILLPICK_ADMIN_TOKEN", "SKILLPICK_STORE"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.chdir(tmp_path)
    write("skills/all.json", SKILLS)
    write("cases.jsonl", CASES)

    def configure(toml=""):
        return write("skillpick.toml", f'sources = ["skills"]\n{toml}')

    configure()
    return configure


@pytest.fixture
def app(team):
    """app(toml) gives a client of the service. app.stop() stops all that were started."""
    with ExitStack() as stack:

        def start(toml="", **overrides):
            service = create_app(Settings.load(team(toml), **overrides))
            return stack.enter_context(TestClient(service, "http://localhost"))

        start.stop = stack.close
        yield start


class Server(httpx2.Client):
    def __init__(self, process, log):
        self.process, self.log = process, log
        super().__init__(base_url=eventually(self._url, 120), timeout=60, trust_env=False)

    def _url(self):
        assert self.process.poll() is None, self.log.read_text()
        return next((line["url"] for line in self.lines() if "url" in line), None)

    def lines(self):
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]


@contextmanager
def served(folder, *arguments, **environment):
    """Runs `skillpick serve` in that folder, and gives a client of it."""
    log = folder / f"serve-{time.time_ns()}.log"
    command = [sys.executable, "-m", "skillpick", "serve", "--port", "0", *map(str, arguments)]
    with ExitStack() as stack:
        stream = stack.enter_context(log.open("w"))
        process = stack.enter_context(
            subprocess.Popen(command, stderr=stream, cwd=folder, env=os.environ | environment)
        )
        stack.callback(process.kill)
        yield stack.enter_context(Server(process, log))


@pytest.fixture
def serve(team):
    """serve(*arguments, VARIABLE=value) runs it in the current folder."""
    with ExitStack() as stack:
        yield lambda *arguments, **environment: stack.enter_context(served(Path.cwd(), *arguments, **environment))
