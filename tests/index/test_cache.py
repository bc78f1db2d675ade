import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from skillpick import Router
from skillpick.index import cache
from skillpick.index.encoders import _shared
from skillpick.index.encoders.cached import MemoryCache
from skillpick.skills.sources import load_catalogue

BEFORE = [
    {"name": "get_forecast", "description": "Get the weather forecast for a town."},
    {"name": "track_parcel", "description": "Show the delivery status of a parcel."},
    {"name": "lookup", "description": "Look up a postcode."},
]
AFTER = [
    BEFORE[0],
    {"name": "refund_order", "description": "Refund the payment for an order."},
    {"name": "lookup", "description": "Look up a word in the dictionary."},
]

pytestmark = pytest.mark.usefixtures("empty_cache")


def test_an_edit_embeds_only_what_changed_and_a_restart_nothing(write, embedded):
    Router.load(write("tools.json", {"tools": BEFORE}))
    embedded.clear()
    router = Router.load(source := write("tools.json", {"tools": AFTER}))
    assert embedded
    assert all("refund" in text.lower() or "dictionary" in text for text in embedded)

    embedded.clear()
    Router.load(source)
    assert embedded == []
    assert "track_parcel" not in router.route("where is my parcel?").to_dict()["offered"]
    assert router.route("I want my money back").matches[0].name == "refund_order"
    assert router.route("what does ephemeral mean").matches[0].name == "lookup"


def test_requests_leave_no_trace(empty_cache):
    def files():
        return {file: file.read_bytes() for file in empty_cache.rglob("*") if file.is_file()}

    router = Router.load(BEFORE)
    before = files()
    router.route("my secret plan", history=[{"role": "user", "content": "hush"}])
    router.route_many(["another secret"] * 10)
    assert files() == before


def flipped(content):
    return bytes(byte ^ (index % 997 == 500) for index, byte in enumerate(content[:200_000])) + content[200_000:]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda _: b"junk" * 999, lambda b: b[: len(b) // 2], flipped])
def test_a_damaged_cache_is_rebuilt(empty_cache, embedded, damage):
    expected = Router.load(BEFORE).route("will it rain?")
    for file in empty_cache.rglob("*.*"):
        file.write_bytes(damage(file.read_bytes()))
    _shared.cache_clear()
    assert Router.load(BEFORE).route("will it rain?") == expected
    embedded.clear()
    Router.load(BEFORE)
    assert embedded == []


def test_a_changed_vector_is_not_believed(empty_cache):
    expected = Router.load(BEFORE).route("will it rain?")
    with closing(sqlite3.connect(next(empty_cache.rglob("*.sqlite")))) as db, db:
        db.execute("UPDATE vectors SET value = zeroblob(length(value))")
    next(empty_cache.glob("fit/*")).unlink()
    assert Router.load(BEFORE).route("will it rain?") == expected


def test_a_cache_that_cannot_be_written_costs_only_time(empty_cache, caplog):
    empty_cache.write_text("a file is in the way")
    assert Router.load(BEFORE).route("will it rain?").matches[0].name == "get_forecast"
    assert "SKILLPICK_CACHE_DIR" in caplog.text


def test_old_fits_make_room(empty_cache, monkeypatch):
    monkeypatch.setattr(cache, "KEPT_BYTES", 2 * cache._LEAST_COUNTED)
    for skill in BEFORE:
        Router.load(skill)
    assert len(list(empty_cache.glob("fit/*"))) == 2


def test_processes_share_a_cold_cache(write):
    command = [sys.executable, "-m", "skillpick", "route", "-c", write("tools.json", BEFORE), "rain?", "--json"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) for _ in range(3)]
    results = {(*process.communicate(), process.returncode) for process in processes}
    assert [(b"get_forecast" in out, err, code) for out, err, code in results] == [(True, b"", 0)]


def test_a_transient_router_remembers_in_memory_only(empty_cache, embedded):
    Router(load_catalogue([BEFORE]), transient=True)
    embedded.clear()
    router = Router(load_catalogue([BEFORE[:2]]), transient=True)
    assert embedded == []
    assert router.route("will it rain?").matches[0].name == "get_forecast"
    assert [folder.name for folder in empty_cache.iterdir()] == ["model"]


def test_a_transient_router_uses_what_is_on_disk(embedded):
    skill = {"name": "tide_table", "description": "Tell when high water is."}
    Router.load(skill)
    embedded.clear()
    assert Router(load_catalogue([skill]), transient=True).catalogue["tide_table"]
    assert embedded == []


def test_the_memory_cache_drops_what_was_used_longest_ago():
    cache = MemoryCache(capacity=2)
    cache.put({"a": b"1", "b": b"2"})
    cache.get(["a"])
    cache.put({"c": b"3"})
    assert cache.get(["a", "b", "c"]) == {"a": b"1", "c": b"3"}


def test_a_fit_that_holds_words_of_requests_is_its_owners_alone(empty_cache):
    Router.load(BEFORE[0] | {"examples": ["umbrella for Dr Zhivago?"]})
    (file,) = empty_cache.glob("fit/*")
    assert b"zhivago" in file.read_bytes()
    assert file.stat().st_mode & 0o077 == 0
