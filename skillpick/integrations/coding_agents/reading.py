"""The hook's skills and examples. Parsing them takes longer than routing, so it is done only after an edit."""

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from skillpick.errors import SkillpickError
from skillpick.index.cache import cached, fingerprint
from skillpick.router.learn.data import TrainingData
from skillpick.settings import Settings
from skillpick.skills.case import Case, read_cases, read_traffic
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.files.document import stamp
from skillpick.skills.folder import stamps
from skillpick.skills.installed import Installed
from skillpick.skills.skill import Origin, Skill
from skillpick.skills.sources import catalogue_of

log = logging.getLogger("skillpick")

TAUGHT_HERE = Path("examples.jsonl")
"""What `teach` writes in a project that names its skills. The ledger beside it shows that it was `teach`."""


@dataclass(frozen=True)
class Parsed:
    """Both as JSON."""

    skills: bytes
    training: bytes


def skills_and_examples(settings: Settings, cwd: Path) -> tuple[Catalogue, TrainingData, str]:
    """With a stamp of the files that they come from."""
    local = cwd / TAUGHT_HERE if (cwd / TAUGHT_HERE).with_suffix(".teach.lock").exists() else None
    files = [Path(__file__), settings.overlay, local, *settings.examples, *settings.traffic, *settings.calibrate]
    seen = [stamps(source.path, installed=isinstance(source, Installed)) for source in settings.sources]
    key = fingerprint(settings.sources, settings.core, seen, [stamp(file) for file in files if file])
    parsed = cached(Parsed, key, lambda: _parse(settings, local), private=True)

    skills = [
        Skill.from_fields(fields, Origin(source, Path(file), *rest))
        for fields, source, file, *rest in json.loads(parsed.skills)
    ]
    training = TypeAdapter(TrainingData).validate_json(parsed.training) if parsed.training else None
    return Catalogue(skills), training or TrainingData(), key


def _parse(settings: Settings, local: Path | None) -> Parsed:
    catalogue = catalogue_of(settings)
    cases = [case for file in settings.examples for case in _known(_cases(file), catalogue)]
    if local and local not in settings.examples:
        # It may as well be about the tools of the product that is built there.
        known = list(_known(all_cases := _cases(local), catalogue))
        cases += known if 2 * _labelled(known) > _labelled(all_cases) else []
    traffic = (request for file in settings.traffic for request in read_traffic(file))
    calibration = (case for file in settings.calibrate for case in read_cases(file))
    training = TrainingData.of(catalogue, examples=cases, traffic=traffic, calibration=calibration)
    skills = json.dumps([(dict(skill), *skill.origin[:5]) for skill in catalogue], default=str).encode()
    learnt = TypeAdapter(TrainingData).dump_json(training) if training != TrainingData() else b""
    return Parsed(skills, learnt)


def _cases(file: Path) -> list[Case]:
    try:
        return read_cases(file)
    except SkillpickError as error:
        log.warning("Passed over %s", error)
        return []


def _known(cases: list[Case], catalogue: Catalogue) -> Iterator[Case]:
    """The others are for another project's skills, or another host's."""
    return (case for case in cases if all(map(catalogue.knows, case.expected)))


def _labelled(cases: list[Case]) -> int:
    return sum(bool(case.expected) for case in cases)
