"""Which model serves which request."""

import threading
from functools import cached_property

from skillpick.index.bundles import cached, fingerprint
from skillpick.index.encoders import ENGLISH, MULTILINGUAL, fast_encoder, load_encoder
from skillpick.index.encoders.bridge import Bridge
from skillpick.index.encoders.cached import CachedEncoder
from skillpick.index.language import is_english
from skillpick.router.fitting import Fit, fit, method
from skillpick.router.lane import Lane
from skillpick.router.lessons import Lessons, in_english
from skillpick.router.mentions import Mentions
from skillpick.router.views import described_in_english
from skillpick.settings import Settings
from skillpick.skills.catalogue import Catalogue

_SKILLS_SAMPLED = 500


class Lanes:
    """By default, one for English requests and one for all others, each built when it is first needed.

    A model that the user named, or the multilingual one when most skills are not in English, serves alone.
    """

    def __init__(self, catalogue: Catalogue, lessons: Lessons, settings: Settings, transient: bool = False) -> None:
        self._catalogue, self._lessons, self._settings = catalogue, lessons, settings
        self._transient = transient
        self._mentions = Mentions(catalogue)
        self._model = settings.model or settings.embeddings
        sample = catalogue.skills[:: 1 + len(catalogue) // _SKILLS_SAMPLED]
        if not self._model and 2 * sum(map(described_in_english, sample)) < len(sample):
            self._model = MULTILINGUAL.name
        self.content = fingerprint([(skill.full_name, dict(skill)) for skill in catalogue], lessons)
        self._built: dict[bool, Lane] = {}
        self._lock = threading.Lock()

    def get(self, *, english: bool) -> Lane:
        english = english or bool(self._model)
        if english not in self._built:
            with self._lock:
                if english not in self._built:
                    self._built[english] = self._build(english)
        return self._built[english]

    def has(self, *, english: bool) -> bool:
        return (english or bool(self._model)) in self._built

    def calibrated(self) -> list[Lane]:
        cases = self._lessons.calibration
        foreign = not self._model and not all(in_english(case.request, case.history) for case in cases)
        return [self.get(english=True), *([self.get(english=False)] if foreign else [])]

    @cached_property
    def weights(self) -> str:
        """A fingerprint of the models."""
        return self.get(english=True).encoder.fingerprint if self._model else fingerprint(ENGLISH, MULTILINGUAL)

    def shows_other_languages(self) -> bool:
        """In the catalogue, the lessons or the settings."""
        lessons = self._lessons
        texts = [*lessons.traffic, *(case.request for case in lessons.examples + lessons.calibration)]
        english = all(map(described_in_english, self._catalogue)) and all(map(is_english, texts))
        return not self._model and (self._settings.multilingual or not english)

    def _build(self, english: bool) -> Lane:
        encoder = load_encoder(self._model or (ENGLISH if english else MULTILINGUAL).name)
        caching = CachedEncoder(encoder, transient=self._transient)
        bridge = self._bridge if english and not self._model else None

        def build() -> Fit:
            lessons = self._lessons if self._model else self._lessons.in_language(english=english)
            return fit(self._catalogue, lessons, self._mentions, caching, bridge)

        key = fingerprint(self.content, encoder.fingerprint, bool(self._model), method())
        return Lane(encoder, caching, build() if self._transient else cached(Fit, key, build), self._mentions)

    def _bridge(self) -> Bridge:
        return Bridge(fast_encoder(ENGLISH), fast_encoder(MULTILINGUAL), transient=self._transient)
