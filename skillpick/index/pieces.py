"""Cutting a text into sentences, clauses and passages. No piece is lost, and no word is split that need not be."""

import re
from collections.abc import Callable, Iterable, Iterator

_SENTENCE_END = r"(?<=[.!?;])\s+|(?<=[。！？；])|\n\s*"
_SENTENCES = re.compile(_SENTENCE_END)
_CLAUSES = re.compile(
    rf"{_SENTENCE_END}|(?<=,)\s+|(?<=，)|(?<=\S)\s+(?=(?:and|then|also|plus)\s)|(?=然后|顺便|另外|以及|还有|同时|再|和)|(?<!合)(?=并)"
)


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCES.split(text) if (sentence := part.strip())]


def clauses(text: str) -> list[str]:
    """The parts that could each be an intent. One that is too short for that joins its neighbour."""
    found: list[str] = []
    for part in filter(None, map(str.strip, _CLAUSES.split(text))):
        if found and (_is_one_word(found[-1]) or _is_one_word(part)):
            found[-1] += f" {part}"
        else:
            found.append(part)
    return found


def passages(text: str, limit: int) -> list[str]:
    """Runs of whole sentences, each of at most `limit` bytes."""
    short = (half for sentence in sentences(text) for half in halves(sentence, lambda part: size(part) <= limit))
    return list(_packed(short, limit))


def halves(text: str, fits: Callable[[str], bool]) -> list[str]:
    """The text, halved until every piece fits."""
    if len(text) < 2 or fits(text):
        return [text]
    middle = len(text) // 2
    space = text.find(" ", middle, middle + middle // 2)
    cut = space if space > 0 else middle
    return [piece for half in (text[:cut], text[cut:]) if half.strip() for piece in halves(half.strip(), fits)]


def ends(text: str, limit: int) -> str:
    """A text longer than `limit` characters, without its middle."""
    return text if len(text) <= limit else f"{text[: limit // 2]} … {text[-limit // 2 :]}"


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def well_formed(text: str) -> str:
    """Without the half emoji that JavaScript leaves when it cuts a text, which tokenizers refuse."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _is_one_word(text: str) -> bool:
    return len(text) < 4 or (text.isascii() and " " not in text)


def _packed(parts: Iterable[str], limit: int) -> Iterator[str]:
    passage = ""
    for part in parts:
        if passage and size(passage) + 1 + size(part) > limit:
            yield passage
            passage = ""
        passage = f"{passage} {part}" if passage else part
    if passage:
        yield passage
