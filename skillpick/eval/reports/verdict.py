"""A gate's verdict for a pull request and for a CI server."""

from typing import Any
from xml.etree import ElementTree

from skillpick.eval.gate import Verdict
from skillpick.eval.gate.regression import AGAINST
from skillpick.eval.reports.markdown import escaped, folded
from skillpick.eval.reports.runs import MEANINGS, figure
from skillpick.eval.reports.wording import NO_SKILL, one_line, skills

_LONGEST_REQUEST = 200


def account(verdict: Verdict) -> list[str]:
    """Sentences on what the verdict rests on."""
    evaluation, labels, screened = verdict.evaluation, verdict.labels, verdict.screened
    if not (screened.distinct or verdict.model_labels_left_out):
        return ["There are no routing cases, so routing is not gated."]
    runs = [_of_runs(verdict.runs.to_dict())] if verdict.runs else []
    if runs and not evaluation.results:
        return [*runs, "No case counts, so accuracy is not measured."]
    lenient = (
        "Judged leniently: {needs_all:,} whose skills need only be offered (needs_all), "
        "{any_of_several:,} that accept any of several skills."
    )
    return [
        f"{len(evaluation.results):,} cases count: {labels['person']:,} labelled by people, {labels['model']:,} by a "
        f"model, {labels['unstated']:,} unstated.",
        *([lenient.format_map(verdict.lenient)] if any(verdict.lenient.values()) else []),
        f"Left out: {screened.duplicates:,} repeated, {len(screened.fitted):,} that the router was fitted on, "
        f"{verdict.model_labels_left_out:,} labelled by a model.",
        f"{len(evaluation.uncovered):,} of {len(evaluation.router.catalogue):,} skills have no case.",
        *runs,
    ]


def _of_runs(found: dict[str, Any]) -> str:
    figures = ", ".join(f"{name} is {figure(found, name)}" for name in MEANINGS)
    return f"On {found['runs']:,} runs that the router has not seen, {figures}."


def markdown(verdict: Verdict) -> str:
    evaluation = verdict.evaluation
    checks = sorted(verdict.checks, key=lambda check: check.passed)
    wrong = sorted(evaluation.failures, key=lambda result: -result.confidence)
    failures = [(each.case.request, skills(each.wanted), each.got or NO_SKILL) for each in wrong]
    broken = [(*each.row, each.result.case.place) for each in verdict.broken]
    fitted = [(case.request, copy, case.place) for case, copy in verdict.screened.fitted]
    missed = [(call.tool, call.request, call.place) for call in verdict.runs.missed] if verdict.runs else []
    lines = [
        f"## skillpick gate: {'passed' if verdict.passed else 'failed'}",
        "",
        *(f"- {'✅' if check.passed else '❌'} {escaped(check.message)}" for check in checks),
        "",
        f"{' '.join(account(verdict))} Revision `{evaluation.router.revision}`.",
        *folded("Cases that broke", ("how", "request", "expected", "got", "place"), broken, most=len(broken)),
        *folded("Wrong answers, the most confident first", ("request", "expected", "got"), failures),
        *folded("Calls whose tool was not offered", ("tool", "request", "place"), missed),
        *folded("Cases that the router was fitted on", ("request", "as", "place"), fitted),
    ]
    return "\n".join(lines) + "\n"


def junit(verdict: Verdict) -> str:
    """One test for each check. Wrong answers are not tests: a gate that passes has them too."""
    counts = {"tests": str(len(verdict.checks)), "failures": str(len(verdict.reasons)), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="skillpick gate")
    properties = ElementTree.SubElement(suite, "properties")
    ElementTree.SubElement(properties, "property", name="revision", value=verdict.evaluation.router.revision)
    broken = [one_line(str(each)) for each in verdict.broken]
    for name, passed, message in verdict.checks:
        test = ElementTree.SubElement(suite, "testcase", classname="skillpick.gate", name=one_line(name))
        said = ElementTree.SubElement(test, "system-out" if passed else "failure")
        said.text = one_line(message)
        if not passed:
            said.set("message", said.text)
            if name.endswith(AGAINST):  # CI servers show a failure's own text, and seldom the suite's.
                said.text = "\n".join([said.text, *broken])
    fitted = (f"Fitted on {case.place}: {case.request:.{_LONGEST_REQUEST}}" for case, _ in verdict.screened.fitted)
    ElementTree.SubElement(suite, "system-out").text = "\n".join(map(one_line, [*account(verdict), *broken, *fitted]))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
