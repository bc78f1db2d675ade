"""What a team knows beyond its descriptions: examples, traffic and calibration cases."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from skillpick.errors import SkillpickError
from skillpick.index.language import is_english
from skillpick.settings import Settings
from skillpick.skills.case import Case, Message, read_cases, read_traffic
from skillpick.skills.catalogue import Catalogue


def normalised(request: str) -> str:
    return " ".join(request.casefold().split()).rstrip(".?!。？！ ")


class Labelled(NamedTuple):
    """A case whose names were found in the catalogue."""

    request: str
    expected: tuple[int, ...]
    needs_all: bool = False
    history: tuple[Message, ...] = ()


@dataclass(frozen=True)
class Lessons:
    examples: tuple[Labelled, ...] = ()
    traffic: tuple[str, ...] = ()
    calibration: tuple[Labelled, ...] = ()

    @classmethod
    def load(cls, catalogue: Catalogue, settings: Settings) -> Self:
        """From the skills themselves and the files that the settings name."""
        lessons = cls.of(
            catalogue,
            examples=(case for file in settings.examples for case in read_cases(file)),
            traffic=(request for file in settings.traffic for request in read_traffic(file)),
            calibration=(case for file in settings.calibrate for case in read_cases(file)),
        )
        if settings.calibrate and not any(case.expected for case in lessons.calibration):
            raise SkillpickError(
                f"{settings.calibrate[0]}: there is nothing to calibrate on. It takes cases that expect a skill and "
                "are not examples too."
            )
        return lessons

    @classmethod
    def of(
        cls,
        catalogue: Catalogue,
        *,
        examples: Iterable[Case] = (),
        traffic: Iterable[str] = (),
        calibration: Iterable[Case] = (),
    ) -> Self:
        """Repeats count once, and the order of the rows has no say."""
        own = (Labelled(text, (position,)) for position, skill in enumerate(catalogue) for text in skill.examples)
        taught = _distinct([*own, *_labelled(examples, catalogue)])
        seen = {(normalised(example.request), example.history) for example in taught}
        # A case that the router has learnt by heart says nothing about how sure it may be of a new one.
        unseen = (c for c in _labelled(calibration, catalogue) if (normalised(c.request), c.history) not in seen)
        requests = {normalised(request): request for request in sorted(traffic)}
        return cls(taught, tuple(requests.values()), _distinct(unseen))

    def in_language(self, *, english: bool) -> Self:
        """For one of the two default models. The multilingual one learns from English examples too."""
        return type(self)(
            tuple(example for example in self.examples if not english or is_english(example.request)),
            tuple(request for request in self.traffic if is_english(request) == english),
            tuple(case for case in self.calibration if in_english(case.request, case.history) == english),
        )


def in_english(request: str, history: Sequence[Message]) -> bool:
    return is_english(language_sample(request, history))


def language_sample(request: str, history: Sequence[Message]) -> str:
    """The text that tells the conversation's language: an "OK, go ahead" in a Chinese one is Chinese."""
    if not history:
        return request
    said = [request, *(message.content for message in reversed(history) if message.role == "user")]
    return next((text for text in said if len(text.split(maxsplit=3)) > 3 or not is_english(text)), request)


def _labelled(cases: Iterable[Case], catalogue: Catalogue) -> Iterator[Labelled]:
    for case in cases:
        shown = [name for name in case.expected if name not in catalogue.hidden]
        if shown or not case.expected:
            positions = sorted({catalogue.position(name, case.place) for name in shown})
            yield Labelled(case.request, tuple(positions), case.needs_all, case.history)


def _distinct(cases: Iterable[Labelled]) -> tuple[Labelled, ...]:
    ordered = sorted(cases, key=lambda case: case[:3])
    return tuple({(normalised(case.request), case.expected, case.history): case for case in ordered}.values())
