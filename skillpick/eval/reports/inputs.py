"""What a report was made from."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from skillpick.settings import Gate, Settings
from skillpick.skills.case import Case

Inputs = dict[str, list[str]]
"""The names of files, or of a model, under what they are."""


def inputs(settings: Settings, cases: Iterable[Case], tasks: Sequence[Path] = (), rules: Gate | None = None) -> Inputs:
    files: dict[str, Iterable[Path | str | None]] = {
        "Skills": (source.path for source in settings.sources),
        "Overlay": [settings.overlay],
        "Examples": settings.examples,
        "Traffic": settings.traffic,
        "Calibration": settings.calibrate,
        "Model": [settings.model],
        "Cases": (re.sub(r":\d+$", "", case.place) for case in cases),
        "Task cases": tasks,
        "Baseline": [rules.baseline if rules else None],
    }
    named = {label: [relative(str(each)) for each in dict.fromkeys(its) if each] for label, its in files.items()}
    return {label: names for label, names in named.items() if names}


def changed_inputs(before: Settings, after: Settings, since: str | None, cases: Sequence[Case], rules: Gate) -> Inputs:
    """What the two sides share is named once."""
    old, new = inputs(before, cases, rules=rules), inputs(after, cases, rules=rules)
    named = {"Git revision before": [since]} if since else {}
    for label in old | new:
        if old.get(label) == new.get(label):
            named[label] = new[label]
        else:
            named |= {f"{label} before": old.get(label, ["none"]), f"{label} after": new.get(label, ["none"])}
    return named


def relative(place: str) -> str:
    """A report is read on other machines, where the path to the working folder means nothing."""
    path, here = Path(place), Path.cwd()
    return str(path.relative_to(here)) if path.is_relative_to(here) else place
