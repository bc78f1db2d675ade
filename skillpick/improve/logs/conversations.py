"""From exchanges to conversations. A log repeats a conversation at every step, and only its longest form counts."""

import sqlite3
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from json import dumps

from msgspec import json, msgpack, to_builtins

from skillpick.improve.logs.exchanges import Exchange, Failure
from skillpick.index.pieces import ends, well_formed
from skillpick.router.query.identity import bare
from skillpick.skills.messages import Call, Said
from skillpick.skills.run import Turn, turns_of

_LONGEST_REQUEST, _LONGEST_ANSWER = 20_000, 1000
"""In characters. The proxy and the router read no more."""
_TABLES = """
create table exchanges (data blob, continues text);
create table ids (id text, exchange integer, primary key (id, exchange)) without rowid;
create table continued (exchange integer primary key);
create table failures (trace text, call text, primary key (trace, call)) without rowid;
create table failed (call integer primary key);
create table outgrown (state integer primary key);
create table conversations (state integer unique, draw real, session text, time text, turns blob);
create index sessions on conversations (session, time) where session != '';
"""
_EXCHANGE, _TURNS = msgpack.Decoder(Exchange), msgpack.Decoder(list[Turn])


def fingerprint(*parts: object) -> int:
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=8).digest(), signed=True)


def request_key(request: str) -> int:
    """Equal for requests that `eval` takes for the same one."""
    return fingerprint(bare(request) or request)


class Conversations:
    """Those in which a tool was called. They wait in the database, because logs come in any order and size."""

    def __init__(self, found: Iterable[Exchange | Failure], database: sqlite3.Connection) -> None:
        self._run, self._run_for = database.execute, database.executemany
        database.executescript(_TABLES)
        self._count = 0
        self._has_failures = False
        for each in found:
            if isinstance(each, Failure):
                self._run("insert or ignore into failures values (?, ?)", [well_formed(text) for text in each])
                self._has_failures = True
            elif each.messages:
                self._keep(each)
        for number, continues in self._run("select rowid, continues from exchanges where continues != ''"):
            if earlier := self._earlier(number, continues):
                self._run("insert or ignore into continued values (?)", [earlier])
        for number, data in self._run("select rowid, data from exchanges where rowid not in continued"):
            self._add(number, _EXCHANGE.decode(data))

    def between(self, low: float, high: float) -> Iterator[list[Turn]]:
        """Those whose draw, a number from 0 to 1, is in this range.

        The draw comes from the first request that led to a call, so it stays the same as the conversation grows. A
        client that trims its history leaves several conversations in one session, and they share the first one's.
        """
        query = """
            select turns from conversations as own where state not in outgrown and coalesce((
                select draw from conversations where session = own.session and session != ''
                order by time, rowid limit 1
            ), draw) between ? and ? order by rowid
        """
        for [data] in self._run(query, [low, high]):
            turns = _TURNS.decode(data)
            for call, call_key in _calls(turns):
                call.failed = bool(self._run("select 1 from failed where call = ?", [call_key]).fetchone())
            yield turns

    def _keep(self, exchange: Exchange) -> None:
        self._count += 1
        for said in exchange.messages:
            if said.text:
                said.text = ends(said.text, _LONGEST_REQUEST if said.role == "user" else _LONGEST_ANSWER)
        try:
            data = msgpack.encode(exchange)
        except UnicodeEncodeError:
            data = msgpack.encode(exchange := _well_formed(exchange))
        self._run("insert into exchanges values (?, ?)", [data, exchange.continues])
        ids = [exchange.id, *(call.id for call in _last_calls(exchange.messages))]
        self._run_for("insert or ignore into ids values (?, ?)", [(each, self._count) for each in ids if each])

    def _earlier(self, number: int, continues: str) -> int | None:
        """The nearest with that id, since some servers give every call the same. Exports may be newest first."""
        earlier: int | None = self._run(
            """select coalesce(
                (select max(exchange) from ids where id = ?1 and exchange < ?2),
                (select min(exchange) from ids where id = ?1 and exchange > ?2))""",
            [continues, number],
        ).fetchone()[0]
        return earlier

    def _whole(self, number: int, last: Exchange) -> Iterator[Said]:
        chain, continues = {number: last}, last.continues
        while continues and (earlier := self._earlier(number, continues)) and earlier not in chain:
            [data] = self._run("select data from exchanges where rowid = ?", [earlier]).fetchone()
            chain[earlier] = _EXCHANGE.decode(data)
            number, continues = earlier, chain[earlier].continues
        return (said for exchange in reversed(chain.values()) for said in exchange.messages)

    def _add(self, number: int, last: Exchange) -> None:
        turns = turns_of(self._whole(number, last))
        if not (opening := next((turn.request for turn in turns if turn.request and turn.calls), None)):
            return
        while not turns[-1].calls:
            turns.pop()
        states, state = [], 0
        for turn in turns:
            state = fingerprint(state, turn.request)
            states += [(state := fingerprint(state, call.id, call.name),) for call in turn.calls]
        self._run_for("insert or ignore into outgrown values (?)", states[:-1])
        if self._has_failures or any(call.failed for turn in turns for call in turn.calls):
            failed = [(key,) for call, key in _calls(turns) if call.failed or self._failed_in_trace(call)]
            self._run_for("insert or ignore into failed values (?)", failed)
        draw = (request_key(opening) % 2**48 + 0.5) / 2**48
        row = state, draw, last.session, last.time, msgpack.encode(turns)
        self._run("insert or ignore into conversations values (?, ?, ?, ?, ?)", row)

    def _failed_in_trace(self, call: Call) -> bool:
        query = "select 1 from failures where trace = ? and call in (?, ?)"
        return bool(call.trace and self._run(query, [call.trace, call.id or None, call.name]).fetchone())


def _calls(turns: Iterable[Turn]) -> Iterator[tuple[Call, int]]:
    """Each with a key that is the same in every exchange that repeats it."""
    for turn in turns:
        request = fingerprint(turn.request) if turn.calls else 0
        yield from ((call, fingerprint(request, order, call.id, call.name)) for order, call in enumerate(turn.calls))


def _last_calls(messages: list[Said]) -> Iterator[Call]:
    for said in reversed(messages):
        if said.role != "assistant":
            return
        if said.call:
            yield said.call


def _well_formed(exchange: Exchange) -> Exchange:
    return json.decode(well_formed(dumps(to_builtins(exchange), ensure_ascii=False)), type=Exchange)
