"""What a change must pass to go live: the gate, and when it is published, its skills' tests and versions."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from skillpick.errors import SkillpickError
from skillpick.eval.baseline import Baseline
from skillpick.eval.checks import Check
from skillpick.eval.findings.analysis import Analysis
from skillpick.eval.gate import Broken, Verdict, gate
from skillpick.eval.gate.regression import AGAINST
from skillpick.live.definitions import skill_of
from skillpick.live.effect import Effect, RoutedCase
from skillpick.live.files import configured_cases, gate_stamps
from skillpick.live.release import Release
from skillpick.runtime.backends.folder.testing import run_tests
from skillpick.runtime.versions.compatibility import SchemaChange, changes_between
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.names import some
from skillpick.store.changes import Version

_FAILURES_SHOWN = 100
_NOISE = 0.01
"""The share of cases that any refit may move."""


class Refused(SkillpickError):
    """`reasons` has the checks that failed, then every case that broke. The message names only the first few."""

    def __init__(self, failed: Sequence[str], broken: Sequence[Broken] = ()) -> None:
        cases = list(map(str, broken))
        super().__init__(f"the gate refused the change. {' '.join([*failed, *some(cases)])}")
        self.reasons = [*failed, *cases]


@dataclass(frozen=True)
class Measured:
    """How a release does on the settings' cases."""

    verdict: Verdict
    stamps: object

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(self.verdict.evaluation)

    @cached_property
    def baseline(self) -> Baseline | None:
        return self.verdict.baseline


_MEASURED: WeakKeyDictionary[Release, Measured] = WeakKeyDictionary()
_measuring = threading.Lock()


def measured(release: Release, *, afresh: bool = False) -> Measured:
    """The cases are routed once for each release, and again when their files change."""
    with _measuring:
        stamps = gate_stamps(release.settings)
        if afresh or release not in _MEASURED or _MEASURED[release].stamps != stamps:
            if not (cases := configured_cases(release.settings)):
                raise SkillpickError('there are no cases. Add real ones to a file under "cases" in skillpick.toml.')
            _MEASURED[release] = Measured(gate(release.router, cases), stamps)
        return _MEASURED[release]


class Judgement(NamedTuple):
    verdict: Verdict
    effect: Effect | None
    """None if nothing was live before."""
    objections: list[str]
    """Why the change may not go live."""


def judge(candidate: Release, current: Release, announce: Callable[[str], None]) -> Judgement | None:
    """Whether the candidate may replace what is live. Without cases there is no judgement."""
    stamps = gate_stamps(candidate.settings)
    if not (cases := configured_cases(candidate.settings)):
        return None
    announce(f"Routing {len(cases):,} cases, to see what the change does to them")
    live = measured(current) if current.skills else None
    before, baseline = (live.verdict, live.baseline) if live else (None, None)
    verdict = gate(candidate.router, cases, baseline=baseline)
    if not (candidate.settings.gate.baseline or verdict.runs):  # Those have checks that this verdict lacks.
        with _measuring:
            _MEASURED[candidate] = Measured(_on_its_own(verdict), stamps)

    failed = [check for check in verdict.checks if not check.passed]
    lost = _right(before) - _right(verdict) if before else 0
    if before and lost <= _NOISE * len(verdict.evaluation.results):
        failed = [check for check in failed if not _inherited(check, before)]
    fewer = [f"It gets {lost:,} fewer right than the live revision."] if failed and lost > 0 else []
    effect = Effect.between(before, _on_its_own(verdict)) if before else None
    return Judgement(verdict, effect, [*(each.message for each in failed), *fewer])


def require_tests(catalogue: Catalogue) -> None:
    if failed := [str(each) for each in run_tests(catalogue) if not each.passed]:
        raise Refused(failed)


def require_compatible(release: Release, written: Sequence[Version]) -> list[SchemaChange]:
    """Gives the changes to schemas, and raises if one breaks callers without a new major version."""
    changes = [
        change
        for version in written
        if (version.kind, version.action) == ("skill", "publish") and version.name in release.skills
        for change in changes_between(release.skills[version.name], skill_of(version), release.catalogue)
    ]
    if refused := [str(change) for change in changes if change.refused]:
        raise Refused(refused)
    return changes


def scores(verdict: Verdict) -> dict[str, Any]:
    evaluation = verdict.evaluation
    return {
        "revision": evaluation.router.revision,
        "passed": verdict.passed,
        "checks": [check._asdict() for check in verdict.checks],
        "cases": len(evaluation.results),
        "labels": verdict.labels,
        "metrics": evaluation.shares,
    }


def report(verdict: Verdict) -> dict[str, Any]:
    failures = map(RoutedCase.of, verdict.evaluation.failures[:_FAILURES_SHOWN])
    return scores(verdict) | {"failures": [each.model_dump(mode="json") for each in failures]}


def _on_its_own(verdict: Verdict) -> Verdict:
    """As it would have been without a baseline."""
    checks = [check for check in verdict.checks if check.name != "baseline" and not check.name.endswith(AGAINST)]
    return replace(verdict, checks=checks, broken=[])


def _inherited(check: Check, before: Verdict) -> bool:
    """A catalogue that is under its floor could otherwise never be improved in steps."""
    if check.name in ("overlay", "expected skills"):
        return check in before.checks
    if check.name == "catalogue" or check.name.endswith(AGAINST):
        return False
    return any(each.name == check.name and not each.passed for each in before.checks)


def _right(verdict: Verdict) -> int:
    return sum(result.right for result in verdict.evaluation.results)
