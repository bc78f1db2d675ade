"""Every case with its result, to sort and filter."""

import csv
import io
from collections.abc import Iterable

from skillpick.eval.reports.wording import one_line
from skillpick.eval.result import Result

_HEADER = ("request", "expected", "first", "decision", "place", "confidence", "right", "recalled")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def spreadsheet(results: Iterable[Result]) -> str:
    out = io.StringIO()
    out.write("\ufeff")  # Without it, Excel misreads Chinese.
    # Quoted throughout, since a spreadsheet that splits at semicolons would find a formula after one.
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(_HEADER)
    for result in results:
        texts = (result.case.request, ", ".join(result.wanted), result.first, result.decision, result.case.place)
        writer.writerow([*map(_inert, texts), f"{result.confidence:.3f}", result.right, result.recalled])
    return out.getvalue()


def _inert(text: str) -> str:
    line = one_line(text)
    return f"'{line}" if line.startswith(_FORMULA_STARTS) else line
