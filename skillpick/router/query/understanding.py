"""Working out what a request asks for, apart from its asides, its quotations and what it only mentions."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats
from skillpick.index.encoders.base import Encoder, Passage, Tagged
from skillpick.index.encoders.tagger import Role, Taggers
from skillpick.index.keywords import KeywordIndex
from skillpick.index.pieces import clauses, ends
from skillpick.router.parameters import Parsing, Understanding
from skillpick.router.query.parsing import Outline, ParsedRequest, Query, as_queries, outline, parsed
from skillpick.router.query.quoting import Written, written
from skillpick.router.query.roles import HAS_A_WORD, Sentence, Span, sentences_in, shares, spans
from skillpick.router.query.spelling import Speller
from skillpick.skills.messages import without_notes

_POINTS = re.compile(
    r"\b(this|these|that|it|them|below|above|following|attached)\b|这|下面|下文|如下|上面|以下", re.IGNORECASE
)
_DENIES = re.compile(r"n['’]t\b|\b(not|dont|never|ignore|stop)\b|不要|不用|别|勿", re.IGNORECASE)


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

    def understand(self, requests: Sequence[str], depth: int = Understanding.quoting_depth) -> Iterator[Understood]:
        """A plain request takes one pass of the encoder. What is left of any other is read again."""
        texts = list(map(written, requests))
        outlines = [self._outline(text.own) for text in texts]
        read = self._tag([passage for each in outlines for passage in each.passages])
        for request, text, pieces in zip(requests, texts, outlines, strict=True):
            own = self._without_asides(pieces, list(islice(read, len(pieces.passages))))
            if own.calling == pieces.text:
                own = own._replace(calling=text.own)  # As it was typed: a corrected word calls nothing by name.
            if "<" in request and not without_notes(request):  # The user said nothing, so nothing is selected.
                own = Understood(own.request, "", Role.MENTIONED)
            if text.pasted:
                own = self._with_pasted(own, text.pasted)
            yield self._with_quoted(own, text, depth) if text.quoted and depth else own

    def literally(self, texts: Sequence[str]) -> Iterator[Understood]:
        outlines = list(map(self._outline, texts))
        vectors = self.encoder.read([passage for each in outlines for passage in each.passages])
        return (Understood(parsed(pieces, vectors), text) for pieces, text in zip(outlines, texts, strict=True))

    def changes_something(self, titles: Sequence[str]) -> bool:
        """Whether any of a skill's titles says that it does, rather than look something up or answer."""
        read = self.encoder.tag([(title,) for title in titles], self.taggers.skills) if self.taggers else ()
        return any(shares(each.tags)[Role.QUESTIONED] < Understanding.answering for each in read)

    def _without_asides(self, pieces: Outline, read: list[Tagged]) -> Understood:
        whole, found = _spans(pieces, read)
        asides = sum(len(span.text) for span in found if span.role == Role.ASIDE) / len(whole.text)
        if asides <= (Understanding.worth_rereading if whole.is_document else 0):
            return self._understood(whole, found, read[0].tags)
        kept = _joined(found, Role.ASKED, Role.MENTIONED)
        has_mention = any(span.role == Role.MENTIONED for span in found)
        text, small_talk = kept, list[Query]()
        if not (whole.long or has_mention):
            text, small_talk = self._to_the_point(sentences_in(whole.text, read[0].tags))
        pieces = self._outline(text or whole.text)
        read = list(self._tag(pieces.passages))
        request, found = _spans(pieces, read)
        # What was only guessed to be small talk keeps its skill on offer.
        understood = self._understood(request._replace(parts=request.parts + small_talk), found, read[0].tags)
        return understood if kept else understood._replace(stance=Role.ASIDE)

    def _to_the_point(self, sentences: list[Sentence]) -> tuple[str, list[Query]]:
        """Small talk is endless, so between asides a sentence goes too if it fits no skill and another does.

        If all is an aside, the least sure one stays, since thanks may be just what a skill is for.
        """
        if not (left := [each for each in sentences if each.kept]):
            return min(sentences, key=attrgetter("aside")).text.strip() if sentences else "", []
        if not 1 < len(left) <= Understanding.most_sentences:
            return "".join(each.kept for each in left).strip(), []
        queries = as_queries(self.encoder, [each.kept.strip() for each in left])
        merits = np.array([*map(self.best_score, queries)]) - [Understanding.aside_weight * each.aside for each in left]
        stays = merits >= min(merits.max() - Understanding.off_topic, Understanding.on_topic)
        return "".join(each.kept for each in compress(left, stays)).strip(), list(compress(queries, ~stays))

    def _understood(self, whole: ParsedRequest, found: list[Span], tags: Floats) -> Understood:
        asked, mentioned = _joined(found, Role.ASKED, Role.ASIDE), _joined(found, Role.MENTIONED)
        parts = [span.text for span in found if span.role == Role.MENTIONED][: Understanding.most_mentioned]
        if whole.is_document:  # The tagger knows requests, not documents, so here it cuts nothing out.
            queries = as_queries(self.encoder, parts) if parts else ()
            return Understood(whole, asked if mentioned else whole.text, Role.ASKED, queries, mentioned)
        share = shares(tags)
        stance = Role.QUESTIONED if share[Role.QUESTIONED] >= Understanding.questioning else Role.ASKED
        if mentioned and asked:
            # Every clause keeps its skill on offer, in case the tagger is wrong.
            request = self._parsed(asked)._replace(parts=whole.parts, edges=whole.edges)
            return Understood(request, asked, stance, as_queries(self.encoder, parts), mentioned)
        if mentioned or share[Role.MENTIONED] >= Understanding.mentioning:
            return Understood(whole, "" if mentioned else whole.text, Role.MENTIONED)
        return Understood(whole, whole.text, stance)

    def _with_pasted(self, own: Understood, pasted: str) -> Understood:
        """A log or a piece of code counts only if the user's own words need it: "why does this fail?"."""
        if own.stance == Role.ASIDE:
            own = own._replace(request=self._parsed(pasted))
        elif self.best_score(own.request.whole) < (Understanding.own_subject if _points(own) else Understanding.clear):
            own = own._replace(request=self._parsed(f"{own.request.text}\n{pasted}"))
        return own._replace(not_calling=f"{own.not_calling}\n{pasted}")

    def _with_quoted(self, own: Understood, text: Written, depth: int) -> Understood:
        """What is quoted counts if the user's own words hand it over, or need it: "can you book this for me?"."""
        score, hands_over = self.best_score(own.request.whole), self._hands_over(text.own)
        if not hands_over and score >= (Understanding.own_subject if _points(own) else Understanding.no_subject):
            return own
        (quoted,) = self.understand([text.quoted], depth - 1)
        says_more = score >= self.best_score(quoted.request.whole) + Understanding.own_margin
        if hands_over and own.stance != Role.ASIDE and says_more:
            return own
        if hands_over and not (own.stance == Role.MENTIONED or own.mentioned or _DENIES.search(text.own)):
            return quoted
        # It may or may not be meant, so its skill is offered but not selected.
        if own.stance == Role.ASIDE:
            return Understood(quoted.request, "", Role.MENTIONED)
        return Understood(self._parsed(f"{own.request.text}\n{quoted.request.text}"), "", Role.MENTIONED)

    def _hands_over(self, own: str) -> bool:
        """Whether the user's own words say "see below" or the like, and not only "thanks, that worked"."""
        if not self.taggers:
            return bool(_POINTS.search(own)) and len(own) <= 60
        passage = tuple(clauses(ends(own, Parsing.long_bytes)))
        tags = next(self.encoder.tag([passage], self.taggers.asides)).tags
        pointing, letters = np.vecdot(tags[:, Role.ASKED], tags[:, -1]), tags[:, -1].sum()
        return bool(pointing > min(Understanding.pointer_letters, letters / 2))

    def _parsed(self, text: str) -> ParsedRequest:
        return next(self.literally([text])).request

    def _outline(self, text: str) -> Outline:
        return outline(self.speller.corrected(text), self.keywords)

    def _tag(self, passages: Sequence[Passage]) -> Iterator[Tagged]:
        return self.encoder.tag(passages, self.taggers.requests if self.taggers else None)


def _spans(pieces: Outline, read: list[Tagged]) -> tuple[ParsedRequest, list[Span]]:
    whole = parsed(pieces, (each.vectors for each in read))
    texts = (f"{passage[0]}\n" for passage in pieces.body) if whole.long else [whole.text]
    return whole, [span for text, each in zip(texts, read, strict=False) for span in spans(text, each.tags)]


def _points(understood: Understood) -> bool:
    request = understood.request
    return bool(_POINTS.search(request.text)) and len(request.whole.terms) <= Understanding.pointer


def _joined(found: Sequence[Span], *roles: Role) -> str:
    return "\n".join(span.text.strip() for span in found if span.role in roles and HAS_A_WORD.search(span.text))
