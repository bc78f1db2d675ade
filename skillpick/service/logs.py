"""The log: one JSON object a line, on standard error."""

import json
import logging
import sys
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
_REPEAT_SECONDS = 60


def log_as_json() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonLines())
    handler.addFilter(Unrepeated())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("skillpick").setLevel(logging.INFO)


class JsonLines(logging.Formatter):
    """`log.info(message, extra={"fields": {...}})` adds keys to the line."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
        }
        if identifier := request_id.get():
            line["request_id"] = identifier
        if record.exc_info and (error := record.exc_info[1]):
            # Not the exception's message, which may quote a request or a secret.
            frames = traceback.extract_tb(error.__traceback__)
            line |= {"error": type(error).__name__, "at": [f"{each.filename}:{each.lineno}" for each in frames]}
        return json.dumps(line | getattr(record, "fields", {}), default=str)


class Unrepeated(logging.Filter):
    """What is polled would otherwise give the same warning several times a second."""

    _last, _until = "", 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno != logging.WARNING:
            return True
        if record.getMessage() == self._last and record.created < self._until:
            return False
        self._last, self._until = record.getMessage(), record.created + _REPEAT_SECONDS
        return True
