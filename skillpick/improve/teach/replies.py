"""Finding the answers in a model's reply."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from skillpick.index.pieces import well_formed
from skillpick.router.query.identity import bare

Answer = dict[str, Any]

LONGEST_EXAMPLE = 2000
_MOST_REQUESTS = 1000
_FLAT = r'[^{}"]++|"(?:[^"\\\n]++|\\.)*+"'
_ANSWER = re.compile(rf'\{{\s*+(?=")(?:"requests"\s*+:\s*+\{{(?:{_FLAT})*+\}}|{_FLAT})*+\}}')
"""A JSON object that holds no other, except for its requests by language."""
_PLACEHOLDER = re.compile(r"^\W*(?:request|example)\W*\d*\W*$", re.IGNORECASE)
PROMPT_SUFFIX = ".prompt.txt"


def answers_in(reply: str) -> Iterator[Answer]:
    """Each is read by itself, so prose, fences, a broken neighbour or a reply that was cut off cost it nothing."""
    for found in _ANSWER.finditer(reply):
        with suppress(ValueError, RecursionError):
            answer = json.loads(found[0], strict=False)
            if isinstance(answer.get("id"), str) and answer["id"] != "..." and {"requests", "expected"} & answer.keys():
                yield answer


def requests_in(answer: Answer) -> list[str]:
    """Its distinct requests, without what is no request at all."""
    groups = _items(answer.get("requests"))  # Asked for several languages, a model may give a list for each.
    texts = [well_formed(each).strip() for group in groups for each in _items(group) if isinstance(each, str)]
    usable = {bare(text): text for text in texts if len(text) <= LONGEST_EXAMPLE and not _PLACEHOLDER.match(text)}
    return [text for key, text in usable.items() if key][:_MOST_REQUESTS]


def _items(value: object) -> Iterable[object]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]


def reply_files(path: Path) -> list[Path]:
    """The file itself, or the files of a folder. The prompts that lie beside them are no replies."""
    files = [each for each in sorted(path.glob("[!.]*")) if each.is_file()] if path.is_dir() else [path]
    return [file for file in files if not file.name.endswith(PROMPT_SUFFIX)]
