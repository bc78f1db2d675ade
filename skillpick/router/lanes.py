"""A lane for English requests and one for all others, each built when it is first needed."""

import threading
from collections.abc import Callable
from functools import cache, cached_property, partial

from skillpick.index.bundles import cached, fingerprint
from skillpick.index.encoders import ENGLISH, MULTILINGUAL, load_encoder
from skillpick.index.encoders.bridge import Bridge
from skillpick.index.encoders.cached import CachedEncoder
from skillpick.index.encoders.fast import FastEncoder
from skillpick.index.language import is_english
from skillpick.router.fitting import Fit, fit, method
from skillpick.router.indexing import Entries, Indexer
from skillpick.router.lane import Lane
from skillpick.router.lessons import Lessons, in_english
from skillpick.router.mentions import Mentions
from skillpick.router.models import Models, Tuning
from skillpick.router.shelves import USUAL_LENGTH, Shelf, shelved
from skillpick.router.views import described_in_english
from skillpick.settings import Settings
from skillpick.skills.catalogue import Catalogue


class Lanes:
    """Where one model reads every language, there is one lane, and it goes by the name of the English one."""

    def __init__(self, catalogue: Catalogue, lessons: Lessons, settings: Settings, transient: bool = False) -> None:
        self._catalogue, self._lessons, self._settings = catalogue, lessons, settings
        self._transient = transient
        self._mentions = Mentions(catalogue)
        self._models = Models.of(catalogue, settings)
        self._single = self._models.single
        self._shelves = shelved(catalogue.skills)
        names = [skill.full_name for skill in catalogue]
        self.content = fingerprint([shelf.content for shelf in self._shelves], names, lessons)
        self._built: dict[bool, Lane] = {}
        self._lock = threading.Lock()

    def get(self, *, english: bool) -> Lane:
        english = english or self._single
        if english not in self._built:
            with self._lock:
                if english not in self._built:
                    self._built[english] = self._build(english)
        return self._built[english]

    def has(self, *, english: bool) -> bool:
        return (english or self._single) in self._built

    def calibrated(self) -> list[Lane]:
        cases = self._lessons.calibration
        foreign = not self._single and not all(in_english(case.request, case.history) for case in cases)
        return [self.get(english=True), *([self.get(english=False)] if foreign else [])]

    @cached_property
    def weights(self) -> str:
        """A fingerprint of the models."""
        return fingerprint(self._weights(english=True), self._weights(english=False))

    def shows_other_languages(self) -> bool:
        """In the catalogue, the lessons or the settings."""
        lessons = self._lessons
        texts = [*lessons.traffic, *(case.request for case in lessons.examples + lessons.calibration)]
        english = all(map(described_in_english, self._catalogue)) and all(map(is_english, texts))
        return not self._single and (self._settings.multilingual or not english)

    def _weights(self, *, english: bool) -> object:
        """The default models are pinned, so naming their weights takes no download."""
        model = self._models.reading(english=english)
        pinned = [each for each in (ENGLISH, MULTILINGUAL) if each.name == model]
        return pinned or self.get(english=english).encoder.fingerprint

    def _build(self, english: bool) -> Lane:
        model = self._models.reading(english=english)
        encoder = load_encoder(model)
        caching = CachedEncoder(encoder, transient=self._transient)
        bridge = None
        if english and not self._single and isinstance(encoder, FastEncoder):
            bridge = cache(partial(self._bridge, encoder))
        recipe = encoder.fingerprint, self._single, method()

        def kept(shelf: Shelf, build: Callable[[], Entries]) -> Entries:
            worth_it = len(self._catalogue) > USUAL_LENGTH and not self._transient
            return cached(Entries, fingerprint(shelf.content, recipe), build) if worth_it else build()

        def build() -> Fit:
            lessons = self._lessons if self._single else self._lessons.in_language(english=english)
            indexer = Indexer(caching, bridge, kept)
            return fit(self._shelves, lessons, self._mentions, indexer, tuned=bool(Tuning.of(model)))

        key = fingerprint(self.content, recipe)
        return Lane(encoder, caching, build() if self._transient else cached(Fit, key, build), self._mentions)

    def _bridge(self, english: FastEncoder) -> Bridge:
        return Bridge(english, load_encoder(MULTILINGUAL.name), transient=self._transient)
