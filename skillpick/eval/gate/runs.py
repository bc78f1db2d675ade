"""The gate's checks of recorded runs."""

from collections.abc import Iterator
from dataclasses import replace

from skillpick.eval.baseline import Baseline
from skillpick.eval.checks import Check
from skillpick.eval.gate.floors import ceiling_check, rate_check
from skillpick.eval.gate.regression import AGAINST
from skillpick.eval.runs import RunEvaluation
from skillpick.eval.stats import Paired
from skillpick.settings import Gate

_MOST_SEEN = 0.1
_MOST_OFFERED_TIMES = 2


def run_checks(runs: RunEvaluation | None, rules: Gate, baseline: Baseline | None) -> Iterator[Check]:
    if runs:
        seen, total = len(runs.seen), len(runs.seen) + len(runs.results)
        said = f"The router has learnt from {seen:,} of the {total:,} runs"
        fix = f", which is over {_MOST_SEEN:.0%}. Keep test runs out of the examples"
        yield Check("unseen runs", seen <= _MOST_SEEN * total, f"{said}{fix * (seen > _MOST_SEEN * total)}.")
    yield from _floors(runs, rules)
    if baseline and baseline.replayed:
        yield from _regression(runs, baseline)


def _floors(runs: RunEvaluation | None, rules: Gate) -> Iterator[Check]:
    """They must also hold with the seen runs put back. Otherwise, learning from the failures would take them out."""
    floors = rules.floors.of_runs
    if not (runs and runs.results):
        for name in [*floors, *(["tools_offered"] if rules.max_tools_offered else [])]:
            yield Check(name, False, f"{name} has a limit, but no run measures it. Add runs, or remove the limit.")
        return
    whole = replace(runs, results=runs.results + runs.unaided()) if floors else runs
    for name, floor in floors.items():
        check, again = (rate_check(name, each.rates[name], floor, name.split("_")[0]) for each in (runs, whole))
        how = f"That is with the {len(runs.seen):,} seen runs put back, and replayed without their copies."
        yield again._replace(message=f"{again.message} {how}") if check.passed and not again.passed else check
    if rules.max_tools_offered:
        yield ceiling_check("tools_offered", runs.tools_offered or 0, rules.max_tools_offered)


def _regression(runs: RunEvaluation | None, baseline: Baseline) -> Iterator[Check]:
    """A sign test over runs, since the calls of one run are not independent."""
    before, name = baseline.missed_calls(), f"runs{AGAINST}"
    after = {each.run.id: len(each.missed) for each in runs.results} if runs else {}
    if not runs or not (changes := [after[key] - before[key] for key in before.keys() & after.keys()]):
        yield Check(name, False, "The baseline shares no run with these. Name its runs, or save it again.")
        return
    test = Paired(len(changes), fixed=sum(each < 0 for each in changes), broken=sum(each > 0 for each in changes))
    gone = sum(not before[key] for key in before.keys() - after.keys() - {run.id for run in runs.seen})
    moved = f"{test.broken:,} of {test.cases:,} runs miss more calls, and {test.fixed:,} fewer (p = {test.p_value:.2g})"
    if not test.worse and test._replace(broken=test.broken + gone).worse:
        said = f"{gone:,} runs that got every tool in the baseline are gone. Restore them, or save the baseline again."
        yield Check(name, False, said)
    else:
        yield Check(name, not test.worse, f"Runs {'dropped' if test.worse else 'show no drop'}{AGAINST}: {moved}.")

    were, are = baseline.tools_offered or 0, runs.tools_offered or 0
    said = f"tools_offered went from {were:,.1f} to {are:,.1f}{AGAINST}"
    too_many = f", over {_MOST_OFFERED_TIMES} times as many" * (are > _MOST_OFFERED_TIMES * were)
    yield Check(f"tools_offered{AGAINST}", not too_many, f"{said}{too_many}.")
