"""Holding a metric to its floor."""

from collections.abc import Iterator, Sequence

from skillpick.eval.checks import Check
from skillpick.eval.evaluation import Evaluation
from skillpick.eval.metrics import ece, rates
from skillpick.eval.result import Result
from skillpick.eval.stats import Rate, at_least
from skillpick.settings import Floors, Gate
from skillpick.skills.names import suggestion

ENOUGH_CASES = 200


def floor_checks(evaluation: Evaluation, rules: Gate) -> Iterator[Check]:
    overall = rules.floors.model_copy(update={"accuracy": rules.accuracy_floor})
    yield from _group(evaluation, evaluation.results, overall, "")

    catalogue = evaluation.router.catalogue
    for name, floors in rules.skills.items():
        if name in catalogue:
            yield from _group(evaluation, evaluation.by_skill.get(catalogue[name].name, []), floors, f" of {name}")
        else:
            hint = suggestion(name, [skill.name for skill in catalogue])
            yield Check(f"floors of {name}", False, f'"{name}" has a floor, but is not in the catalogue.{hint}')
    for tag, floors in rules.tags.items():
        if tag in evaluation.by_tag:
            yield from _group(evaluation, evaluation.by_tag[tag], floors, f" of tag {tag}")
        else:
            hint = suggestion(tag, evaluation.by_tag)
            yield Check(f"floors of tag {tag}", False, f'The tag "{tag}" has a floor, but no case that counts.{hint}')

    if rules.max_ece is not None:
        yield ceiling_check("ece", ece(evaluation.results), rules.max_ece)
    if rules.max_latency_ms is not None:
        yield ceiling_check("latency_ms.p99", evaluation.latency_ms["p99"], rules.max_latency_ms)


def _group(evaluation: Evaluation, results: Sequence[Result], floors: Floors, whose: str) -> Iterator[Check]:
    measured = rates(results)
    for metric, floor in floors.of_cases.items():
        name = metric + whose
        if metric in measured or not results:
            yield rate_check(name, measured.get(metric, Rate(0, 0)), floor)
        else:
            saved = evaluation.tokens_saved(results)
            yield Check(name, saved >= floor, _against(f"{name} is {saved:.1%}", saved, floor) + ".")


def rate_check(name: str, rate: Rate, floor: float, unit: str = "case") -> Check:
    if (value := rate.value) is None:
        return Check(name, False, f"{name} has a floor, but no case measures it. Add cases, or remove the floor.")
    said = _against(f"{name} is {value:.1%} ({rate.hits:,} of {rate.total:,})", value, floor)
    if value < floor or rate.total >= ENOUGH_CASES or at_least(*rate) >= floor:
        return Check(name, value >= floor, f"{said}.")
    totals = range(rate.total + 1, ENOUGH_CASES)
    more = next((total for total in totals if at_least(value * total, total) >= floor), ENOUGH_CASES) - rate.total
    return Check(
        name,
        False,
        f"{said}, but that is inconclusive: its 95% lower bound is {at_least(*rate):.1%}. "
        f"At this rate, {more} more {unit}{' is' if more == 1 else 's are'} needed.",
    )


def _against(said: str, value: float, floor: float) -> str:
    return f"{said}, {'which meets' if value >= floor else 'under'} the floor of {floor * 100:g}%"


def ceiling_check(name: str, value: float, limit: float) -> Check:
    return Check(name, value <= limit, f"{name} is {value:.3f}, {'within' if value <= limit else 'over'} {limit:g}.")
