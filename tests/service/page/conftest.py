"""One failing catalogue, served once for each store, and visits to its page in a real Chromium."""

import json
import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import ScriptedEndpoint
from tests.programs import program
from tests.service.page.helpers import ALL_CASES, ALL_SKILLS, EXAMPLES, LAPTOP, sign_in
from tests.serving import ADMIN, ROUTE, bearer, served

SETTINGS = """
sources = ["skills.json"]
examples = ["examples.jsonl"]
cases = ["cases.jsonl"]
gate.require_descriptions = false
recording.enabled = true
chat = {{ model = "writer", base_url = "{chat}" }}
"""


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running in this thread, so it must not outlive these tests."""
    chromium = program("chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def chat():
    with ScriptedEndpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def servers(request, tmp_path_factory, chat):
    """servers(store) starts the service on that store, the first time that it is asked for."""
    started = {}

    def server_on(store):
        if store not in started:
            folder = tmp_path_factory.mktemp(store)
            (folder / "skillpick.toml").write_text(SETTINGS.format(chat=chat.url))
            (folder / "skills.json").write_text(json.dumps(ALL_SKILLS))
            _save(folder / "examples.jsonl", EXAMPLES)
            _save(folder / "cases.jsonl", ALL_CASES)
            address = request.getfixturevalue("postgres").new_database() if store == "postgresql" else "store.db"
            tokens = {"SKILLPICK_TOKEN": ROUTE, "SKILLPICK_ADMIN_TOKEN": ADMIN}
            server = started[store] = stack.enter_context(served(folder, "--store", address, **tokens))
            server.headers.update(bearer(ADMIN))
            server.folder, server.first_change = folder, server.get("/v1/status").json()["change"]
        return started[store]

    with ExitStack() as stack:
        yield server_on


@pytest.fixture
def store():
    """A test that is marked `on_both_stores` overrides this."""
    return "sqlite"


@pytest.fixture
def server(servers, store):
    """With the catalogue as it first was, and no pending feedback."""
    server = servers(store)
    server.post("/v1/rollback", json={"to": server.first_change}).raise_for_status()
    pending = [each["id"] for each in server.get("/v1/feedback").json()["feedback"]]
    server.post("/v1/feedback/dismiss", json={"feedback": pending}).raise_for_status()
    return server


@pytest.fixture
def visit(browser, server):
    """visit("skills/x") opens that view as an admin. The page must raise no error, and fetch from the service alone."""
    context, faults = browser.new_context(), []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("request", lambda sent: sent.url.startswith(str(server.base_url)) or faults.append(sent.url))
    context.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
    context.on("dialog", lambda dialog: dialog.accept())

    def visit(view="", token=ADMIN, size=LAPTOP):
        page = context.new_page()
        page.set_viewport_size(size)
        page.goto(f"{server.base_url}/#{view}")
        if token:
            sign_in(page, token)
            expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        return page

    yield visit
    context.close()
    assert not faults


def _save(file, rows):
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
