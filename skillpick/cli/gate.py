"""skillpick gate"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import ValidationError
from typer import Context, Exit, Option

from skillpick.cli.case_options import CaseFiles, TaskFiles, cases_of
from skillpick.cli.gate_rules import stored_rules
from skillpick.cli.options import Json, with_routing_options
from skillpick.cli.output import one_line, print_json, print_rows
from skillpick.cli.tables import print_table
from skillpick.errors import SkillpickError, explain
from skillpick.router.router import Router
from skillpick.settings import Gate, Settings

if TYPE_CHECKING:
    from skillpick.eval.gate import Verdict

log = logging.getLogger("skillpick")
_FITTED_SHOWN = _MISSED_SHOWN = 10
_FLOOR = "Such as top1=0.9, skill:NAME:accuracy=0.9 or tag:NAME:recall_at_k=0.95. Repeatable."


@with_routing_options
def gate(
    settings: Settings,
    context: Context,
    files: CaseFiles = None,
    tasks: TaskFiles = None,
    min_accuracy: Annotated[float | None, Option(metavar="P", help="The floor for accuracy (default 0.85).")] = None,
    floors: Annotated[list[str] | None, Option("--floor", metavar="METRIC=P", help=_FLOOR)] = None,
    max_tools_offered: Annotated[float | None, Option(metavar="N", help="The most for a step of the runs.")] = None,
    allow_model_labels: Annotated[bool, Option("--allow-model-labels", help="Count a model's labels too.")] = False,
    baseline: Annotated[Path | None, Option(metavar="FILE", help="Fail on a significant drop against it.")] = None,
    save_baseline: Annotated[Path | None, Option(metavar="FILE", help="Save this run as a baseline.")] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write the checks as JUnit XML.")] = None,
    markdown: Annotated[Path | None, Option(metavar="FILE", help="Write a summary for a pull request.")] = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a report of what to fix.")] = None,
    json: Json = False,
) -> None:
    """Exit 1 unless the router is good enough to release."""
    from skillpick.eval.gate.release import gate_release
    from skillpick.eval.reports import verdict as reports
    from skillpick.eval.reports.inputs import inputs
    from skillpick.skills.files.saving import protect_inputs, save

    typed = {"min_accuracy": min_accuracy, "baseline": baseline, "allow_model_labels": allow_model_labels or None}
    typed["max_tools_offered"] = max_tools_offered
    rules = _rules(stored_rules(settings, context, files), typed, floors or [])
    is_typed = floors or any(value is not None for value in typed.values())
    if save_baseline and rules.baseline and rules.baseline.resolve() == save_baseline.resolve():
        rules = rules if save_baseline.exists() else rules.model_copy(update={"baseline": None})
    # Only when asked for in so many words: a release must not pass because its routing cases were forgotten.
    only_tasks = tasks and not (files or settings.cases or save_baseline) and not is_typed
    cases, router = [] if only_tasks else cases_of(files, settings), Router.from_settings(settings)
    tasks = tasks or list(settings.tasks.cases)
    protect_inputs([save_baseline, junit, markdown, html], [*(files or ()), *tasks], router.settings, router.catalogue)

    verdict = gate_release(router, cases, rules, tasks)
    if junit:
        save(junit, reports.junit(verdict))
    if markdown:
        save(markdown, reports.markdown(verdict))
    if html:
        from skillpick.eval.reports.page import gate_page

        save(html, gate_page(verdict, rules, inputs(router.settings, cases, tasks, rules)))
    if save_baseline:
        _save_baseline(verdict, save_baseline)
    if json:
        print_json(verdict.to_dict())
    else:
        _print(verdict, reports.account(verdict))
    raise Exit(0 if verdict.passed else 1)


def _rules(stored: Gate, typed: dict[str, Any], floors: list[str]) -> Gate:
    fields = stored.model_dump() | {key: value for key, value in typed.items() if value is not None}
    for floor in floors:
        subject, _, value = floor.rpartition("=")
        group, _, metric = subject.rpartition(":")
        kind, _, name = group.partition(":")
        if not metric or (group and not (kind in ("skill", "tag") and name)):
            raise SkillpickError(f"--floor {floor}: write METRIC=P, skill:NAME:METRIC=P or tag:NAME:METRIC=P.")
        (fields[f"{kind}s"].setdefault(name, {}) if group else fields["floors"])[metric] = value
    try:
        return Gate.model_validate(fields)
    except ValidationError as error:
        raise SkillpickError(explain(error)) from None


def _save_baseline(verdict: "Verdict", file: Path) -> None:
    from skillpick.skills.files.saving import save

    # Otherwise a release that failed would pass on the second try, against itself.
    if file.exists() and not verdict.passed:
        log.warning("The gate failed, so %s stays as it is. To accept this run, delete the file first.", file)
    elif baseline := verdict.baseline:
        save(file, baseline.model_dump_json(indent=2) + "\n")


def _print(verdict: "Verdict", account: list[str]) -> None:
    """The lists come first, so that long ones do not push the checks off the screen."""
    from skillpick.eval.reports.runs import missed

    if verdict.runs:
        print_table(missed(verdict.runs.to_dict()), _MISSED_SHOWN)
    if fitted := verdict.screened.fitted:
        print(f"Fitted on{f' (the first {_FITTED_SHOWN}; --json lists all)' if fitted[_FITTED_SHOWN:] else ''}:")
        print_rows([("", case.place, f"{case.request}  ≈  {copy}") for case, copy in fitted[:_FITTED_SHOWN]])
        print()
    if verdict.broken:
        print(f"Cases that broke ({len(verdict.broken):,}):")
        print(*(f"  {one_line(str(each))}" for each in verdict.broken), "", sep="\n")
    for check in sorted(verdict.checks, key=lambda check: not check.passed):
        print("ok  " if check.passed else "FAIL", one_line(check.message))
    print("", *account, sep="\n")
    if verdict.evaluation.failures and not verdict.passed:
        print("To see which cases are wrong, and what to fix, add --html report.html or run skillpick eval.")
    print(f"\n{'Passed' if verdict.passed else 'Failed'}: revision {verdict.evaluation.router.revision}.")
