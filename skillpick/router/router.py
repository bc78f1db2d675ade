"""The router: a catalogue and what was learnt about it, answering requests."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import TypeAdapter, ValidationError

from skillpick.errors import SkillpickError, explain
from skillpick.index.arrays import Floats, Mask
from skillpick.index.cache import fingerprint
from skillpick.index.pieces import well_formed
from skillpick.router.calibrate.confidence import TopMatch, match_confidences, softmax
from skillpick.router.calibrate.second_opinion import CANDIDATES, SecondOpinion
from skillpick.router.calibrate.thresholds import CalibrationResults
from skillpick.router.learn.data import TrainingData
from skillpick.router.offer import Names, OfferPolicy, names_in
from skillpick.router.parameters import Calibration, Offering, method
from skillpick.router.pipeline import Asked, Pipelines, Readers
from skillpick.router.retrieve.ranking import Ranking
from skillpick.router.retrieve.reasons import Reason, reason
from skillpick.router.route import PROVISIONAL, Decision, Match, Route, clarifying_question
from skillpick.router.user_only import led_by_an_allowed_part, without_withheld
from skillpick.settings import SETTINGS_FILE, Settings
from skillpick.skills.case import Message
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.messages import without_notes
from skillpick.skills.skill import Skill
from skillpick.skills.sources import SourceLike, catalogue_of
from skillpick.skills.writers import Platform, Toolbox

History = Sequence[Message | Mapping[str, Any]]

LONGEST_REQUEST = 200_000
_MESSAGES = TypeAdapter(tuple[Message, ...])
_DECISIVE = {"mode", "top_k", "target_recall", "threshold", "thresholds", "target_precision"}


class Router:
    """Safe to share between threads. The same input gives the same route, alone or in a batch."""

    def __init__(
        self,
        catalogue: Catalogue,
        settings: Settings | None = None,
        training: TrainingData | None = None,
        *,
        transient: bool = False,
        stamp: str = "",
    ) -> None:
        """A `transient` router, such as one over the tools of a single request, caches in memory only.

        A `stamp` that changes whenever the catalogue or the training data does spares a start the pass over them.
        """
        self.catalogue = catalogue
        self.settings = settings = settings or Settings()
        self.training = training or TrainingData.load(catalogue, settings)
        self._thresholds = {
            catalogue.skills[catalogue.position(name, "thresholds")].name: value
            for name, value in settings.thresholds.items()
        }
        self.policy = OfferPolicy(catalogue, settings.mode, settings.top_k)
        self._toolbox = Toolbox(catalogue.skills)
        self._second_opinion = settings.second_opinion and SecondOpinion(settings.second_opinion, self.threshold)
        self._pipelines = Pipelines(catalogue, self.training, settings, transient, stamp)

        results = CalibrationResults.joined([each.fit.results for each in self._pipelines.calibrated()])
        precision, recall = settings.target_precision, settings.target_recall
        self._threshold = results.select_threshold(precision) if precision else settings.threshold
        self._offer_threshold = results.offer_threshold(recall) if recall else None

    @classmethod
    def load(cls, *sources: SourceLike, settings: str | PathLike[str] | None = None, **overrides: Any) -> Self:
        """A router over files, folders, skills, dicts or functions; with none, over what skillpick.toml names.

        `settings` names another such file. Any of its keys can be given here too: `examples="examples.jsonl"`.
        """
        chosen = Settings.load(Path(settings) if settings else None if sources else SETTINGS_FILE, **overrides)
        return cls(catalogue_of(chosen, sources), chosen)

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        return cls(catalogue_of(settings), settings)

    def route(
        self,
        request: str,
        top_k: int | None = None,
        history: History | None = None,
        only: Names | None = None,
        *,
        literal: bool = False,
    ) -> Route:
        """`history` holds the chat messages before the request, and `only` the names or tags of the caller's skills.

        A `literal` text is no user's request, but a tool's result or the like: all that it speaks of counts.
        """
        request, messages = _as_said(request, history)
        only = None if only is None else names_in(only)
        among, rivals = self.policy.allowed(only, request), self.policy.competing(only)
        if among is not None and not among.any():
            return Route("none", [], [], None, self._toolbox)
        depth, readers = self._depth(top_k), self._pipelines.readers(request, messages)
        rankings = [pipeline.rank(request, messages, rivals, depth, literal=literal) for pipeline in readers.pipelines]
        return self._decided((request, messages), readers, rankings, top_k, among)

    def route_many(
        self,
        requests: Iterable[str],
        top_k: int | None = None,
        histories: Iterable[History | None] | None = None,
        only: Names | None = None,
        *,
        cache: bool = False,
        literal: bool = False,
    ) -> list[Route]:
        """What `route` gives for each, on all cores. `cache` keeps their vectors on disk, for cases that return."""
        if isinstance(requests, str):
            raise SkillpickError("route_many takes a list of requests. For one request, call route.")
        texts = list(requests)
        given = [None] * len(texts) if histories is None else list(histories)
        if len(given) != len(texts):
            raise SkillpickError(f"there are {len(texts)} requests but {len(given)} histories. Give one for each.")
        asked = list(map(_as_said, texts, given))
        only = None if only is None else names_in(only)
        among, rivals = self.policy.allowed(only), self.policy.competing(only)
        if among is not None and not among.any():
            return [self.route(text, top_k, messages, only) for text, messages in asked]

        depth, readers_of = self._depth(top_k), [self._pipelines.readers(*each) for each in asked]
        routes: dict[int, Route] = {}
        for readers in dict.fromkeys(readers_of):
            group = {index: asked[index] for index, its in enumerate(readers_of) if its == readers}
            ranked = (
                each.rank_many([*group.values()], rivals, depth, cache=cache, literal=literal)
                for each in readers.pipelines
            )
            for index, *rankings in zip(group, *ranked, strict=True):
                among = self.policy.allowed(only, asked[index][0])
                routes[index] = self._decided(asked[index], readers, rankings, top_k, among)
        return [routes[index] for index in range(len(asked))]

    def explain(self, request: str, names: Names, history: History | None = None) -> list[Reason]:
        """For each of these skills, the words that it shares with the request, and its nearest text."""
        request, messages = _as_said(request, history)
        pipeline = self._pipelines.readers(request, messages).pipelines[-1]
        meant = pipeline.speller.corrected(request)
        vector, reasons = pipeline.encoder.encode([meant])[0, 0], []
        for position in map(self.catalogue.position, names_in(names)):
            examples = [example.request for example in self.training.examples if position in example.expected]
            reasons.append(reason(pipeline.cached_encoder, meant, vector, self._pipelines.skills[position], examples))
        return reasons

    def likeness(self, position: int) -> Floats:
        """How alike each skill of the catalogue is to this one, as a cosine."""
        ranker = self._pipelines.get("english").fit.ranker
        return ranker.rescaled(np.vecdot(ranker.vectors.main, ranker.vectors.main[position]))

    def prepare(self, *, multilingual: bool = False) -> None:
        """Builds the index for other languages now, if asked to or if the skills, requests or settings show one."""
        if multilingual or self._pipelines.expects_other_languages():
            self._pipelines.get("other")

    def ready_for(self, request: str, history: History | None = None) -> bool:
        """Whether the index for the request's language is built."""
        return not self._pipelines.would_build(*_as_said(request, history))

    def crosses_languages(self, request: str, history: History | None = None) -> bool:
        """Whether the multilingual model matches the request to a catalogue that is mostly in English."""
        readers = self._pipelines.readers(request, checked(request, history))
        return readers.pipelines[-1] is not self._pipelines.get("english")

    def tools(self, platform: Platform, *, max_description: int | None = None) -> Any:
        """The whole catalogue but for its user-only skills, ready for that platform's `tools`."""
        skills = [skill for skill in self.catalogue if not skill.user_only]
        return self._toolbox.write(skills, platform, max_description=max_description)

    def skill(self, called_name: str) -> Skill:
        """The skill behind the name in a model's tool call."""
        return self._toolbox.skill(called_name)

    def arguments(self, called_name: str, sent: Mapping[str, Any]) -> Any:
        """A tool call's arguments as the skill's own schema has them."""
        return self._toolbox.arguments(called_name, sent)

    def threshold(self, name: str) -> float:
        """The confidence that this skill needs to be selected."""
        return self._thresholds.get(name, self._threshold)

    def count_tokens(self, tool: object) -> int:
        """Of a tool's definition, as JSON, by the encoder's tokenizer."""
        return self._pipelines.get("english").encoder.count_tokens(well_formed(json.dumps(tool, ensure_ascii=False)))

    @cached_property
    def revision(self) -> str:
        """A fingerprint of all that decides a route."""
        settings = self.settings.model_dump(include=_DECISIVE)
        judge = self.settings.second_opinion and self.settings.second_opinion.model
        weights = self._pipelines.weights("english"), self._pipelines.weights("other")
        return fingerprint(self._pipelines.content, weights, settings, judge, method())[:16]

    def _depth(self, top_k: int | None) -> int:
        if top_k is not None and (not isinstance(top_k, int) or top_k < 1):
            raise SkillpickError(f"top_k must be a whole number from 1 up, not {top_k!r}.")
        wanted = top_k or (Calibration.max_offered if self._offer_threshold else self.settings.top_k or Offering.most)
        return max(wanted + len(self.policy.core), Calibration.depth + 1) + len(self.policy.user_only.positions)

    def _decided(
        self, asked: Asked, readers: Readers, rankings: Sequence[Ranking], top_k: int | None, among: Mask | None
    ) -> Route:
        """Calibrates the ranking with the best match, decides, and chooses what to offer."""
        pipeline, ranking = max(zip(readers.pipelines, rankings, strict=True), key=lambda each: each[1].scores[0])
        fit = pipeline.fit
        if among is not None:
            ranking = led_by_an_allowed_part(ranking, among)
        in_scope, right = fit.confidence.probabilities(TopMatch.of(ranking, fit.ranker))
        if readers.provisional:
            in_scope = min(in_scope, Calibration.provisional_scope)
        confidences = match_confidences(in_scope, min(right, ranking.ceiling), ranking.scores)
        if among is not None:
            ranking, confidences, withheld = without_withheld(ranking, confidences, among)
            in_scope -= withheld
        ranked = ranking.order
        if self._offer_threshold and not top_k:
            shown = count = max(ranking.intents, sum(each >= self._offer_threshold for each in softmax(ranking.scores)))
            ranked = ranked[:count]
        else:
            shown = top_k or self.settings.top_k or Offering.least
            count = top_k or self.policy.count(ranked, confidences, ranking.intents)
        skills = map(
            self.catalogue.skills.__getitem__, ranking.order[: max(shown, CANDIDATES if self._second_opinion else 2)]
        )
        matches = [Match(skill.name, each, skill) for skill, each in zip(skills, confidences, strict=False)]
        if readers.provisional:
            offered = self.policy.offered(ranking.order, top_k or self.settings.top_k or Offering.most, among)
            choice = clarifying_question(matches, readers.language)
            return Route("ask", matches[:shown], offered, choice, self._toolbox, PROVISIONAL, ranking.intents)
        offered = self.policy.offered(ranked, count, among)

        if in_scope < 0.5 or (ranking.ceiling == 1 and matches[0].confidence >= self.threshold(matches[0].name)):
            decision: Decision = "none" if in_scope < 0.5 else "select"
            return Route(decision, matches[:shown], offered, None, self._toolbox, intents=ranking.intents)
        route = Route("ask", matches, offered, None, self._toolbox, intents=ranking.intents)
        if self._second_opinion:
            route = self._second_opinion.reconsider(
                route, *asked, lambda name: ranking.ceiling_of(self.catalogue.position(name))
            )
            if route.matches[0].skill not in offered:
                chosen = self.catalogue.position(route.matches[0].name)
                offered = self.policy.offered([chosen, *ranked], count, among)
        choices = route.matches[: max(shown, 2)]
        question = clarifying_question(choices, readers.language) if route.decision == "ask" else None
        return replace(route, matches=route.matches[:shown], offered=offered, question=question)


def _as_said(request: str, history: History | None) -> Asked:
    """Without the notes that a client adds to the user's turns, unless the request is nothing else."""
    messages = [
        each.model_copy(update={"content": without_notes(each.content)})
        if each.role == "user" and "<" in each.content
        else each
        for each in checked(request, history)
    ]
    return (without_notes(request) or request) if "<" in request else request, messages


def checked(request: str, history: History | None) -> tuple[Message, ...]:
    """Refuses a request that cannot be routed, and gives the history as messages."""
    if not isinstance(request, str):
        raise SkillpickError(f"a request is a text, not {request!r:.60}.")
    if not request or request.isspace():
        raise SkillpickError("the request is empty. Give the text to route.")
    if len(request) > LONGEST_REQUEST:
        raise SkillpickError(f"the request has {len(request):,} characters, and the limit is {LONGEST_REQUEST:,}.")
    try:
        return _MESSAGES.validate_python(history, from_attributes=True) if history else ()
    except ValidationError as error:
        raise SkillpickError(
            f'history is a list of chat messages with "role" and "content": {explain(error)}'
        ) from None
