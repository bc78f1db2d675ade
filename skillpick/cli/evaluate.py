"""skillpick eval"""

from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from skillpick.cli.case_options import CaseFiles, SelfTest, TaskFiles, cases_or_written
from skillpick.cli.chat_options import ChatKeyEnv, ChatModel, ChatUrl, chat_endpoint
from skillpick.cli.gate_rules import stored_rules
from skillpick.cli.options import Json, with_routing_options
from skillpick.cli.output import one_line, print_json
from skillpick.cli.tables import print_table
from skillpick.clients.chat import ChatClient
from skillpick.errors import SkillpickError
from skillpick.router.router import Router
from skillpick.settings import Settings
from skillpick.skills.sources import catalogue_of

_ROWS, _WORST_DESCRIPTIONS = 8, 10


@with_routing_options
def evaluate(
    settings: Settings,
    context: Context,
    files: CaseFiles = None,
    tasks: TaskFiles = None,
    self_test: SelfTest = False,
    stress: Annotated[bool, Option("--stress", help="Also try the cases with greetings, typos and the like.")] = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a report of what to fix, with plots.")] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write each case with its result.")] = None,
    llm: Annotated[bool, Option("--llm", help="Also score a chat model's calls to the offered tools.")] = False,
    chat_model: ChatModel = None,
    chat_url: ChatUrl = None,
    chat_key_env: ChatKeyEnv = None,
    json: Json = False,
) -> None:
    """Measure the router on labelled requests, and see what goes wrong."""
    from skillpick.eval.evaluation import evaluate
    from skillpick.eval.findings import findings, self_test_findings
    from skillpick.eval.llm.scoring import score_calls
    from skillpick.eval.reports.inputs import inputs
    from skillpick.eval.reports.page import eval_page, tasks_page
    from skillpick.eval.reports.spreadsheet import spreadsheet
    from skillpick.eval.self_test import unseen, untaught
    from skillpick.eval.stress import under_stress
    from skillpick.eval.task_cases import account, evaluate_tasks
    from skillpick.eval.triggers import trigger_findings
    from skillpick.skills.files.saving import protect_inputs, save

    if not llm and (chat_model or chat_url or chat_key_env):
        raise SkillpickError("a chat model is only asked with --llm. Add it.")
    chat = ChatClient(chat_endpoint(settings, chat_model, chat_url, chat_key_env)) if llm else None
    tasks = tasks or list(settings.tasks.cases)
    completion = {"tasks": evaluate_tasks(tasks, settings)} if tasks else {}
    if completion and not json:
        print(*map(one_line, account(completion["tasks"])), sep="\n")
    if completion and not (files or settings.cases or csv or llm or self_test or stress):
        if html:
            protect_inputs([html], tasks, settings, catalogue_of(settings))
            save(html, tasks_page(completion, settings, inputs(settings, [], tasks)))
        if json:
            print_json(completion)
        return
    cases, self_test = cases_or_written(files, settings, self_test)
    if self_test and chat:
        raise SkillpickError("--llm needs cases that the router does not learn from. Name a file of them.")
    router = untaught(settings, cases) if self_test else Router.from_settings(settings)
    protect_inputs([html, csv], [*(files or ()), *tasks], settings, router.catalogue)

    evaluation = evaluate(router, unseen(cases, router) if self_test else cases)
    found = self_test_findings(evaluation, len(cases)) if self_test else findings(evaluation)
    found |= trigger_findings(evaluation)
    found |= {"stress": under_stress(evaluation)} if stress else {}
    found |= {"llm": score_calls(evaluation, chat)} if chat else {}
    if html:
        from skillpick.eval.gate.release import forecast

        rules = stored_rules(settings, context, files)
        verdict = None if self_test else forecast(evaluation, cases, rules)
        save(html, eval_page(found | completion, evaluation, verdict, rules, inputs(settings, cases, tasks, rules)))
    if csv:
        save(csv, spreadsheet(evaluation.results))
    if json:
        print_json(found | completion)
    else:
        _print(found)
        print(f"The full report is in {html}." if html else "For every row, request and plot, add --html report.html.")
    if chat and (errors := found["llm"]["errors"]):
        raise SkillpickError(
            f"{len(errors):,} of {len(cases):,} cases got no answer and were not scored. "
            f"{errors[0]['place']}: {one_line(errors[0]['error'])} Run it again to ask for only those."
        )


def _print(found: dict[str, Any]) -> None:
    from skillpick.eval.reports import runs, tables
    from skillpick.eval.triggers import trigger_table

    if "runs" in found:
        print_table(runs.headline(found))
        print_table(runs.missed(found), _ROWS)
    print_table(tables.headline(found))
    if cautions := list(tables.cautions(found)):
        print(*cautions, sep="\n", end="\n\n")
    print_table(tables.stress(found))
    if is_of_triggers := "triggers" in found:
        print_table(trigger_table(found["triggers"])) if found["triggers"] else print("Every trigger test passes.\n")
    else:
        print_table(tables.descriptions_to_fix(found), _WORST_DESCRIPTIONS)
        print_table(tables.confusions(found), _ROWS)
    for kind in () if found["self_test"] or is_of_triggers else ("skill", "tag"):
        print_table(tables.groups(found, kind), _ROWS)
    if uncovered := found["uncovered"]:
        named = one_line(", ".join(uncovered[:_ROWS])) + (", …" if uncovered[_ROWS:] else "")
        print(f"Skills that no case covers ({len(uncovered):,}): {named}\n")
    if found["self_test"] or (is_of_triggers and "llm" not in found):
        return
    print_table(tables.thresholds(found))
    print_table(tables.offerings(found, "by_k", "k"))
    print_table(tables.offerings(found, "modes", "mode"))
    print_table(tables.core(found), _ROWS)
    if "llm" in found:
        print_table(tables.chat_model(found))
        print_table(tables.chat_failures(found), _ROWS)
