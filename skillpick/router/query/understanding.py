"""Working out what a request asks for, apart from its asides, its quotations and what it only mentions."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from skillpick.index.arrays import Floats
from skillpick.index.encoders.base import Encoder, Passage, Tagged
from skillpick.index.encoders.tagger import Role, Taggers
from skillpick.index.keywords import KeywordIndex
from skillpick.index.pieces import clauses, ends, size
from skillpick.router.parameters import Parsing, Understanding
from skillpick.router.query.parsing import Outline, ParsedRequest, Query, as_queries, outline, parsed
from skillpick.router.query.quoting import Written, written
from skillpick.router.query.roles import Span, least_aside, share, spans
from skillpick.router.query.spelling import Speller

_POINTS = re.compile(
    r"\b(this|these|that|it|them|below|above|following|attached)\b|这|下面|下文|如下|上面|以下", re.IGNORECASE
)
_HAS_A_WORD = re.compile(r"\w")


class Understood(NamedTuple):
    request: ParsedRequest
    """What the user wants now. If they want nothing, it is what they mention."""
    calling: str
    """The text in which a skill's name calls it."""
    stance: Role = Role.ASKED
    """The role of `request`."""
    mentioned: Sequence[Query] = ()
    """Beside `request`."""
    not_calling: str = ""
    """The text in which a skill's name is only mentioned."""


@dataclass(frozen=True)
class Interpreter:
    encoder: Encoder
    taggers: Taggers | None
    speller: Speller
    keywords: KeywordIndex
    best_score: Callable[[Query], float]
    """That any skill has for a query."""

    def understand(self, requests: Sequence[str]) -> Iterator[Understood]:
        """A plain request takes one pass of the encoder. What is left of any other is read again."""
        texts = list(map(written, requests))
        outlines = [self._outline(text.own) for text in texts]
        read = self._tag([passage for each in outlines for passage in each.passages])
        for text, pieces in zip(texts, outlines, strict=True):
            own = self._understood(pieces, list(islice(read, len(pieces.passages))))
            if own.calling == pieces.text:
                own = own._replace(calling=text.own)  # As it was typed: a corrected word calls nothing by name.
            yield self._with_enclosures(own, text) if text.quoted or text.pasted else own

    def literally(self, text: str) -> Understood:
        return Understood(self._parsed(text), text)

    def changes_something(self, titles: Sequence[str]) -> bool:
        """Whether any of a skill's titles says that it does, rather than look something up or answer."""
        read = self.encoder.tag([(title,) for title in titles], self.taggers.skills) if self.taggers else ()
        return any(share(each.tags, Role.QUESTIONED) < Understanding.answering for each in read)

    def _understood(self, pieces: Outline, read: list[Tagged], *, trimmed: bool = False) -> Understood:
        whole, tags = parsed(pieces, (each.vectors for each in read)), read[0].tags
        texts = map(" ".join, pieces.body) if whole.long else [whole.text]
        found = [span for text, each in zip(texts, read, strict=False) for span in spans(text, each.tags)]
        # The tagger knows requests, not documents. In those it only finds a mail's frame, and tells names apart.
        is_document = size(whole.text) > Parsing.pasted_bytes
        if found == [(whole.text, Role.ASKED)] and not is_document:
            return Understood(whole, whole.text, _stance(tags))

        kept = "".join(span.text if span.role != Role.ASIDE else "\n" for span in found).strip()
        asides = sum(len(span.text) for span in found if span.role == Role.ASIDE) / len(whole.text)
        if not _HAS_A_WORD.search(kept):  # Thanks and no more may be just what a skill is for.
            least = whole if whole.long else self._parsed(least_aside(whole.text, tags))
            return Understood(least, whole.text, Role.ASIDE)
        if asides > (Understanding.worth_rereading if is_document else 0) and not trimmed:
            return self._again(kept, trimmed=True)

        asked, mentioned = _joined(found, Role.ASKED, Role.ASIDE), _joined(found, Role.MENTIONED)
        if is_document or not mentioned:
            stance = Role.ASKED if is_document else _stance(tags)
            return Understood(whole, asked if mentioned else whole.text, stance, not_calling=mentioned)
        if not asked:
            return Understood(whole, "", Role.MENTIONED)
        parts = [span.text for span in found if span.role == Role.MENTIONED][: Understanding.most_mentioned]
        stance = Role.QUESTIONED if share(tags, Role.QUESTIONED) >= Understanding.questioning else Role.ASKED
        return Understood(self._parsed(asked), asked, stance, as_queries(self.encoder, parts), mentioned)

    def _with_enclosures(self, own: Understood, text: Written) -> Understood:
        """What is quoted or pasted counts only if the user's own words need it: "can you book this for me?"."""
        request, quoted = own.request, written(text.quoted).own
        score = self.best_score(request.whole)
        points = bool(_POINTS.search(request.text)) and len(request.whole.terms) <= Understanding.pointer
        is_aside, is_vague = own.stance == Role.ASIDE, score < Understanding.own_subject
        hands_over = (is_aside or points) and self._hands_over(text.own)
        if (is_aside and (is_vague or hands_over)) or (quoted and points and is_vague):
            own = self._again((quoted or text.pasted) if is_aside else f"{request.text}\n{quoted}")
            if not hands_over:  # Its skill is offered, in case it was meant.
                own = own._replace(calling="", stance=Role.MENTIONED)
        elif text.pasted and score < (Understanding.own_subject if points else Understanding.clear):
            own = own._replace(request=self._parsed(f"{request.text}\n{text.pasted}"))
        return own._replace(not_calling=f"{own.not_calling}\n{text.pasted}".strip())

    def _hands_over(self, own: str) -> bool:
        """Whether the user's own words say "see below" or the like, and not only "thanks, that worked"."""
        if not self.taggers:
            return True
        passage = tuple(clauses(ends(own, Parsing.long_bytes)))
        tags = next(self.encoder.tag([passage], self.taggers.asides)).tags
        return bool(tags[:, Role.ASKED].max(initial=0) > Understanding.sure)

    def _again(self, text: str, *, trimmed: bool = False) -> Understood:
        pieces = self._outline(text)
        return self._understood(pieces, list(self._tag(pieces.passages)), trimmed=trimmed)

    def _parsed(self, text: str) -> ParsedRequest:
        pieces = self._outline(text)
        return parsed(pieces, self.encoder.read(pieces.passages))

    def _outline(self, text: str) -> Outline:
        return outline(self.speller.corrected(text), self.keywords)

    def _tag(self, passages: Sequence[Passage]) -> Iterator[Tagged]:
        return self.encoder.tag(passages, self.taggers.requests if self.taggers else None)


def _stance(tags: Floats) -> Role:
    """Of a request in which no run of words is surely mentioned. In doubt, it is better not to act."""
    if share(tags, Role.MENTIONED) >= Understanding.mentioning:
        return Role.MENTIONED
    return Role.QUESTIONED if share(tags, Role.QUESTIONED) >= Understanding.questioning else Role.ASKED


def _joined(found: Sequence[Span], *roles: Role) -> str:
    return "\n".join(span.text.strip() for span in found if span.role in roles and _HAS_A_WORD.search(span.text))
