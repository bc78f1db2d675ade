"""Telling which kind of log a record is from, and reading it. One file may mix them."""

from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from skillpick.improve.logs.exchanges import Exchange, Failure, exchange, text_of
from skillpick.improve.logs.otel import read_span
from skillpick.improve.logs.records import Unreadable, read_records
from skillpick.improve.logs.threads import Threads
from skillpick.skills.messages import Said, decoded, first_of, read_messages

Found = Iterator[Exchange | Failure]

_OTLP_LISTS = ("resourceSpans", "scopeSpans", "spans", "resourceLogs", "scopeLogs", "logRecords", "batches")
_LISTS = (*_OTLP_LISTS, "data", "runs", "child_runs", "traces", "observations")
_REQUEST = ("request", "request_body", "messages", "inputs", "input", "body")
_RESPONSE = ("response", "response_body", "outputs", "output")
_SESSION = ("conversation_id", "session_id", "thread_id", "sessionId")
_NO_LOG = "it holds no messages in a form that is known"


def read_log(file: Path, report: Callable[[str, str], None]) -> Found:
    """`report` gets the place and the cause for each record that cannot be read."""
    log = _Log()
    for line, record in read_records(file):
        for each in log.read(record):
            if isinstance(each, Unreadable):
                report(f"{file}:{line}", each.cause)
            else:
                yield each
    yield from log.threads.close_all()


class _Log:
    def __init__(self) -> None:
        self.threads = Threads()
        self._recent = deque[str](maxlen=200)
        """The ids of a transcript's last lines."""
        self._has_lost_a_line = False
        self._unbroken = set[str]()
        """The threads of bare messages that have gone on since a line was last lost."""

    def read(self, whole: Any) -> Iterator[Exchange | Failure | Unreadable]:
        for record in _unwrapped(whole):
            try:
                if isinstance(record, Unreadable):
                    raise ValueError(record.cause)
                yield from self._record(record)
            except (ValueError, TypeError, AttributeError, LookupError, RecursionError) as error:
                self._has_lost_a_line = True
                self._unbroken.clear()
                yield Unreadable(str(error) if type(error) is ValueError else "a field has an unexpected form")

    def _record(self, record: Any) -> Found:
        if isinstance(record, list):
            yield _not_empty(exchange(record, None))
        elif not isinstance(record, dict):
            raise ValueError(_NO_LOG)
        elif "run_type" in record:
            yield from _langsmith(record)
        elif first_of(record, "messages", "request", "request_body"):  # Whatever else a logger has added.
            yield _not_empty(_pair(record))
        elif "attributes" in record or "spanId" in record or "eventName" in record:
            yield from read_span(record, self.threads)
        elif text_of(record, "type").isupper():
            yield from _langfuse(record)
        elif record.get("type") in ("user", "assistant") and "message" in record:
            yield from self._claude_code(record)
        elif record.get("type") != "system" and (messages := list(read_messages(record))):
            yield from self._bare(text_of(record, *_SESSION), messages)
        elif "type" in record and not first_of(record, *_REQUEST, "response"):
            yield from self._bookkeeping(record)
        elif first_of(record, "observations", "projectId", "project_id"):
            yield from _langfuse(record)
        else:
            yield _not_empty(_pair(record))

    def _bare(self, thread: str, messages: list[Said]) -> Found:
        """From a log of one message a line, where any line that was lost may have been a request."""
        if thread not in self._unbroken and messages[0].role == "assistant" and not self.threads.is_asking(thread):
            messages.insert(0, Said("user"))
        self._unbroken.add(thread)
        return self.threads.add(thread, messages)

    def _bookkeeping(self, line: dict[str, Any]) -> Found:
        """Claude Code attaches what a user types while it works. Later calls may serve either request."""
        self._recent.append(text_of(line, "uuid"))
        if text_of(line.get("attachment"), "type") == "queued_command" and not line.get("isSidechain"):
            yield from self.threads.add(text_of(line, *_SESSION), [Said("user")])

    def _claude_code(self, line: dict[str, Any]) -> Found:
        """A subagent's requests are a model's words, and so are left out."""
        own_id, parent = text_of(line, "uuid"), text_of(line, "parentUuid")
        self._recent.append(own_id)
        if first_of(line, "isSidechain", "parent_tool_use_id", "isApiErrorMessage"):
            return
        messages = list(read_messages(line["message"], line["type"]))
        if first_of(line, "isMeta", "isCompactSummary", "isSynthetic"):
            messages = [Said("note")]
        # If the lost line was a request, the calls that follow must not pass for answers to the one before it.
        if self._has_lost_a_line and line["type"] == "assistant":
            self._has_lost_a_line = False
            if parent and parent not in self._recent:
                messages.insert(0, Said("user"))
        yield from self.threads.add(text_of(line, *_SESSION), messages)


def _unwrapped(whole: Any) -> Iterator[Any]:
    """The records in an export's lists, at any depth. A trace or a run is one itself, beside those that it holds."""
    waiting = [whole]
    while waiting:
        record = waiting.pop()
        if isinstance(record, list) and not any(first_of(each, "role") for each in record[:3]):
            waiting += reversed(record)
        elif isinstance(record, dict) and (keys := [key for key in _LISTS if isinstance(record.get(key), list)]):
            waiting += [each for key in keys for each in reversed(record[key]) if not isinstance(each, str)]
            if first_of(record, *_REQUEST):
                yield record
        else:
            yield record


def _not_empty(found: Exchange) -> Exchange:
    if not found.messages:
        raise ValueError(_NO_LOG)
    return found


def _pair(record: dict[str, Any]) -> Exchange:
    """A request's body, alone or with its response."""
    key = next((key for key in _REQUEST if record.get(key)), None)
    if key == "request" and "expected" in record:
        raise ValueError("it is a case already")
    response = first_of(record, *_RESPONSE) or {"choices": record.get("choices")}
    if record.get("object") == "response":
        response = record
    request = record if key in ("messages", "input") else record.get(key or "")
    if key == "messages" and not isinstance(decoded(record[key]), list):
        raise ValueError('"messages" is not a list')
    return exchange(request, response, session=text_of(record, *_SESSION))


def _langfuse(observation: dict[str, Any]) -> Found:
    kind, failed = observation.get("type"), observation.get("level") == "ERROR"
    trace = text_of(observation, "traceId", "trace_id")
    session = text_of(observation, "sessionId", "session_id")
    time = text_of(observation, "startTime", "start_time", "timestamp")
    response = None if failed else observation.get("output")
    if kind == "GENERATION":
        yield exchange(observation.get("input"), response, trace=trace, session=session, time=time)
    elif failed:
        yield Failure(
            trace, text_of(decoded(observation.get("metadata")), "tool_call_id") or text_of(observation, "name")
        )
    elif kind != "TOOL":
        yield from _outer(observation.get("input"), response, trace=trace, session=session, time=time)


def _langsmith(run: dict[str, Any]) -> Found:
    """Its session_id is the project, not the conversation."""
    trace, extra, time = text_of(run, "trace_id"), decoded(run.get("extra")), text_of(run, "start_time")
    session = text_of(first_of(extra, "metadata"), "thread_id", "session_id", "conversation_id")
    response = None if run.get("error") else run.get("outputs")
    if run["run_type"] == "llm":
        yield exchange(run.get("inputs"), response, trace=trace, session=session, time=time)
    elif run["run_type"] == "tool" and run.get("error"):
        yield Failure(trace, text_of(extra, "tool_call_id") or text_of(run, "name"))
    elif run["run_type"] == "chain" and not run.get("parent_run_id"):
        yield from _outer(run.get("inputs"), response, trace=trace, session=session, time=time)


def _outer(request: Any, response: Any, **context: str) -> Found:
    """A span around the model's calls may hold anything. It counts if its output has calls, as an agent's state has."""
    try:
        if any(said.call for said in exchange(None, response).messages):
            yield exchange(request, response, **context)
    except ValueError:
        return
