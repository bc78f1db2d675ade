"""A comparison as a comment on a pull request."""

from collections.abc import Iterator, Sequence

from skillpick.eval.gate import Verdict
from skillpick.eval.reports import comparison
from skillpick.eval.reports.inputs import Inputs
from skillpick.eval.reports.markdown import code, escaped, folded, share, table
from skillpick.eval.reports.summary import Summary, of_comparison
from skillpick.eval.reports.wording import one_line
from skillpick.eval.triggers import trigger_table

MOST_BYTES = 60_000
"""GitHub takes 65,536 characters. This leaves room for a job's own lines."""
_ROWS = 10
_LONGEST_SENTENCE = 400
_MARKS = {"good": "✅", "unsure": "⚠️", "bad": "❌", "plain": "➖"}


def comment(found: comparison.Compared, after: Verdict | None, inputs: Inputs) -> str:
    """With as many rows in each list as fit."""
    summary = of_comparison(found, after)
    texts = ("\n".join(_lines(found, summary, inputs, most)) + "\n" for most in range(_ROWS, -1, -1))
    return next(text for text in texts if len(text.encode(errors="replace")) <= MOST_BYTES)


def _lines(found: comparison.Compared, summary: Summary, inputs: Inputs, most: int) -> Iterator[str]:
    yield f"## {_MARKS[summary.tone]} skillpick compare: {summary.label}"
    yield from ("", "\n\n".join(map(escaped, summary.sentences)))
    if objections := summary.objections:
        yield ""
        yield from (f"- ❌ {escaped(one_line(each, _LONGEST_SENTENCE))}" for each in objections[:most])
        yield from [f"- {_rest(objections, most).strip()}"] if objections[most:] else ()

    broken = comparison.moved(found, "broken")
    if broken.rows:
        yield from ("", f"**Broken ({share(broken.rows, most)})**", "")
        yield from table(broken.header, broken.rows[:most])
    clear = found | {"by_skill": [row for row in found["by_skill"] if row["verdict"] != "no evidence"]}
    failing = trigger_table(found.get("triggers", []))._replace(title="Skills that fail their trigger tests afterwards")
    for each in (comparison.robbed(found), comparison.moved(found, "fixed"), comparison.by_skill(clear), failing):
        yield from folded(each.title, each.header, each.rows, most)
    yield from folded(*comparison.metrics(found)[:3])

    named = {"Skills changed": found["changed_skills"]} | inputs
    listed = (
        f"{label}: {', '.join(map(code, names[:most]))}{_rest(names, most)}." for label, names in named.items() if names
    )
    yield from ("", f"Revision `{found['before']['revision']}` to `{found['after']['revision']}`. {' '.join(listed)}")


def _rest(items: Sequence[str], shown: int) -> str:
    return f" and {len(items) - shown:,} more" if items[shown:] else ""
