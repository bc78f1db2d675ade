"""Findings as tables of text, for the terminal and for the web page alike."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillpick.eval.findings import Findings
from skillpick.eval.reports.wording import ESTIMATE, NO_SKILL, SELF_TEST, one_line, percent, skills, span

MEANINGS = {
    "accuracy": "right skill first, or rightly none",
    "top1": "right skill first",
    "recall_at_k": "right skill offered",
    "select_precision": "selects that are right",
    "coverage": "cases that get select",
    "none_recall": "out of scope, and told so",
}


class Table(NamedTuple):
    title: str
    header: tuple[str, ...]
    rows: Sequence[Sequence[str]]
    note: str = ""

    def without_last_column(self) -> "Table":
        return self._replace(header=self.header[:-1], rows=[row[:-1] for row in self.rows])


def rates(found: Findings) -> Table:
    rows = [(name, percent(found[name]), span(found["intervals"][name]), said) for name, said in MEANINGS.items()]
    return Table("The cases that count", ("metric", "value", "95% interval", ""), rows)


def headline(found: Findings) -> Table:
    if found["self_test"]:
        return _self_test(found)
    latency = found["latency_ms"]
    rows = [
        *rates(found).rows,
        ("ece", f"{found['ece']:.3f}", "", "error of the confidence"),
        ("tokens_saved", percent(found["tokens_saved"]), "", "against offering everything"),
        ("latency_ms", f"{latency['p50']:.1f}", "", f"median; p99 is {latency['p99']:.1f}"),
    ]
    title = f"{found['cases']:,} cases, {found['skills']:,} skills, {found['mode']} mode, revision {found['revision']}"
    return Table(title, ("metric", "value", "95% interval", ""), rows)


def _self_test(found: Findings) -> Table:
    rows = [
        (name, percent(found[name]), span(found["intervals"][name]), MEANINGS[name])
        for name in ("top1", "recall_at_k", "none_recall")
        if found[name] is not None
    ]
    title = f"Self-test of {found['skills']:,} descriptions on {found['cases']:,} written requests"
    return Table(title, ("metric", "value", "95% interval", ""), rows)


def cautions(found: Findings) -> Iterator[str]:
    """Why the figures may flatter."""
    if found["estimate"]:
        yield SELF_TEST if found["self_test"] else ESTIMATE
    elif count := found["model_labelled"]:
        yield f"Cases labelled by a model: {count:,}. gate counts them only with --allow-model-labels."
    for key, said in (
        ("left_out", "Left out: {:,} that are repeated, are for a hidden skill, or that the router has seen."),
        ("fitted_on", "Cases that the router was fitted on: {:,}. They flatter these figures; gate leaves them out."),
        ("duplicates", "Duplicate cases: {:,}. Here each counts; gate counts a request once."),
    ):
        if found.get(key):
            yield said.format(found[key])
    if found["problems"]:
        yield f"The catalogue is incomplete. Files that could not be read: {len(found['problems']):,}."


def stress(found: Findings) -> Table:
    rows = [
        (
            name,
            *(f"{row[key]:,}" for key in ("cases", "left_out")),
            row["metric"],
            *(percent(row[key]) for key in ("plain", "distorted")),
            f"{(row['distorted'] - row['plain']) * 100:+.1f}" if row["cases"] else "–",
            row["failures"][0]["request"] if row["failures"] else "",
        )
        for name, row in found.get("stress", {}).items()
    ]
    header = ("distortion", "cases", "left out", "metric", "plain", "distorted", "change", "fails on")
    return Table("Under stress", header, rows, "top1 should hold, and selected should fall to nothing.")


def stress_failures(found: Findings, each: int) -> Table:
    rows = [
        (name, skills(miss["expected"]), f"{miss['first']} ({miss['decision']})", miss["request"])
        for name, row in found.get("stress", {}).items()
        for miss in row["failures"][:each]
    ]
    note = f"These are up to {each} for each distortion. --json lists all."
    return Table("Requests that fail under stress", ("distortion", "skill", "got", "request"), rows, note)


def groups(found: Findings, kind: str) -> Table:
    rows = [
        (
            name,
            f"{row['cases']:,}",
            f"{row['wrong']:,}",
            percent(row["accuracy"]),
            span(row["interval"]),
            percent(row["recall_at_k"]),
        )
        for name, row in found[f"by_{kind}"].items()
    ]
    return Table(f"By {kind}", (kind, "cases", "wrong", "accuracy", "95% interval", "recall_at_k"), rows)


def confusions(found: Findings) -> Table:
    rows = [
        (row["expected"] or NO_SKILL, row["got"] or NO_SKILL, f"{len(row['requests']):,}", row["requests"][0])
        for row in found["confusions"]
    ]
    return Table("Most confused", ("expected", "got", "cases", "such as"), rows)


def descriptions_to_fix(found: Findings) -> Table:
    rows = [
        (
            row["skill"],
            f"{row['lost']:,} of {row['requests']:,}",
            f"{row['takes']:,}",
            ", ".join(
                f"{one_line(each['skill'] or NO_SKILL, 40)} ({len(each['requests']):,})" for each in row["taken_by"][:2]
            ),
            row["taken_by"][0]["requests"][0],
        )
        for row in found.get("descriptions_to_fix", ())
    ]
    note = "A skill loses its own requests and takes others'. Reword a copy, then run skillpick compare --against COPY."
    return Table("Descriptions to fix", ("skill", "loses", "takes", "loses most to", "such as"), rows, note)


def thresholds(found: Findings) -> Table:
    rows = [
        (
            f"{row['threshold']:.3g}",
            percent(row["select_precision"]),
            percent(row["coverage"]),
            ", ".join(mark for mark in ("current", "recommended") if row[mark]),
        )
        for row in found["thresholds"]
    ]
    goal = f"{found['target_precision'] * 100:g}% of selects are right"
    note = f"No threshold shows that {goal}. Add examples, or more cases."
    for row in found["thresholds"]:
        if row["recommended"]:
            note = f"threshold = {row['threshold']:.3g} is the lowest at which {goal}, with 95% certainty."
    return Table("Thresholds", ("threshold", "select_precision", "coverage", ""), rows, note)


def offerings(found: Findings, key: str, by: str) -> Table:
    rows = [
        (str(row[by]), percent(row["recall_at_k"]), f"{row['tokens']:,.0f}", percent(row["tokens_saved"]))
        for row in found[key]
    ]
    return Table(f"By {by}", (by, "recall_at_k", "tokens", "tokens_saved"), rows)


def core(found: Findings) -> Table:
    advice = {(True, True): "keep it core", (False, True): "make it core", (True, False): "seldom needs to be core"}
    rows = [
        (
            row["name"],
            *(f"{row[key]:,}" for key in ("cases", "rescued", "tokens")),
            advice[row["core"], row["deserved"]] if row["cases"] else "no case tells",
        )
        for row in found["core"]
    ]
    note = "Rescued cases get the skill only if it is core. Its tokens are paid on every request."
    return Table("Core skills", ("skill", "cases", "rescued", "tokens", ""), rows, note)


def chat_model(found: Findings) -> Table:
    llm = found["llm"]
    meanings = {"accuracy": "called the right skill", "argument_accuracy": "of those, with the right arguments"}
    rows = [
        *((name, percent(llm[name]), span(llm["intervals"][name]), said) for name, said in meanings.items()),
        ("router's faults", f"{llm['faults']['router']:,}", "", "the skill was not offered"),
        ("model's faults", f"{llm['faults']['model']:,}", "", "it was, but the call was wrong"),
        ("errors", f"{len(llm['errors']):,}", "", "no answer, so not scored"),
    ]
    return Table(f"With the chat model {llm['model']}", ("metric", "value", "95% interval", ""), rows)


def chat_failures(found: Findings) -> Table:
    rows = [(row["fault"], row["problem"], row["request"]) for row in found["llm"]["failures"]]
    return Table("Wrong calls", ("fault", "what happened", "request"), rows)


def completion(found: Findings) -> Table:
    tasks = found["tasks"]
    ended = f"{tasks['cases'] - len(tasks['failures']):,} of {tasks['cases']:,}"
    rows = [("completion_rate", percent(tasks["completion_rate"]), ended, "task cases that end as expected")]
    return Table("Tasks", ("metric", "value", "cases", ""), rows)


def task_failures(found: Findings) -> Table:
    rows = [(row["place"], row["problem"]) for row in found["tasks"]["failures"]]
    return Table("Task cases that failed", ("case", "what happened"), rows)
