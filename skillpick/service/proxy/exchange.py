"""One request's calls to the upstream: the first, and one more after each search."""

import asyncio
import logging
from contextlib import suppress
from itertools import count
from urllib.parse import quote

import aiohttp
from fastapi import HTTPException
from msgspec import Raw
from starlette.requests import Request

from skillpick.router.search import MOST_SEARCHES
from skillpick.service.proxy.dialects import Dialect, wants_json
from skillpick.service.proxy.offer import Search
from skillpick.service.proxy.reply import Reply
from skillpick.service.proxy.selection import Selection
from skillpick.service.proxy.splice.base import MALFORMED, Call, Splice
from skillpick.service.proxy.splice.events import Json, parsed, written
from skillpick.service.proxy.stored import PREVIOUS, with_searches_closed
from skillpick.service.proxy.upstream import Upstream
from skillpick.skills.wire.body import RawBody, as_raw
from skillpick.skills.wire.reasoning import without_reasoning

log = logging.getLogger("skillpick")

_MOST_AT_ONCE = 8
"""Searches in one answer."""
_SECONDS_TO_OPEN = 3
"""A stream's opening waits this long for its first words. Till then, a hidden call's error can keep its status."""
_LONGEST_ERROR = 2000


class Exchange:
    def __init__(
        self, upstream: Upstream, request: Request, dialect: Dialect, sent: bytes, reply: Reply, may_have_trimmed: bool
    ) -> None:
        """`may_have_trimmed` says that an earlier request of this conversation may have gone on with other tools."""
        self._may_have_trimmed = may_have_trimmed
        self._upstream, self._request, self._dialect, self._sent, self._reply = upstream, request, dialect, sent, reply
        self._attempts = count()
        self._hidden: list[Raw] = []
        """The searches and their results, as they are added to the conversation."""
        self.searches: list[Search] = []
        self.open_searches: list[str] = []
        """The ids of those that came beside real calls, and so were never answered."""
        self.last_id: str | None = None

    async def pass_on(self) -> None:
        """For a request without our search tool."""
        answer, _ = await self._answer_to(self._sent)
        async with answer:
            await self._relay(answer)

    async def run(self, selection: Selection) -> None:
        answer, sent = await self._answer_to(self._sent)
        body = RawBody(sent)
        splice = self._dialect.splice(selection.search.name, stored=body["store"] is not False)
        try:
            for left in reversed(range(MOST_SEARCHES + 1)):
                async with answer:
                    if not (searched := await self._read(answer, splice, body, may_search=left > 0)):
                        return
                sent = await self._after(searched, splice, selection, body, is_last=left == 1)
                splice.next_round(searched, keep=body["stream"] or not wants_json(body))
                self._reply.ours["x-skillpick-searches"] = str(len(self.searches))
                answer, _ = await self._answer_to(sent)
        except (HTTPException, aiohttp.ClientError, *MALFORMED) as error:
            if isinstance(error, aiohttp.ClientError) and not splice.touched:
                await self._reply.write(answer, splice.close())
                raise
            if isinstance(error, MALFORMED):
                log.exception("An answer with a search in it could not be read.")
                error = HTTPException(502, f"the upstream {self._upstream.address} sent an answer that cannot be read.")
            problem = error if isinstance(error, HTTPException) else self._upstream.broke_off()
            if not self._reply.started:
                raise problem from None
            await self._fail(answer, splice, {"type": "api_error", "code": "bad_gateway", "message": problem.detail})

    async def _read(
        self, answer: aiohttp.ClientResponse, splice: Splice, body: RawBody, may_search: bool
    ) -> Json | None:
        """Gives the client its share of an answer. Returns the answer if all that it does is search."""
        is_stream = answer.content_type == "text/event-stream" or (body["stream"] and "json" not in answer.content_type)
        if answer.status != 200 or (self._reply.started and not is_stream):
            if self._reply.started:
                await self._fail(answer, splice, _problem(answer.status, await answer.read()))
            else:
                await self._relay(answer)
            return None

        if is_stream:
            await self._stream(answer, splice)
            self.last_id = splice.last_id
            if splice.touched and not (splice.ended or splice.failed):
                raise self._upstream.broke_off()
            whole, rest = splice.streamed() if splice.searching and not splice.failed else None, b""
        else:
            rest = await answer.read()
            whole = parsed(rest) if splice.touched or splice.search.encode() in rest else None
        if whole and not whole.get("error"):
            searches, only_searches = splice.searches(whole)
            if only_searches and may_search:
                return whole
            self.open_searches = [call.id for call in searches]
            if not is_stream and (changed := splice.whole(whole)) != whole:
                rest = bytes(as_raw(changed))
        await self._reply.end(answer, rest + splice.close())
        return None

    async def _stream(self, answer: aiohttp.ClientResponse, splice: Splice) -> None:
        deadline = asyncio.get_running_loop().time() + _SECONDS_TO_OPEN
        while not answer.content.at_eof():
            if splice.holds_opening:
                try:
                    async with asyncio.timeout_at(deadline):
                        piece = await answer.content.readany()
                except TimeoutError:
                    await self._reply.write(answer, splice.opening())
                    deadline += _SECONDS_TO_OPEN
                    continue
            else:
                piece = await answer.content.readany()
            await self._reply.write(answer, splice.feed(piece))
        await self._reply.write(answer, splice.drain())

    async def _after(self, searched: Json, splice: Splice, selection: Selection, body: RawBody, is_last: bool) -> bytes:
        """The request that follows an answer's searches."""
        calls, _ = splice.searches(searched)
        results = dict.fromkeys((call.id for call in calls), selection.search.answer([]))
        try:
            results |= {call.id: await self._search(call, selection) for call in calls[:_MOST_AT_ONCE]}
            ranked = await selection.ranked("\n".join(each.query for each in self.searches).strip()) if is_last else []
        except Exception:
            log.exception("A search failed, so the request goes on with as many tools as fit.")
            is_last, ranked = True, []
        if is_last:
            # Without the searches, since some servers refuse a history that calls a tool which is not in the list.
            selection.fill(ranked)
            return body.changed(tools=selection.tools.entries(selection.names))
        self._hidden += map(as_raw, splice.answered(splice.parts(searched), results))
        key, tools = (
            self._dialect.history,
            selection.tools.entries(selection.names, selection.search_tool(self._dialect)),
        )
        return body.changed(tools=tools, **{key: [*body.history(key), *self._hidden]})

    async def _search(self, call: Call, selection: Selection) -> str:
        arguments = (parsed(call.arguments) or call.arguments) if isinstance(call.arguments, str) else call.arguments
        found = await selection.find(query := selection.search.query_in(arguments))
        self.searches.append(Search(query, tuple(found)))
        return selection.search.answer(found)

    async def _answer_to(self, sent: bytes) -> tuple[aiohttp.ClientResponse, bytes]:
        """If the upstream refuses a history for something that we did to it, that is mended and sent once more."""
        answer, mended = await self._ask(sent), None
        if answer.status == 400:
            complaint = await answer.read()
            with suppress(*MALFORMED, HTTPException, aiohttp.ClientError):
                mended = await self._mended(RawBody(sent), complaint)
        if not mended:
            return answer, sent
        log.warning("The upstream refused a history that the proxy had a part in. It is sent again, mended.")
        return await self._ask(mended), mended

    async def _mended(self, body: RawBody, complaint: bytes) -> bytes | None:
        if isinstance(previous := body[PREVIOUS], str):
            async with await self._upstream.get(self._request, f"/responses/{quote(previous, safe='')}") as stored:
                return with_searches_closed(body, parsed(await stored.read()) or {})
        return without_reasoning(body, self._dialect.history, complaint) if self._may_have_trimmed else None

    async def _ask(self, sent: bytes) -> aiohttp.ClientResponse:
        return await self._upstream.ask(self._request, sent, next(self._attempts))

    async def _relay(self, answer: aiohttp.ClientResponse) -> None:
        if answer.status == 400:  # It may have been read already.
            await self._reply.end(answer, await answer.read())
        else:
            await self._reply.relay(answer)

    async def _fail(self, answer: aiohttp.ClientResponse, splice: Splice, problem: Json) -> None:
        await self._reply.end(answer, written(splice.error(problem)))


def _problem(status: int, answer: bytes) -> Json:
    """The upstream's own error, whatever it looks like."""
    problem = (parsed(answer.strip(b"[] \r\n")) or {}).get("error")
    said = problem or answer[:_LONGEST_ERROR].decode(errors="replace")
    return problem if isinstance(problem, dict) else {"type": "api_error", "message": f"{status} upstream: {said}"}
