"""skillpick gate"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import ValidationError
from typer import Context, Exit, Option

from skillpick.cli.case_options import CaseFiles, TaskFiles, cases_of
from skillpick.cli.options import Json, with_routing_options
from skillpick.cli.output import one_line, print_json, print_rows
from skillpick.cli.tables import print_table
from skillpick.errors import SkillpickError, explain
from skillpick.router.router import Router
from skillpick.settings import SETTINGS_FILE, Gate, Settings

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
    json: Json = False,
) -> None:
    """Exit 1 unless the router is good enough to release."""
    from skillpick.eval.gate.release import gate_release
    from skillpick.eval.reports import verdict as reports
    from skillpick.skills.files.saving import protect_inputs, save

    is_bare = context.params["sources"] and not context.params["settings"]
    stored = (is_bare and _project_rules(settings, files or [])) or settings.gate
    typed = {"min_accuracy": min_accuracy, "baseline": baseline, "allow_model_labels": allow_model_labels or None}
    typed["max_tools_offered"] = max_tools_offered
    rules = _rules(stored, typed, floors or [])
    is_typed = floors or any(value is not None for value in typed.values())
    if save_baseline and rules.baseline and rules.baseline.resolve() == save_baseline.resolve():
        rules = rules if save_baseline.exists() else rules.model_copy(update={"baseline": None})
    # Only when asked for in so many words: a release must not pass because its routing cases were forgotten.
    only_tasks = tasks and not (files or settings.cases or save_baseline) and not is_typed
    cases, router = [] if only_tasks else cases_of(files, settings), Router.from_settings(settings)
    tasks = tasks or list(settings.tasks.cases)
    protect_inputs([save_baseline, junit, markdown], [*(files or ()), *tasks], router.settings, router.catalogue)

    verdict = gate_release(router, cases, rules, tasks)
    if junit:
        save(junit, reports.junit(verdict))
    if markdown:
        save(markdown, reports.markdown(verdict))
    if save_baseline:
        _save_baseline(verdict, save_baseline)
    if json:
        print_json(verdict.to_dict())
    else:
        _print(verdict, reports.account(verdict))
    raise Exit(0 if verdict.passed else 1)


def _project_rules(typed: Settings, files: list[Path]) -> Gate | None:
    """-c sets skillpick.toml aside, but must not let that project's own skills or cases past its floors."""
    if not SETTINGS_FILE.exists():
        return None
    project = Settings.load(SETTINGS_FILE)
    its = {path.resolve() for path in (*project.cases, *(source.path for source in project.sources))}
    if its.isdisjoint(path.resolve() for path in (*files, *(source.path for source in typed.sources))):
        log.warning("%s is about other skills and cases, so its floors are not read.", SETTINGS_FILE)
        return None
    return project.gate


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
        print("To see which cases are wrong, and what to fix, run skillpick eval on the same cases and skills.")
    print(f"\n{'Passed' if verdict.passed else 'Failed'}: revision {verdict.evaluation.router.revision}.")
