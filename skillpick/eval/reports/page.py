"""The HTML reports. Each is one file, with no script and nothing to fetch."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from skillpick.eval import triggers
from skillpick.eval.compare import Comparison
from skillpick.eval.evaluation import Evaluation
from skillpick.eval.findings import Findings, breakdown
from skillpick.eval.findings.analysis import Analysis, Standing
from skillpick.eval.gate import Verdict
from skillpick.eval.reports import comparison, plots, runs, summary, tables, wording
from skillpick.eval.reports.inputs import Inputs, relative
from skillpick.eval.reports.verdict import account
from skillpick.eval.task_cases import completion_check
from skillpick.settings import Gate, Settings

_MOST_ROWS, _LONGEST_TEXT = 500, 2000
"""Of any list and any request. The JSON and the CSV have the rest."""
_WORST_SKILLS, _WORST_DESCRIPTIONS = 10, 50


def eval_page(found: Findings, evaluation: Evaluation, verdict: Verdict | None, rules: Gate, inputs: Inputs) -> str:
    """A self-test has no verdict."""
    checks = verdict.checks if verdict else []
    if "tasks" in found:
        checks = [*checks, completion_check(found["tasks"], evaluation.router.settings)]
    if verdict:
        score = summary.score_of(verdict, rules) or summary.Score("accuracy by a model's labels", found["accuracy"])
        opening = summary.of_checks(checks, score, by_model=verdict.labels["model"])
    else:
        opening = summary.of_self_test(found, checks)
    shown = _analysed(evaluation, [row["skill"] for row in found.get("descriptions_to_fix", ())])
    return _page("eval", opening, _revised(inputs, evaluation), found=found, checks=checks, verdict=verdict, **shown)


def tasks_page(found: Findings, settings: Settings, inputs: Inputs) -> str:
    """What `eval` has to show when there are only task cases."""
    score = summary.Score("completion_rate", found["tasks"]["completion_rate"], settings.tasks.min_completion)
    return _page("eval", summary.of_checks([completion_check(found["tasks"], settings)], score), inputs, found=found)


def gate_page(verdict: Verdict, rules: Gate, inputs: Inputs) -> str:
    evaluation = verdict.evaluation
    found = evaluation.shares | breakdown(evaluation) | (verdict.runs.to_dict() if verdict.runs else {})
    score = summary.score_of(verdict, rules)
    opening = summary.of_checks(verdict.checks, score, "Passes the gate", verdict.labels["model"])
    return _page("gate", opening, _revised(inputs, evaluation), found=found, verdict=verdict, **_analysed(evaluation))


def compare_page(found: comparison.Compared, compared: Comparison, after: Verdict | None, inputs: Inputs) -> str:
    inputs = {f"Revision {side}": [found[side]["revision"]] for side in ("before", "after")} | inputs
    shown = _analysed(compared.after)
    return _page("compare", summary.of_comparison(found, after), inputs, found=found, moves=compared.moves, **shown)


def _revised(inputs: Inputs, evaluation: Evaluation) -> Inputs:
    return {"Revision": [evaluation.router.revision]} | inputs


def _analysed(evaluation: Evaluation, weak: list[str] | None = None) -> dict[str, object]:
    """`weak` are the skills whose descriptions fail a test of descriptions alone, which has an order of its own."""
    analysis = Analysis(evaluation)
    worst: tuple[str, list[Standing], int] = "Fix these first", analysis.skills, _WORST_SKILLS
    if triggers.has_trigger_tests(evaluation):
        worst = triggers.TITLE, analysis.skills, _MOST_ROWS
    elif weak:
        worst = "Descriptions to fix", list(map(analysis.standing, weak)), _WORST_DESCRIPTIONS
    return {"analysis": analysis, "worst": worst, "catalogue": evaluation.router.catalogue}


def _page(command: str, opening: summary.Summary, inputs: Inputs, **shown: object) -> str:
    environment = Environment(
        loader=PackageLoader("skillpick.eval.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {each.__name__: each for each in (wording.one_line, wording.percent, relative, account)}
    environment.filters["counted"] = wording.count
    environment.tests["figure"] = wording.is_figure
    environment.globals |= {"most": _MOST_ROWS, "longest": _LONGEST_TEXT, "tables": tables, "plots": plots}
    environment.globals |= {"runs": runs, "comparison": comparison}
    return environment.get_template(f"{command}.html").render(shown, command=command, summary=opening, inputs=inputs)
