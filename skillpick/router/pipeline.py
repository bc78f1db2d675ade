"""A pipeline is an encoder and all that was fitted with it. A router has one for English, and one for the rest."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from skillpick.index.arrays import Mask
from skillpick.index.cache import cached, fingerprint
from skillpick.index.encoders import ENGLISH, MULTILINGUAL, load_encoder
from skillpick.index.encoders.base import Encoder
from skillpick.index.encoders.cached import CachedEncoder
from skillpick.index.encoders.cross_lingual import CrossLingualMap
from skillpick.index.encoders.fast import FastEncoder
from skillpick.router.calibrate.confidence import Confidence, Observation, softmax
from skillpick.router.calibrate.thresholds import CalibrationResults
from skillpick.router.learn.data import TrainingData
from skillpick.router.learn.training import Trainer
from skillpick.router.models import Models, Tuning
from skillpick.router.parameters import Calibration, Indexing, method
from skillpick.router.query.history import recent_turns
from skillpick.router.query.language import Language, detect_language, is_english
from skillpick.router.query.mentions import Mentions
from skillpick.router.query.parsing import as_queries, parse
from skillpick.router.retrieve.hybrid import Ranker
from skillpick.router.retrieve.indexing import Indexer, segmented
from skillpick.router.retrieve.ranking import Ranking, rank
from skillpick.router.retrieve.views import described_in_english
from skillpick.settings import Settings
from skillpick.skills.case import Message
from skillpick.skills.catalogue import Catalogue

Asked = tuple[str, Sequence[Message]]


@dataclass(frozen=True)
class Fit:
    """All that is computed once for a catalogue, its training data and a model."""

    ranker: Ranker
    confidence: Confidence
    results: CalibrationResults


class Pipeline:
    def __init__(self, encoder: Encoder, cached_encoder: Encoder, fit: Fit, mentions: Mentions) -> None:
        self.encoder, self.cached_encoder, self.fit, self._mentions = encoder, cached_encoder, fit, mentions
        # A conversation sends the same turns again with every request.
        self._turn_query = lru_cache(1024)(lambda text: as_queries(encoder, [text])[0])

    def rank(self, request: str, history: Sequence[Message], among: Mask | None, count: int) -> Ranking:
        turns = [(self._turn_query(text), weight) for text, weight in recent_turns(history)] if history else []
        (parsed,) = parse(self.encoder, [request])
        return rank(self.fit.ranker, self._mentions, parsed, turns, among, count)

    def rank_many(self, asked: Sequence[Asked], among: Mask | None, count: int, *, cache: bool) -> Iterator[Ranking]:
        encoder = self.cached_encoder if cache else self.encoder
        return _rank_many(encoder, self.fit.ranker, self._mentions, asked, among, count)


class Pipelines:
    """Builds each pipeline when it is first needed. If one model serves all languages, there is only the first."""

    def __init__(self, catalogue: Catalogue, data: TrainingData, settings: Settings, transient: bool = False) -> None:
        self._catalogue, self._data, self._settings, self._transient = catalogue, data, settings, transient
        self._mentions = Mentions(catalogue)
        self._models = Models.of(catalogue, settings)
        self._single = self._models.single
        self._segments = segmented(catalogue.skills)
        names = [skill.full_name for skill in catalogue]
        self.content = fingerprint([segment.content for segment in self._segments], names, data)
        self._built: dict[bool, Pipeline] = {}
        self._lock = threading.Lock()

    def get(self, language: Language) -> Pipeline:
        english = language == "english" or self._single
        if english not in self._built:
            with self._lock:
                if english not in self._built:
                    self._built[english] = self._build(english)
        return self._built[english]

    def has(self, language: Language) -> bool:
        return (language == "english" or self._single) in self._built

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

    def _build(self, english: bool) -> Pipeline:
        model, transient = self._models.for_language(english=english), self._transient
        encoder, tuning = load_encoder(model), Tuning.of(model)
        cross_lingual = None
        if english and not self._single and isinstance(encoder, FastEncoder):
            cross_lingual = cache(lambda: CrossLingualMap(encoder, load_encoder(MULTILINGUAL.name), transient))
        key = fingerprint(encoder.fingerprint, self._single, method())
        cache_segments = len(self._catalogue) > Indexing.segment_size and not transient
        indexer = Indexer(CachedEncoder(encoder, transient=transient), cross_lingual, key if cache_segments else None)

        def build() -> Fit:
            return self._fit(indexer, self._data if self._single else self._data.in_language(english=english), tuning)

        # The reranker's vocabulary holds the words of examples and traffic.
        private = bool(self._data.examples or self._data.traffic)
        fit = build() if transient else cached(Fit, fingerprint(self.content, key, tuning), build, private=private)
        return Pipeline(encoder, indexer.encoder, fit, self._mentions)

    def _fit(self, indexer: Indexer, data: TrainingData, tuning: Tuning | None) -> Fit:
        """Indexes the skills, learns from the examples and the traffic, and calibrates."""
        trainer = Trainer(self._catalogue.skills, indexer, indexer.ranker(self._segments), data.examples)
        held_out = trainer.fit_examples()
        if tuning:
            confidence = Confidence.shipped().for_tuned_model()
            data = replace(data, calibration=tuple(c for c in data.calibration if not tuning.saw(c.request, c.history)))
        else:
            seen = [Observation.of(ranking, trainer.ranker, expected) for ranking, expected in held_out]
            confidence = Confidence.shipped().cross_validated(seen, coverage=float(np.mean(trainer.counts > 0)))
        trainer.fit_traffic(data.traffic)

        seen, needed, asked = [], [], [(case.request, case.history) for case in data.calibration]
        rankings = _rank_many(indexer.encoder, trainer.ranker, self._mentions, asked, None, Calibration.max_offered)
        for case, ranking in zip(data.calibration, rankings, strict=True):
            seen.append(Observation.of(ranking, trainer.ranker, case.expected))
            if case.expected:
                probability = dict(zip(ranking.order, softmax(ranking.scores), strict=True))
                needed.append((min if case.needs_all else max)(probability.get(at, 0.0) for at in case.expected))
        confidence = confidence.calibrated(seen)
        confidences = np.array([np.prod(confidence.probabilities(each.match)) for each in seen])
        results = CalibrationResults(confidences, np.array([each.right for each in seen], bool), np.array(needed))
        return Fit(trainer.ranker, confidence, results)


def _rank_many(
    encoder: Encoder, ranker: Ranker, mentions: Mentions, asked: Sequence[Asked], among: Mask | None, count: int
) -> Iterator[Ranking]:
    histories = [recent_turns(history) for _, history in asked]
    texts = list({turn.text: None for turns in histories for turn in turns})
    queries = dict(zip(texts, as_queries(encoder, texts), strict=True))
    for parsed, turns in zip(parse(encoder, [request for request, _ in asked]), histories, strict=True):
        yield rank(ranker, mentions, parsed, [(queries[text], weight) for text, weight in turns], among, count)
