"""What the team has written about the tools that callers bring: its catalogue, overlay, core and examples."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial

from msgspec import Raw, json

from skillpick.errors import SkillpickError
from skillpick.router.learn.data import TrainingData
from skillpick.router.user_only import UserOnly
from skillpick.settings import Settings
from skillpick.skills.case import Case, read_cases
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.files.document import stamp
from skillpick.skills.names import Names
from skillpick.skills.overlay import Overlaid, apply_overlay
from skillpick.skills.run import ChatMessage
from skillpick.skills.skill import Skill
from skillpick.skills.wire.asked import tool_name
from skillpick.skills.writers import Platform, Toolbox

_TAUGHT = ("description", "examples", "scenarios", "tags", "aliases", "core", "body", "output_schema")
_REMEMBERED = 30_000


class Notes:
    """The overlay and examples by themselves, since they may speak of tools that no catalogue has."""

    def __init__(self, settings: Settings) -> None:
        self.stamps = stamps(settings)
        overlaid = Overlaid()
        self.examples = [] if settings.sources else [case for file in settings.examples for case in read_cases(file)]
        if settings.overlay:
            entries = apply_overlay(settings.overlay, []).stale
            overlaid = apply_overlay(settings.overlay, [Skill(name=name) for name in entries])
        self._entries, self._hidden = overlaid.shown + overlaid.hidden, set(overlaid.hidden)
        self._names = Names(self._entries)

    def find(self, name: str) -> Skill | None:
        return next((entry for entry in reversed(self._called(name)) if entry not in self._hidden), None)

    def hides(self, name: str) -> bool:
        return not self._hidden.isdisjoint(self._called(name))

    def _called(self, name: str) -> list[Skill]:
        return [self._entries[position] for position in self._names.all_called(name)]


class UserOnlyTools(dict[str, Skill]):
    """By the caller's names for them. They count as hidden until the user names them."""

    def named_in(self, turns: Iterable[ChatMessage]) -> list[str]:
        if not self:
            return []
        withheld = self._withholding.withheld(turn.text for turn in turns if turn.role == "user")
        return [name for position, name in enumerate(self) if position not in withheld]

    @cached_property
    def _withholding(self) -> UserOnly:
        skills = [Skill(name=name, aliases=(of.bare_name, *of.aliases), user_only=True) for name, of in self.items()]
        return UserOnly(Catalogue(skills))


class Knowledge:
    def __init__(
        self, settings: Settings, notes: Notes, catalogue: Catalogue, training: Callable[[], TrainingData] | None = None
    ) -> None:
        """`training` gives what was learnt about the catalogue. It is not asked if that is empty."""
        self.settings, self._notes, self._catalogue = settings, notes, catalogue
        self._training = training if training and len(catalogue) else partial(TrainingData.of, catalogue)
        self.written = cache(self._written)
        self.hides, self.find = lru_cache(_REMEMBERED)(self._hides), lru_cache(_REMEMBERED)(self._find)

    def _hides(self, name: str) -> bool:
        return name in self._catalogue.hidden or (self._notes.hides(name) and name not in self._catalogue)

    def _find(self, name: str) -> Skill | None:
        """By name, by alias, or by the name that an export gave it. A name that several skills share finds none."""
        if name in self._catalogue:
            with suppress(SkillpickError):
                return self._catalogue[name]
            return None
        return self._toolbox.get(name) or self._notes.find(name)

    def taught(self, tools: Mapping[str, Skill]) -> tuple[Catalogue, TrainingData]:
        """From each tool as it was sent. In order of name, so that the caller's order has no say."""
        known = {name: skill for name in tools if (skill := self.find(name))}
        answering = defaultdict[str, list[str]](list)
        for name, skill in known.items():
            for other in {skill.full_name, skill.bare_name, *_names(skill)} - tools.keys():
                answering[other].append(name)

        @cache
        def strangers() -> tuple[list[str], Names]:
            names = [name for name in tools if name not in self._catalogue]
            return names, Names([tools[name] for name in names])

        @cache
        def tools_called(name: str) -> list[str]:
            if name not in tools and name not in answering and (skill := self.find(name)):
                name = skill.full_name
            if name in tools:
                return [name]
            if name in answering or name in self._catalogue:
                return answering.get(name, [])
            names, spellings = strangers()
            return [names[position] for position in spellings.all_called(name)]

        def among_tools(names: Sequence[str]) -> tuple[str, ...]:
            return tuple(tool for name in names for tool in tools_called(name))

        def as_taught(tool: Skill, skill: Skill) -> Skill:
            fields = {key: value for key in _TAUGHT if (value := getattr(skill, key))}
            return tool.revised(**fields, dependencies=among_tools(skill.dependencies))

        skills = [as_taught(tools[name], known[name]) if name in known else tools[name] for name in sorted(tools)]
        catalogue = Catalogue(skills, core=among_tools(self.settings.core))
        cases = (case.model_copy(update={"expected": among_tools(case.expected)}) for case in self._examples())
        training = TrainingData.of(catalogue, examples=[case for case in cases if case.expected])
        runs = (tuple(sorted({*map(catalogue.position, among_tools(run))})) for run in self._runs())
        return catalogue, replace(training, runs=training.runs + tuple(filter(None, runs)))

    def _written(self, platform: Platform) -> list[tuple[Skill, str, Raw]]:
        """Each skill of the catalogue as a tool, with that tool's name."""
        tools = ((skill, self._toolbox.write([skill], platform)[0]) for skill in self._catalogue)
        return [(skill, tool_name(tool), Raw(json.encode(tool))) for skill, tool in tools]

    @cached_property
    def _toolbox(self) -> Toolbox:
        return Toolbox(self._catalogue.skills)

    def _examples(self) -> Iterator[Case]:
        yield from self._notes.examples
        for each in self._training().examples:
            expected = tuple(self._catalogue.skills[position].full_name for position in each.expected)
            yield Case(
                request=each.request,
                expected=expected,
                needs_all=each.needs_all,
                history=each.history,
                labelled_by="model" if each.by_model else None,
            )

    def _runs(self) -> Iterator[list[str]]:
        """The catalogue's skills that each run among its examples called."""
        for run in self._training().runs:
            yield [self._catalogue.skills[position].full_name for position in run]


def routing_settings(settings: Settings) -> Settings:
    """Thresholds and targets were set for another catalogue, and a decision is of no use here."""
    return Settings(**{key: getattr(settings, key) for key in ("model", "embeddings", "multilingual", "mode", "top_k")})


def stamps(settings: Settings) -> list[object]:
    """They change when the overlay or a file of examples does."""
    return [stamp(file) for file in (settings.overlay, *settings.examples) if file]


def _names(skill: Skill) -> set[str]:
    """An overlay may write `source/name`, which a tool never does."""
    return {skill.name, skill.name.rpartition("/")[2], *skill.aliases}
