"""A pipeline is an encoder and all that was fitted with it. A router has one for English, and one for the rest."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from time import monotonic
from typing import NamedTuple

import numpy as np

from skillpick.errors import SkillpickError
from skillpick.index.arrays import Mask
from skillpick.index.cache import cached, fingerprint
from skillpick.index.encoders import ENGLISH, MULTILINGUAL, load_encoder
from skillpick.index.encoders.base import Encoder
from skillpick.index.encoders.cached import CachedEncoder
from skillpick.index.encoders.cross_lingual import CrossLingualMap
from skillpick.index.encoders.fast import FastEncoder
from skillpick.index.encoders.tagger import shipped_taggers
from skillpick.router.calibrate.confidence import Confidence, Observation, softmax
from skillpick.router.calibrate.thresholds import CalibrationResults
from skillpick.router.learn.data import TrainingData
from skillpick.router.learn.training import Trainer
from skillpick.router.models import Models, Tuning, is_mostly_english
from skillpick.router.parameters import Calibration, Indexing, method
from skillpick.router.query.casing import truecaser
from skillpick.router.query.history import recent_turns
from skillpick.router.query.language import Language, detect_language, in_doubt, is_english
from skillpick.router.query.mentions import Mentions
from skillpick.router.query.parsing import as_queries
from skillpick.router.query.spelling import Speller
from skillpick.router.query.understanding import Interpreter
from skillpick.router.query.vocabulary import Unigrams
from skillpick.router.retrieve.follow_ups import History, skim, worth_embedding
from skillpick.router.retrieve.hybrid import Ranker
from skillpick.router.retrieve.indexing import Indexer, Segment, segmented
from skillpick.router.retrieve.ranking import Ranking, rank
from skillpick.router.retrieve.restraint import Restraint
from skillpick.router.retrieve.views import described_in_english
from skillpick.settings import Settings
from skillpick.skills.case import Message
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.skill import Skill

log = logging.getLogger("skillpick")
Asked = tuple[str, Sequence[Message]]

_RETRY_SECONDS = 60
_MAY_BUILD = ContextVar("may_build", default=True)


@contextmanager
def without_building() -> Iterator[None]:
    """In here, a request gets a provisional route where it would wait for the multilingual model or its index."""
    token = _MAY_BUILD.set(False)
    try:
        yield
    finally:
        _MAY_BUILD.reset(token)


@dataclass(frozen=True)
class Fit:
    """All that is computed once for a catalogue, its training data and a model."""

    ranker: Ranker
    confidence: Confidence
    results: CalibrationResults
    words: Unigrams


@dataclass(frozen=True)
class Overview:
    """What a start needs to know in order to find its fit. It takes a pass over every skill and example."""

    content: str
    in_english: bool


class Pipeline:
    def __init__(self, encoder: Encoder, cached_encoder: Encoder, fit: Fit, restraint: Restraint) -> None:
        self.encoder, self.cached_encoder, self.fit, self._restraint = encoder, cached_encoder, fit, restraint
        self.speller = restraint.interpreter.speller
        # A conversation sends the same turns again with every request.
        self._turn_query = lru_cache(1024)(lambda text: as_queries(encoder, [text])[0])

    def rank(
        self, request: str, history: Sequence[Message], among: Mask | None, count: int, *, literal: bool = False
    ) -> Ranking:
        turns = History(recent_turns(history) if history else [], self._turn_query)
        interpreter = self._restraint.interpreter
        (understood,) = interpreter.literally([request]) if literal else interpreter.understand([request])
        return rank(self.fit.ranker, self._restraint, understood, turns, among, count)

    def rank_many(
        self, asked: Sequence[Asked], among: Mask | None, count: int, *, cache: bool, literal: bool = False
    ) -> Iterator[Ranking]:
        encoder = self.cached_encoder if cache else self.encoder
        return _rank_many(encoder, self.fit.ranker, self._restraint, asked, among, count, literal=literal)


class Readers(NamedTuple):
    """The pipelines that rank a request: one, or both if its language is in doubt."""

    language: Language
    pipelines: tuple[Pipeline, ...]
    provisional: bool = False
    """Whether the English pipeline stands in for the other, which cannot be had now."""


class Pipelines:
    """Builds each pipeline when it is first needed. If one model serves all languages, there is only the first."""

    def __init__(
        self, catalogue: Catalogue, data: TrainingData, settings: Settings, transient: bool = False, stamp: str = ""
    ) -> None:
        self._catalogue, self._data, self._settings, self._transient = catalogue, data, settings, transient
        self._mentions = Mentions(catalogue)
        in_english = None
        if stamp:
            known = cached(Overview, fingerprint(stamp, method()), self._overview)
            self.content, in_english = known.content, known.in_english
        self._models = Models.of(catalogue, settings, in_english=in_english)
        self._single = self._models.single
        self._built: dict[bool, Pipeline] = {}
        self._lock = threading.Lock()
        self._retry_at = 0.0

    @cached_property
    def skills(self) -> list[Skill]:
        """As they are indexed."""
        from skillpick.router.retrieve.scope import scoped  # Its patterns are slow to compile.

        return scoped(self._catalogue.skills)

    @cached_property
    def content(self) -> str:
        """A fingerprint of the skills and the training data."""
        names = [skill.full_name for skill in self._catalogue]
        return fingerprint([segment.content for segment in self._segments], names, self._data)

    def get(self, language: Language) -> Pipeline:
        english = language == "english" or self._single
        if english not in self._built:
            with self._lock:
                if english not in self._built:
                    self._built[english] = self._build(english)
        return self._built[english]

    def readers(self, request: str, history: Sequence[Message]) -> Readers:
        language, english = detect_language(request, history), self.get("english")
        if not self._needs_other(language, request, history):
            return Readers(language, (english,))
        if not (other := self._other()):
            return Readers(language, (english,), provisional=True)
        return Readers(language, (english, other) if language == "english" else (other,))

    def would_build(self, request: str, history: Sequence[Message]) -> bool:
        built = False in self._built
        return not built and self._needs_other(detect_language(request, history), request, history)

    def calibrated(self) -> list[Pipeline]:
        """The English pipeline, and the other one if a calibration case needs it."""
        languages = sorted({detect_language(case.request, case.history) for case in self._data.calibration})
        return list(dict.fromkeys([self.get("english"), *map(self.get, languages)]))

    def expects_other_languages(self) -> bool:
        """Whether the catalogue, the training data or the settings show one."""
        texts = [*self._data.traffic, *(case.request for case in self._data.examples + self._data.calibration)]
        english = all(map(described_in_english, self._catalogue)) and all(map(is_english, texts))
        return not self._single and (self._settings.multilingual or not english)

    def weights(self, language: Language) -> object:
        """What identifies the model's weights. The default models are pinned, so this takes no download."""
        model = self._models.for_language(english=language == "english")
        pinned = [each.commit for each in (ENGLISH, MULTILINGUAL) if each.name == model]
        return pinned or self.get(language).encoder.fingerprint

    @cached_property
    def _segments(self) -> list[Segment]:
        return segmented(self.skills, transient=self._transient)

    def _overview(self) -> Overview:
        return Overview(self.content, is_mostly_english(self._catalogue))

    def _needs_other(self, language: Language, request: str, history: Sequence[Message]) -> bool:
        speller = self.get("english").speller
        return not self._single and (language != "english" or in_doubt(request, history, speller.chance))

    def _other(self) -> Pipeline | None:
        if False not in self._built and _MAY_BUILD.get() and monotonic() > self._retry_at:
            try:
                self.get("other")
            except SkillpickError as error:
                self._retry_at = monotonic() + _RETRY_SECONDS
                log.warning("Only English can be routed well: %s", error)
        return self._built.get(False)

    def _build(self, english: bool) -> Pipeline:
        model, transient = self._models.for_language(english=english), self._transient
        encoder, tuning = load_encoder(model), Tuning.of(model)
        cross_lingual = None
        if english and not self._single and isinstance(encoder, FastEncoder):
            cross_lingual = cache(lambda: CrossLingualMap(encoder, load_encoder(MULTILINGUAL.name), transient))
        key = fingerprint(encoder.fingerprint, self._single, method())
        segments_key = key if transient or len(self._catalogue) > Indexing.segment_size else None
        indexer = Indexer(CachedEncoder(encoder, transient=transient), cross_lingual, segments_key, transient)

        data = cache(lambda: self._data if self._single else self._data.in_language(english=english))
        taggers = shipped_taggers(tuning.original if tuning else model) if isinstance(model, str) else None

        def restraint(ranker: Ranker, words: Unigrams) -> Restraint:
            speller = Speller(
                words, [each for each in (ranker.keywords, ranker.bodies) if each], truecaser(encoder, ranker)
            )
            interpreter = Interpreter(
                encoder, taggers, speller, ranker.keywords, lambda query: ranker.retrieve(query).fused.max()
            )
            return Restraint(lambda: self.skills, lambda: data().examples, self._mentions, interpreter, ranker)

        def build() -> Fit:
            return self._fit(indexer, data(), tuning, restraint)

        # The reranker and the speller hold the words of examples and traffic.
        private = bool(self._data.examples or self._data.traffic)
        fit = build() if transient else cached(Fit, fingerprint(self.content, key, tuning), build, private=private)
        return Pipeline(encoder, indexer.encoder, fit, restraint(fit.ranker, fit.words))

    def _fit(
        self,
        indexer: Indexer,
        data: TrainingData,
        tuning: Tuning | None,
        restraint: Callable[[Ranker, Unigrams], Restraint],
    ) -> Fit:
        """Indexes the skills, learns from the examples and the traffic, and calibrates."""
        trainer = Trainer(self.skills, indexer, indexer.ranker(self._segments), data.examples)
        held_out = trainer.fit_examples()
        if tuning:
            confidence = Confidence.shipped().for_tuned_model()
            data = replace(data, calibration=tuple(c for c in data.calibration if not tuning.saw(c.request, c.history)))
        else:
            seen = [Observation.of(ranking, trainer.ranker, expected) for ranking, expected in held_out]
            confidence = Confidence.shipped().cross_validated(seen, coverage=float(np.mean(trainer.counts > 0)))
        trainer.fit_traffic(data.traffic)

        words = Unigrams.counted(self._catalogue.skills, (example.request for example in data.examples))
        seen, needed, asked = [], [], [(case.request, case.history) for case in data.calibration]
        rankings = _rank_many(
            indexer.encoder, trainer.ranker, restraint(trainer.ranker, words), asked, None, Calibration.max_offered
        )
        for case, ranking in zip(data.calibration, rankings, strict=True):
            seen.append(Observation.of(ranking, trainer.ranker, case.expected))
            if case.expected:
                probability = dict(zip(ranking.order, softmax(ranking.scores), strict=True))
                needed.append((min if case.needs_all else max)(probability.get(at, 0.0) for at in case.expected))
        confidence = confidence.calibrated(seen)
        confidences = np.array([np.prod(confidence.probabilities(each.match)) for each in seen])
        results = CalibrationResults(confidences, np.array([each.right for each in seen], bool), np.array(needed))
        return Fit(trainer.ranker, confidence, results, words)


def _rank_many(
    encoder: Encoder,
    ranker: Ranker,
    restraint: Restraint,
    asked: Sequence[Asked],
    among: Mask | None,
    count: int,
    *,
    literal: bool = False,
) -> Iterator[Ranking]:
    histories = [recent_turns(history) for _, history in asked]
    texts = list({turn.excerpt: None for turns in histories for turn in worth_embedding(skim(ranker, turns, among))})
    queries = dict(zip(texts, as_queries(encoder, texts), strict=True))
    interpreter, said = replace(restraint.interpreter, encoder=encoder), [request for request, _ in asked]
    requests = interpreter.literally(said) if literal else interpreter.understand(said)
    for understood, turns in zip(requests, histories, strict=True):
        yield rank(ranker, restraint, understood, History(turns, queries.__getitem__), among, count)
