"""Which model encodes which language, and what a tuned model records about itself."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from random import Random
from typing import NamedTuple, Self

from pydantic import BaseModel, ValidationError

from skillpick.errors import SkillpickError, explain
from skillpick.index.encoders import ENGLISH, MULTILINGUAL, parse_model
from skillpick.index.encoders.prefixes import TUNING_FILE, Prefixes
from skillpick.router.query.identity import digest, identity
from skillpick.router.retrieve.views import described_in_english
from skillpick.settings import Embeddings, Settings
from skillpick.skills.case import Message
from skillpick.skills.catalogue import Catalogue

_SKILLS_SAMPLED, _SKILLS_GLANCED_AT = 500, 12


class Tuning(BaseModel):
    """What the folder of a tuned model says about it."""

    original: str
    alone: bool
    """Whether the original read every language, rather than being one of the two defaults."""
    requests: list[str]
    """The digest of each example that it was tuned on."""
    prefixes: Prefixes = Prefixes()
    """What stood before its texts then, and so must now."""

    @classmethod
    def of(cls, model: str | Embeddings | None) -> Self | None:
        if not model or isinstance(parsed := parse_model(model), Embeddings):
            return None
        if not (file := Path(parsed.name, TUNING_FILE).expanduser()).is_file():
            return None
        try:
            return cls.model_validate_json(file.read_bytes())
        except ValidationError as error:
            raise SkillpickError(f"{file}: {explain(error)} Tune the model again, into a new folder.") from None

    def saw(self, request: str, history: Sequence[Message]) -> bool:
        """Whether the model was tuned on this request."""
        return len(identity(request, history)) == 1 and digest(request) in self._digests

    @cached_property
    def _digests(self) -> set[str]:
        return set(self.requests)


class Models(NamedTuple):
    english: str | Embeddings
    other: str | Embeddings

    @classmethod
    def of(cls, catalogue: Catalogue, settings: Settings, *, in_english: bool | None = None) -> Self:
        """A named model serves alone, but a tuned default only takes the place of its original.

        The multilingual model also serves alone when most skills are not in English. `in_english` says so, if known.
        """
        chosen: dict[str, str | Embeddings] = {ENGLISH.name: ENGLISH.name, MULTILINGUAL.name: MULTILINGUAL.name}
        if named := settings.model or settings.embeddings:
            tuning = Tuning.of(named)
            if not tuning or tuning.alone:
                return cls(named, named)
            chosen[tuning.original] = named
        in_english = is_mostly_english(catalogue) if in_english is None else in_english
        return cls(chosen[(ENGLISH if in_english else MULTILINGUAL).name], chosen[MULTILINGUAL.name])

    @property
    def single(self) -> bool:
        return self.english == self.other

    def for_language(self, *, english: bool) -> str | Embeddings:
        return self.english if english else self.other


def is_mostly_english(catalogue: Catalogue) -> bool:
    """A glance at a few settles it for most catalogues, and saves every start a tenth of a second."""
    sample = catalogue.skills[:: 1 + len(catalogue) // _SKILLS_SAMPLED]
    if all(map(described_in_english, Random(0).sample(sample, min(len(sample), _SKILLS_GLANCED_AT)))):
        return True
    return 2 * sum(map(described_in_english, sample)) >= len(sample)
