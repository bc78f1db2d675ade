"""The HTML report: one file, with no script and nothing to fetch."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from skillpick.eval.findings import Findings
from skillpick.eval.reports import plots, tables, wording

_MOST_ROWS = 500
"""Of any list. The JSON and the CSV have the rest."""


def page(found: Findings) -> str:
    environment = Environment(
        loader=PackageLoader("skillpick.eval.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"one_line": wording.one_line, "skills": wording.skills}
    environment.tests["figure"] = wording.is_figure
    template = environment.get_template("report.html", globals={"most": _MOST_ROWS, "NO_SKILL": wording.NO_SKILL})
    return template.render(found=found, tables=tables, plots=plots)
