"""skillpick compare"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from typer import Context, Exit, Option

from skillpick.cli.case_options import CaseFiles, SelfTest, cases_or_written
from skillpick.cli.gate_rules import stored_rules
from skillpick.cli.options import Json, with_routing_options
from skillpick.cli.output import one_line, print_json
from skillpick.cli.tables import print_table
from skillpick.errors import SkillpickError
from skillpick.router.router import Router
from skillpick.settings import SETTINGS_FILE, Settings, Source
from skillpick.skills.sources import source_name

_ROWS = 10


@with_routing_options
def compare(
    settings: Settings,
    context: Context,
    files: CaseFiles = None,
    against: Annotated[list[Path] | None, Option(metavar="SOURCE", help="The sources after. Repeatable.")] = None,
    against_overlay: Annotated[Path | None, Option(metavar="FILE", help="The overlay after.")] = None,
    against_examples: Annotated[
        list[Path] | None, Option(metavar="FILE", help="The examples after. Repeatable.")
    ] = None,
    against_model: Annotated[str | None, Option(metavar="NAME", help="The model after.")] = None,
    since: Annotated[
        str | None, Option(metavar="REVISION", help="Before is this git revision, and after the working copy.")
    ] = None,
    metric: Annotated[
        Literal["accuracy", "top1", "recall_at_k", "call_recall", "run_recall"] | None,
        Option(help="What to test. The default is accuracy, or run_recall for runs alone."),
    ] = None,
    self_test: SelfTest = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a report of what moved.")] = None,
    markdown: Annotated[Path | None, Option(metavar="FILE", help="Write a comment for a pull request.")] = None,
    json: Json = False,
) -> None:
    """Tell whether a change helped, and which requests it moved."""
    from skillpick.eval.compare import compare
    from skillpick.eval.compare_runs import with_runs
    from skillpick.eval.self_test import shown, untaught
    from skillpick.eval.triggers import trigger_findings
    from skillpick.skills.files.saving import protect_inputs, save

    sources = _in_place_of(settings.sources, against or ())
    typed = {"sources": sources, "overlay": against_overlay, "examples": against_examples, "model": against_model}
    changes = {key: value for key, value in typed.items() if value}
    if not changes and not since:
        raise SkillpickError(
            "say what to compare with: --against, --against-overlay, --against-examples, --against-model or --since."
        )
    cases, self_test = cases_or_written(files, settings, self_test)
    if self_test and against_examples:
        raise SkillpickError(
            "a self-test takes the written examples away from both sides, so it cannot judge --against-examples. "
            "Name a file of cases that neither side learns from."
        )
    build = partial(untaught, requests=cases) if self_test else Router.from_settings
    after = build(Settings.model_validate(dict(settings) | changes))
    with TemporaryDirectory() as scratch:
        before = build(_settings_at(since, settings, context, Path(scratch)) if since else settings)
    for router in (before, after):
        protect_inputs([html, markdown], files, router.settings, router.catalogue)
    if self_test:
        cases = shown(cases, before.catalogue, after.catalogue)

    metric = metric or ("run_recall" if all(case.from_run for case in cases) and not self_test else "accuracy")
    of_cases = "accuracy" if metric == "call_recall" or metric == "run_recall" else metric
    compared = compare(before, after, cases, of_cases)
    found = compared.to_dict() | trigger_findings(compared.after)
    found = found if self_test and metric == of_cases else with_runs(found, before, after, cases, metric)
    found["self_test"] = self_test
    if html or markdown:
        from skillpick.eval.gate.release import forecast
        from skillpick.eval.reports.comment import comment
        from skillpick.eval.reports.inputs import changed_inputs
        from skillpick.eval.reports.page import compare_page

        rules = stored_rules(settings, context, files)
        verdict = None if self_test else forecast(compared.after, cases, rules)
        named = changed_inputs(settings, after.settings, since, cases, rules)
        if html:
            save(html, compare_page(found, compared, verdict, named))
        if markdown:
            save(markdown, comment(found, verdict, named))
    if json:
        print_json(found)
    else:
        _print(found)
    raise Exit(int(any(change["refused"] for change in found["schema_changes"])))


def _in_place_of(before: Sequence[Source], paths: Sequence[Path]) -> list[Source]:
    """A source keeps its name and its filters, and so does a copy that takes its place."""
    known, typed = {source.path.resolve(): source for source in before}, {path.resolve(): path for path in paths}
    gone, new = known.keys() - typed.keys(), typed.keys() - known.keys()
    if len(gone) == len(new) == 1:
        original, copy = known[gone.pop()], new.pop()
        known[copy] = original.model_copy(update={"path": typed[copy], "name": source_name(original)})
    return [known.get(resolved) or Source(path=path) for resolved, path in typed.items()]


def _settings_at(revision: str, settings: Settings, context: Context, scratch: Path) -> Settings:
    from skillpick.eval.past import Past

    file = context.params["settings"] or (None if context.params["sources"] else SETTINGS_FILE)
    file = Path(file) if file else None
    return Past(revision, file or settings.sources[0].path, scratch).settings(settings, file)


def _print(found: dict[str, Any]) -> None:
    from skillpick.eval.reports import comparison

    print(*comparison.conclusion(found), sep="\n")
    for change in found["schema_changes"]:
        print("FAIL" if change["refused"] else "ok  ", one_line(change["message"]))
    print()
    for table in (
        comparison.robbed(found),
        comparison.moved(found, "broken"),
        comparison.moved(found, "fixed"),
        comparison.by_skill(found),
    ):
        print_table(table, _ROWS)
    print_table(comparison.metrics(found))
