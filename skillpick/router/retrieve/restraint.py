"""Holding back the skills that a request rules out, only mentions or asks about."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from skillpick.index.arrays import Floats, Mask, highest, unit
from skillpick.index.encoders.tagger import Role
from skillpick.index.pieces import ends, passages
from skillpick.index.terms import spaced, terms
from skillpick.router.learn.data import Labelled
from skillpick.router.parameters import Intents, Understanding
from skillpick.router.query.mentions import Mentions
from skillpick.router.query.parsing import ParsedRequest
from skillpick.router.query.understanding import Interpreter, Understood
from skillpick.router.retrieve.hybrid import Ranker
from skillpick.router.retrieve.scores import EXCLUDED
from skillpick.router.retrieve.views import views
from skillpick.skills.skill import Skill

_REVERSAL = re.compile(r"\b(?:un|de|dis)-?([a-z]{3,})", re.IGNORECASE)


class Wish(NamedTuple):
    request: ParsedRequest
    """To score."""
    unwanted: Sequence[int] = ()
    clear: bool = True
    """Whether what it asks for, apart from what it mentions, fits any skill."""
    doubted: Sequence[int] = ()
    """These keep their rank, but are not selected."""


class Restraint:
    """What it needs to know of a skill is worked out when that skill first leads, so a large catalogue pays little."""

    def __init__(
        self,
        skills: Callable[[], Sequence[Skill]],
        examples: Callable[[], Sequence[Labelled]],
        mentions: Mentions,
        interpreter: Interpreter,
        ranker: Ranker,
    ) -> None:
        self._skills, self._examples, self.mentions = skills, examples, mentions
        self.interpreter, self._ranker = interpreter, ranker
        self._changes_something = lru_cache(maxsize=None)(self._judged)
        self._usual_stances = lru_cache(maxsize=None)(self._stances_of_examples)

    def wish(self, understood: Understood, among: Mask | None) -> Wish:
        request = understood.request
        if not understood.not_calling:
            return Wish(request)
        unwanted = [position for namesakes in self.mentions.find(understood.not_calling) for position in namesakes]
        unwanted = sorted({*unwanted}.difference(*self.mentions.find(understood.calling)))
        if not understood.mentioned:
            return Wish(request, unwanted)

        scores = (self._ranker.score(part, among).fused for part in understood.mentioned)
        fitting = [int(each.argmax()) for each in scores if each.max() > Intents.min_score]
        if request.is_document:
            return Wish(request, unwanted, doubted=[*filter(self._changes_something, fitting)])
        unwanted += fitting
        own = self._ranker.score(request.whole, among).fused
        clear = bool(own.max() >= Understanding.clear)
        # What is asked may need the very skill that is mentioned.
        unwanted = [at for at in unwanted if not (clear and own[at] >= own.max() - Understanding.near)]
        # What is mentioned still tells the subject: "don't cancel the meeting, just move it".
        weight = Understanding.mentioned_weight if clear else Understanding.vague_weight
        subject = unit(np.sum([part.vectors for part in understood.mentioned], axis=0))
        whole = request.whole._replace(vectors=unit(request.whole.vectors + weight * subject))
        return Wish(request._replace(whole=whole), unwanted, clear)

    def lowered(self, scores: Floats, understood: Understood, wish: Wish) -> Floats:
        """With the skills that are held back just behind the first that is not, where a model still gets them."""
        # "Don't book the early flight, book the late one" leaves the choice to the scores.
        held = [at for at in wish.unwanted if self._verb(at) not in understood.request.whole.terms]
        if understood.stance == Role.QUESTIONED and self._is_held(int(scores.argmax()), understood):
            leading = highest(scores, Understanding.rivals).tolist()
            close = [at for at in leading if scores[at] >= scores[leading[0]] - Understanding.question_margin]
            acting = [at for at in close if self._is_held(at, understood)]
            held += acting if len(acting) < len(close) else []
        held += [best] if self._is_reversed(best := int(scores.argmax()), understood.calling) else []
        if not held or (rival := np.delete(scores, held).max(initial=EXCLUDED)) == EXCLUDED:
            return scores
        lowered = scores.copy()
        lowered[held] = np.minimum(scores[held], rival - Understanding.behind)
        return lowered

    def ceiling(self, understood: Understood, wish: Wish, position: int) -> float:
        """The most confidence that this skill may have. Below 1, it is never selected."""
        if position in (*wish.unwanted, *wish.doubted) or self._is_reversed(position, understood.calling):
            return Understanding.doubted
        if self._is_held(position, understood):
            return Understanding.doubted if understood.calling else Understanding.ruled_out
        return 1.0

    def _is_held(self, position: int, understood: Understood) -> bool:
        """A question may call a skill that looks up. And any skill may be asked for as its own examples do."""
        stance = understood.stance
        if stance in (Role.ASKED, Role.ASIDE) or (stance == Role.QUESTIONED and not self._changes_something(position)):
            return False
        return stance not in self._usual_stances(position)

    def _is_reversed(self, position: int, text: str) -> bool:
        """ "Unfreeze" is not a call for a skill that only freezes."""
        return any(
            terms(found[1])[0] == self._verb(position)
            and self._changes_something(position)
            and terms(found[0].replace("-", ""))[0] not in terms(views(self._skills()[position]).keywords)
            for found in _REVERSAL.finditer(text)
        )

    def _verb(self, position: int) -> str:
        """The first word of a name, which is mostly its verb."""
        return "".join(terms(spaced(self._skills()[position].bare_name))[:1])

    def _judged(self, position: int) -> bool:
        """A skill with a body is instructions to read, which do no harm."""
        skill = self._skills()[position]
        if skill.read_only or skill.body:
            return False
        name, title = spaced(skill.bare_name), passages(views(skill).title, Understanding.title_bytes)[0]
        return self.interpreter.changes_something([name, title])

    def _stances_of_examples(self, position: int) -> set[Role]:
        examples = self._by_skill[position][: Understanding.examples]
        stances = Counter(each.stance for each in self.interpreter.understand([ends(text, 500) for text in examples]))
        usual = {Role.QUESTIONED: Understanding.usually_questioned, Role.MENTIONED: Understanding.usually_mentioned}
        return {stance for stance, least in usual.items() if stances[stance] >= max(1, least * len(examples))}

    @cached_property
    def _by_skill(self) -> dict[int, list[str]]:
        requests = defaultdict(list)
        for example in self._examples():
            for position in example.expected:
                requests[position].append(example.request)
        return requests
