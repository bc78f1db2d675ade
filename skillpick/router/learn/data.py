"""What a router learns from beyond the descriptions: examples, traffic and calibration cases."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from skillpick.errors import SkillpickError
from skillpick.router.query.identity import identity
from skillpick.router.query.language import detect_language, is_english
from skillpick.settings import Settings
from skillpick.skills.case import Case, Message, read_cases, read_traffic
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.names import some

log = logging.getLogger("skillpick")


class Labelled(NamedTuple):
    """A case whose expected skills are positions in the catalogue."""

    request: str
    expected: tuple[int, ...]
    needs_all: bool = False
    history: tuple[Message, ...] = ()
    by_model: bool = False


@dataclass(frozen=True)
class TrainingData:
    examples: tuple[Labelled, ...] = ()
    traffic: tuple[str, ...] = ()
    calibration: tuple[Labelled, ...] = ()
    runs: tuple[tuple[int, ...], ...] = ()
    """The skills that each run among the examples called."""

    @classmethod
    def load(cls, catalogue: Catalogue, settings: Settings) -> Self:
        """From the skills themselves and the files that the settings name."""
        data = cls.of(
            catalogue,
            examples=up_to_date([case for file in settings.examples for case in read_cases(file)], catalogue.knows),
            traffic=(request for file in settings.traffic for request in read_traffic(file)),
            calibration=(case for file in settings.calibrate for case in read_cases(file)),
        )
        if settings.calibrate and not any(case.expected for case in data.calibration):
            raise SkillpickError(
                f"{settings.calibrate[0]}: there is nothing to calibrate on. It takes cases that expect a skill and "
                "are not examples too."
            )
        return data

    @classmethod
    def of(
        cls,
        catalogue: Catalogue,
        *,
        examples: Iterable[Case] = (),
        traffic: Iterable[str] = (),
        calibration: Iterable[Case] = (),
    ) -> Self:
        """Repeats count once, as a person's if any is, and the order of the rows does not matter."""
        examples = list(examples)
        own = (Labelled(text, (position,)) for position, skill in enumerate(catalogue) for text in skill.examples)
        rows = _sorted([*own, *_labelled(examples, catalogue)])
        learnt = tuple({(identity(row.request, row.history), row.expected): row for row in rows}.values())
        seen = {identity(example.request, example.history) for example in learnt}
        # A case that the router was fitted on says nothing about how sure it may be of a new one.
        cases = {(identity(c.request, c.history), c.expected): c for c in _sorted(_labelled(calibration, catalogue))}
        unseen = tuple(case for (request, _), case in cases.items() if request not in seen)
        requests = tuple({identity(request): request for request in sorted(traffic)}.values())
        return cls(learnt, requests, unseen, _runs(examples, catalogue))

    def in_language(self, *, english: bool) -> Self:
        """The part for one of the two default models. The multilingual one learns from English examples too."""
        return type(self)(
            tuple(example for example in self.examples if not english or is_english(example.request)),
            tuple(request for request in self.traffic if is_english(request) == english),
            tuple(c for c in self.calibration if (detect_language(c.request, c.history) == "english") == english),
        )


def up_to_date(examples: Sequence[Case], is_known: Callable[[str], bool], *, warn: bool = True) -> list[Case]:
    """Without a model's labels whose skill is gone or has got a namesake. Anyone else's may be a slip, and stay."""
    places = {name: case.place for case in examples[::-1] if case.labelled_by == "model" for name in case.expected}
    if not (outdated := sorted(name for name in places if not is_known(name))):
        return list(examples)
    if warn:
        log.warning(
            "%s: passed over a model's examples for skills that are gone or have a namesake: %s. "
            "Run skillpick teach, then relabel or delete any that it leaves.",
            places[outdated[0]],
            ", ".join(some(outdated)),
        )
    passed_over, kept = set(outdated), []
    for case in examples:
        if case.labelled_by != "model" or passed_over.isdisjoint(case.expected):
            kept.append(case)
        elif rest := tuple(name for name in case.expected if name not in passed_over):
            kept.append(case.model_copy(update={"expected": rest}))
    return kept


def _labelled(cases: Iterable[Case], catalogue: Catalogue) -> Iterator[Labelled]:
    for case in cases:
        shown = [name for name in case.expected if name not in catalogue.hidden]
        if shown or not case.expected:
            positions = sorted({catalogue.position(name, case.place) for name in shown})
            yield Labelled(case.request, tuple(positions), case.needs_all, case.history, case.labelled_by == "model")


def _runs(cases: Iterable[Case], catalogue: Catalogue) -> tuple[tuple[int, ...], ...]:
    called = defaultdict[str, set[int]](set)
    for case in cases:
        for turn in _labelled([case], catalogue) if case.from_run else ():
            called[case.from_run].update(turn.expected)
    return tuple(sorted(tuple(sorted(positions)) for positions in called.values()))


def _sorted(cases: Iterable[Labelled]) -> list[Labelled]:
    return sorted(
        cases, key=lambda case: (not case.by_model, case[:3], [(turn.role, turn.content) for turn in case.history])
    )
