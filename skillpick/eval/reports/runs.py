"""Replayed runs, in tables."""

from skillpick.eval.findings import Findings
from skillpick.eval.reports.tables import Table
from skillpick.eval.reports.wording import percent

MEANINGS = {
    "call_recall": "calls whose tool was offered, before any search",
    "run_recall": "runs with all of them",
    "tools_offered": "at a step, on average",
}


def figure(found: Findings, name: str) -> str:
    return f"{found[name]:.1f}" if name == "tools_offered" and found[name] is not None else percent(found[name])


def headline(found: Findings) -> Table:
    rows = [(name, figure(found, name), said) for name, said in MEANINGS.items()]
    note = f"Left out: {seen:,} runs that the router has learnt from." if (seen := found["runs_seen"]) else ""
    return Table(f"{found['runs']:,} runs with {found['calls']:,} calls", ("metric", "value", ""), rows, note)


def missed_calls(found: Findings) -> Table:
    rows = [(miss["tool"], miss["request"], miss["place"]) for miss in found["missed_calls"]]
    return Table("All missed calls", ("tool", "after the request", "place"), rows)


def missed(found: Findings) -> Table:
    """One row for each tool, the most missed first."""
    first = {miss["tool"]: miss for miss in reversed(found["missed_calls"])}
    rows = [
        (tool, f"{times:,}", first[tool]["place"], first[tool]["request"])
        for tool, times in found["missed_tools"].items()
    ]
    return Table("Calls whose tool was not offered", ("tool", "calls", "first at", "after the request"), rows)
